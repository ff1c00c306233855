"""What no model judged looks different in every format, and `verify` reads past the marks."""

import io
from pathlib import Path

import pytest

from documents.reading import read_document
from evidence.references import cite, number_sources
from evidence.verify.run import verify_report
from formats.export import render
from formats.labels import every_label, labels_for
from formats.markdown import to_markdown
from models.report import Account, Block, Report, Sentence
from models.result import RunResult
from models.settings import Settings
from tests.evidence.helpers import TODAY

LANGUAGES = ["ar", "de", "en", "es", "fr", "it", "ja", "ko", "nl", "pt", "ru", "zh"]
TEXTS = ["In 1911 the lock opened.", "It takes 900 barges.", "Barges use it.", "It is shut."]
VERDICTS = ["supported", "unchecked", "unchecked", "unsupported"]


def report(language="en", verdicts=VERDICTS):
    path = Path("docs/lock.txt").absolute()
    path.parent.mkdir(exist_ok=True)
    path.write_text("The lock opened in 1911 and handles 900 barges.")
    document = read_document(path.read_bytes(), path.as_uri())
    sentences = [
        Sentence(text=text, verdict=verdict, citations=[cite(document.passages[0])])
        for text, verdict in zip(TEXTS, verdicts, strict=True)
    ]
    blocks = [Block.heading("Locks"), Block(kind="paragraph", sentences=sentences)]
    account = Account(question="Q", written_on=TODAY)
    whole = Report(title="Canals", language=language, blocks=blocks, account=account)
    return number_sources(whole, {document.source.id: document.source})


def saved(document, extension):
    data = render(RunResult(query="Q", status="completed", document=document), extension)
    Path(f"report{extension}").write_bytes(data)
    return data


@pytest.mark.parametrize("extension", [".md", ".html", ".docx", ".pdf"])
async def test_every_format_marks_and_counts_them(extension):
    data = saved(report(), extension)
    if extension == ".pdf":
        from pypdfium2 import PdfDocument

        text = PdfDocument(data)[0].get_textpage().get_text_range()
    elif extension == ".docx":
        from docx import Document

        text = " ".join(each.text for each in Document(io.BytesIO(data)).paragraphs)
    else:
        text = data.decode().replace("**", "").replace("</strong>", "")
    assert text.count("[? unchecked]") == 2
    assert text.index("no model judged: 2 / 4") < text.index("Locks")
    assert text.index("failed their check: 1 / 4") < text.index("Locks")
    checked = await verify_report(f"report{extension}", settings=Settings(docs="docs"))
    assert [each.text for each in checked.claims] == TEXTS
    assert [each.verdict for each in checked.claims] == [*["unchecked"] * 3, "unsupported"]


@pytest.mark.parametrize("language", LANGUAGES)
async def test_in_every_language(language):
    words, text = labels_for(language), saved(report(language), ".md").decode()
    assert len(every_label("unjudged_claims")) == len(every_label("failed_claims")) == 12
    assert words["unjudged_claims"] in text and text.count(f"[? {words['unchecked']}]") == 2
    checked = await verify_report("report.md", settings=Settings(docs="docs"))
    assert [each.text for each in checked.claims] == TEXTS


def test_a_report_that_was_judged_whole_has_no_note():
    text = to_markdown(report(verdicts=["supported", "quoted"] * 2))
    assert text.startswith("# Canals\n\n## Locks") and "[?" not in text
