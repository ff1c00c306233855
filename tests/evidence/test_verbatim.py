from pathlib import Path

import pytest

from documents.reading import document_from_text, read_document
from evidence.claims import Claim
from evidence.prompt_material import quote_passage
from evidence.references import count_independent
from evidence.verdicts import give_verdicts
from evidence.verify.run import verify_text
from models.settings import Settings
from tests.graph.running import research

SAFE = "The ferry is safe in winter."
FILLER = "".join(
    f"- Rumour {n} has it that the harbour freezes over each year.\n" for n in range(40)
)
TABLE = "| Route | Crossings |\n|---|---|\n| North | 410 |\n| South | 95 |"


async def verdict(claim, markdown):
    document = document_from_text(markdown, "https://example.org/a")
    checked = Claim(claim, document.passages)
    await give_verdicts([checked], {document.source.id: document.source}, None)
    return checked.verdict


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        (SAFE, f"# Boats\n\n## Winter\n\nTrials ended. {SAFE}[3] It is cheap."),
        (SAFE[:-1], f"Is it safe? {SAFE}"),
        (SAFE, f'The mate said "yes". {SAFE}\n\nMyths:\n\n- It sinks.'),
        (SAFE, f"Boats leave at 10:30 (daily). The sailors' union agrees. {SAFE}"),
        (f"Trials ended. {SAFE}", f"It is new. Trials ended. {SAFE}"),
        ("The ferry is not safe.", "Trials ended. The ferry is not safe."),
        ("Die Fähre ist sicher.", "Der Test ist vorbei. Die Fähre ist sicher."),
        ("渡轮很安全。", "试验结束了。渡轮很安全。票价很低。"),
        ("العبارة آمنة.", "انتهت التجارب. العبارة آمنة."),
        ("नौका सुरक्षित है।", "परीक्षण पूरा हुआ। नौका सुरक्षित है।"),
        ("Route: South; Crossings: 95", TABLE),
        ("South | 95", TABLE),
    ],
)
async def test_whole_sentences_and_rows_are_quoted(claim, text):
    assert await verdict(claim, text) == "quoted"


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        (SAFE, "Inspectors failed to establish the ferry is safe in winter."),
        (SAFE, "The ferry is safe in winter only when it stays in port."),
        ("Passengers arrived on time.", "Few passengers arrived on time."),
        (SAFE, "The ferry is safe in winter?"),
        ("The ferry is safe in winter?", "The ferry is safe in winter? Hardly."),
        (SAFE, f"Myths:\n\n- It is free.\n- {SAFE}"),
        (SAFE, f"It is false that:\n\n1. {SAFE}"),
        (SAFE, f"None of these holds.\n\n- {SAFE}"),
        (SAFE, f"## Myths\n\n- {SAFE}"),
        (SAFE, f"## Myths:\n\n{SAFE}"),
        (SAFE, f"Myths:\n\n{FILLER}- {SAFE}"),
        (SAFE, f"Myth: Ice never forms here. {SAFE}"),
        (SAFE, f"The advert was banned.\n\n> {SAFE}"),
        (SAFE, f"The advert lied. “Come aboard. {SAFE} Book now.”"),
        (SAFE, f"The advert lied. 'Come aboard. {SAFE} Book now.'"),
        (SAFE, f'The advert lied. "{SAFE}"'),
        (SAFE, "The ferry is safe in winter"),
        (SAFE, "The ferry is safe in winter…"),
        ("the ferry is safe in winter.", "the ferry is safe in winter. It is cheap."),
        ("Die Fähre ist sicher.", "Er log. „Kommt an Bord. Die Fähre ist sicher. Bucht jetzt.“"),
        ("Lautta on turvallinen.", "Tutkimus ei osoittanut, että lautta on turvallinen."),
        ("渡轮很安全。", "以下说法均属谣言：\n\n- 渡轮很安全。"),
        ("渡轮很安全。", "他撒了谎。「快上船。渡轮很安全。快订票。」"),
        ("Route: South; Crossings: 95", f"Forecasts that proved wrong:\n\n{TABLE}"),
        ("Route: South; Crossings: 95", TABLE.replace("| North | 410 |", "| Cancelled | |")),
        ("Route: South; Accidents: 95", TABLE),
    ],
)
async def test_words_whose_surroundings_may_change_them_are_left_to_the_judge(claim, text):
    assert await verdict(claim, text) == "unchecked"


def test_the_judge_is_shown_a_lead_in_from_an_earlier_passage():
    document = document_from_text(f"Myths:\n\n{FILLER}- {SAFE}", "https://example.org/a")
    last = document.passages[-1]
    assert "Myths" not in last.text
    assert 'follows="Myths:"' in quote_passage("P1", last, document.source)


@pytest.mark.parametrize("others", ["- It is free.\n", FILLER])
async def test_a_brief_shows_what_an_item_hangs_from_and_verifies(others):
    Path("boats.md").write_text(f"# Boats\n\nMyths:\n\n{others}- {SAFE}\n\nTimes vary.")
    settings = Settings(docs="boats.md", model="none")
    brief = await research("Is the ferry safe in winter?", docs="boats.md", model="none")
    assert "Myths:" in brief.final_report.partition(f"> {SAFE}")[0].partition("## Sources")[0]
    checked = await verify_text(brief.final_report, settings=settings)
    assert [(each.text, each.verdict) for each in checked.claims] == [
        (each.text, "quoted") for each in brief.document.claims
    ]


def page(title, link=""):
    return f"<title>{title}</title><nav><a href='{link}'>Up</a></nav><p>All about {title}.</p>"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a/wal.html": page("Log", "../index.html"), "b.html": page("Locks", "index.html")}, 1),
        ({"a.md": "See [locks](b.md#top).", "b.md": "Locks are held."}, 1),
        ({"ch01.txt": "Boats float.", "ch02.txt": "Cars roll."}, 1),
        ({"01-setup.md": "Boats float.", "02-backup.md": "Cars roll."}, 1),
        ({"a.md": "# Kapitel 1: Boote\n\nSie schwimmen.", "b.md": "# Kapitel 2\n\nSie rollen."}, 1),
        ({"pump-manual/use.md": "Boats float.", "pump-manual/care.md": "Cars roll."}, 1),
        ({"a.html": page("Use — Tarn Handbook"), "b.html": page("Care — Tarn Handbook")}, 1),
        ({"audit.md": "Boats float.", "minutes.md": "Cars roll."}, 2),
        ({"report1.txt": "Boats float.", "report2.txt": "Cars roll."}, 2),
        ({"2021-audit.md": "Boats float.", "2022-survey.md": "Cars roll."}, 2),
        ({"pump/ch01.txt": "Boats float.", "valve/ch02.txt": "Cars roll."}, 2),
        ({"pump-ch1.txt": "Boats float.", "valve-ch1.txt": "Cars roll."}, 2),
        ({"a/x.html": page("Log", "index.html"), "b/y.html": page("Locks", "index.html")}, 2),
    ],
)
def test_chapters_of_one_work_are_one_source(files, expected):
    read = (read_document(text.encode(), f"file:///docs/{name}") for name, text in files.items())
    assert count_independent(each.source for each in read) == expected
