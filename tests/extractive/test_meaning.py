"""Search by meaning, with the caller's embeddings and with the default model."""

import sys
from pathlib import Path

import pytest
from langchain_core.embeddings import Embeddings

from models.errors import SettingsError
from models.settings import Settings
from nodes.research_agent import create_research_graph
from retrieval.onnx_embeddings import OnnxEmbeddings

TEXTS = ["Der Hund schläft im Hof.", "Dough must rest.", "The physician sees patients at nine."]


class TwoLanguages(Embeddings):
    def embed_query(self, text):
        return [float("dog" in text or "Hund" in text), 0.1, float("Dough" in text)]

    def embed_documents(self, texts):
        return [*map(self.embed_query, texts)]


async def quoted(question, embeddings=None, **settings):
    Path("notes").mkdir(exist_ok=True)
    for number, text in enumerate(TEXTS):
        Path(f"notes/{number}.txt").write_text(text, encoding="utf-8")
    settings = Settings(model="none", docs="notes", **settings)
    result = await create_research_graph(settings, embeddings=embeddings).ainvoke(
        {"query": question}
    )
    return [claim.text for claim in result.document.claims] if result.document else []


async def test_the_callers_embeddings_find_a_passage_in_another_language():
    assert await quoted("Where is the dog?") == []
    assert await quoted("Where is the dog?", TwoLanguages()) == TEXTS[:1]


async def test_the_default_model_finds_other_words_and_not_other_subjects():
    hub = pytest.importorskip("huggingface_hub")
    if not hub.try_to_load_from_cache(Settings().embedding_model, "onnx/model_quantized.onnx"):
        pytest.skip("needs the model, which .ci/run downloads")
    assert await quoted("When can I visit the doctor?", semantic=True) == TEXTS[2:]
    assert await quoted("What is the capital of Mongolia?", semantic=True) == []


def test_a_folder_without_a_model_and_a_missing_extra_are_named(tmp_path, monkeypatch):
    pytest.importorskip("tokenizers")
    with pytest.raises(SettingsError, match=r"no tokenizer\.json"):
        OnnxEmbeddings(str(tmp_path))
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(SettingsError, match=r"\[semantic\]"):
        OnnxEmbeddings(str(tmp_path))
