import io
import os
import sys
from functools import partial
from pathlib import Path

import docx
import pypdfium2
import pytest

from environment.files import write_atomically
from formats.export import EXTENSIONS, check_destination, default_report_path, render, save_result
from models.errors import ResearchError, SettingsError
from models.report import Sentence
from models.result import RunResult
from tests.formats.samples import block, chinese, filled_with, report, result_of, rich
from tests.formats.test_text_stays_text import EVERYTHING


@pytest.fixture
def typst():
    return pytest.importorskip("typst", reason="needs the pdf extra")


@pytest.fixture
def no_system_fonts(typst, monkeypatch):
    monkeypatch.setattr(typst, "Compiler", partial(typst.Compiler, ignore_system_fonts=True))


def pdf_text(document):
    pages = pypdfium2.PdfDocument(render(result_of(document), ".pdf"))
    return " ".join(" ".join(page.get_textpage().get_text_range() for page in pages).split())


@pytest.mark.parametrize("query", ["../../etc/passwd", "热泵" * 200, "a\nb\x00: c?", "???", "CON"])
def test_file_names_from_questions(query, tmp_path):
    path = default_report_path(query, tmp_path)
    path.touch()
    assert path.parent == tmp_path
    assert len(path.name.encode()) < 80
    assert path.stem.replace("_", "").isalnum()
    assert default_report_path(query, tmp_path) != path


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.txt", "extension .txt"),
        ("a", "no extension"),
        ("folder.md", "is a folder"),
        ("file/a.md", "is not a folder"),
        ("a" * 300 + ".md", "too long"),
    ],
)
def test_a_bad_destination_is_refused(name, cause):
    Path("folder.md").mkdir()
    Path("file").touch()
    with pytest.raises(SettingsError, match=cause):
        check_destination(Path(name))


def test_a_missing_extra_names_its_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    with pytest.raises(SettingsError, match=r'pip install "\.\[pdf\]"'):
        check_destination(Path("a.pdf"))


@pytest.mark.parametrize("extension", [each for each in EXTENSIONS if each != ".pdf"])
def test_saving_makes_the_folder(extension):
    path = Path(f"new/报告{extension.upper()}")
    check_destination(path)
    assert not path.parent.exists()
    save_result(result_of(chinese()), path)
    assert list(path.parent.iterdir()) == [path]


def test_a_run_with_no_report_saves_only_as_json():
    failed = RunResult(query="q", status="failed", errors=["No evidence."])
    assert RunResult.model_validate_json(render(failed, "json")) == failed
    with pytest.raises(ResearchError, match="no report"):
        render(failed, ".md")


def test_a_failed_write_leaves_the_old_file(monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    Path("a.md").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(ResearchError, match="No space left"):
        save_result(result_of(rich()), Path("a.md"))
    assert [path.read_bytes() for path in Path().iterdir()] == [b"old"]


def test_replacing_a_file_keeps_its_link_and_permissions():
    private, link = Path("private"), Path("link")
    private.touch(0o600)
    link.symlink_to(private)
    write_atomically(link, b"new")
    assert (private.read_bytes(), private.stat().st_mode & 0o777) == (b"new", 0o600)


def test_docx_has_real_headings_tables_links_and_marks():
    file = docx.Document(io.BytesIO(render(result_of(rich()), ".docx")))
    styles = {paragraph.text: paragraph.style.name for paragraph in file.paragraphs}
    assert styles["Main Findings"] == "Heading 1"
    assert any(text.endswith("by 2026. [1] [⚠ unsupported]") for text in styles)
    assert file.tables[0].cell(3, 2).text == "1.8 [⚠ unverifiable]"
    assert "https://example.org/sales_2024" in [
        link.url for paragraph in file.paragraphs for link in paragraph.hyperlinks
    ]
    anchors = set(file.element.xpath("//w:hyperlink/@w:anchor"))
    assert anchors == set(file.element.xpath("//w:bookmarkStart/@w:name"))


def test_bibtex_is_escaped():
    assert (
        r"title = {{R\&D: 5\% of \textbraceleft{}x}}"
        in render(result_of(filled_with("R&D: 5% of {x")), ".bib").decode()
    )


@pytest.mark.usefixtures("no_system_fonts")
class TestPdf:
    def test_failures_are_marked(self):
        text = pdf_text(rich())
        assert "by 2026. [1] [⚠ unsupported]" in text
        assert "1.8 [⚠ unverifiable]" in text

    def test_text_is_never_markup(self):
        text = pdf_text(filled_with(EVERYTHING.replace("。", ""), "verification"))
        assert '#read("report.typ")' in text
        assert "<script>x()</script>" in text

    def test_a_missing_font_is_named_and_the_report_kept(self):
        with pytest.raises(ResearchError, match=r"Noto Sans CJK.*saved as .*\.html"):
            save_result(result_of(chinese()), Path("a.pdf"))
        (kept,) = Path().iterdir()
        assert "寒冷地区的热泵" in kept.read_text(encoding="utf-8")

    def test_a_missing_symbol_is_spelt_out(self, caplog):
        assert "Hot <U+1F525>" in pdf_text(report(block("paragraph", Sentence(text="Hot 🔥"))))
        assert "Noto Color Emoji" in caplog.text


def test_chinese_pdf(typst):
    if "Noto Sans CJK SC" not in typst.Fonts().families():
        pytest.skip("needs the Noto Sans CJK font")
    assert "寒冷地区的热泵" in pdf_text(chinese())
