import json
from pathlib import Path

import pytest

from formats import labels
from formats.labels import has_labels, labels_for, language_tag
from text.language import guess_language


@pytest.mark.parametrize(
    "file", sorted(Path(labels.__file__).with_name("wording").iterdir()), ids=lambda file: file.stem
)
def test_each_language_has_all_the_wording(file):
    assert json.loads(file.read_bytes())["labels"].keys() == labels_for("en").keys()


@pytest.mark.parametrize(
    ("question", "language"),
    [
        ("How does asyncio.TaskGroup differ from asyncio.gather?", "en"),
        ("quantum computing", "en"),
        ("", "en"),
        ("Los Angeles housing prices", "en"),
        ("Las Vegas vs Los Angeles", "en"),
        ("Wärmepumpen im Altbau", "de"),
        ("MIT license terms", "en"),
        ("Who is the mayor of La Paz?", "en"),
        ("What does 热泵 mean?", "en"),
        ("TNF-α and IL-1β inhibitors", "en"),
        ("asyncio.TaskGroup 和 asyncio.gather 有什么区别？", "zh"),
        ("東京の人口は？", "ja"),
        ("서울의 인구는?", "ko"),
        ("Was ist eine Wärmepumpe?", "de"),
        ("Quelle est la capitale de l'Australie ?", "fr"),
        ("¿Cuál es la capital de Perú?", "es"),
        ("Qual é a capital do Brasil?", "pt"),
        ("Qual è la capitale della Svizzera?", "it"),
        ("Wat is de hoofdstad van Peru?", "nl"),
        ("Что такое LangGraph?", "ru"),
        ("Яка столиця України?", "uk"),
        ("ما هي عاصمة مصر؟", "ar"),
    ],
)
def test_guess_language(question, language):
    assert guess_language(question) == language


@pytest.mark.parametrize("name", ["German", "deutsch", "de-AT", "de_DE", " DE "])
def test_names_of_a_language(name):
    assert language_tag(name) == "de"
    assert labels_for(name)["sources"] == "Quellen"


@pytest.mark.parametrize("name", ["Finnish", "zh-TW", "../en"])
def test_an_unknown_language_keeps_its_name_and_gets_english_wording(name):
    assert language_tag(name) == name
    assert not has_labels(name)
    assert labels_for(name) == labels_for("en")
