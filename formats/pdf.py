"""PDF, typeset by Typst with its fonts embedded."""

import json
import logging
import re
from collections.abc import Sequence
from pathlib import Path

from environment.extras import needs_extra
from formats.charts import draw
from formats.inline import Span, literal
from formats.labels import is_right_to_left, language_code
from formats.layout import lay_out
from formats.parts import ReportPart
from models.errors import ResearchError
from models.report import Report
from text.scripts import script_of

_TEMPLATE = Path(__file__).parent / "assets" / "report.typ"
_CJK_REGIONS = {"ja": "JP", "ko": "KR", "zh-tw": "TC", "zh-hk": "HK", "zh-hant": "TC"}
_CJK_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "BOPOMOFO")
_LONGEST_LINK = 4000  # Typst refuses one much longer
_NO_GLYPH = re.compile(r'the text `?"(.+)"`? could not be displayed')

logger = logging.getLogger(__name__)


class PdfError(ResearchError):
    """The report cannot be typeset here, though any other format can hold it."""


def check_typst() -> None:
    with needs_extra("pdf", "Saving a PDF"):
        import typst  # noqa: F401


def to_pdf(report: Report) -> bytes:
    check_typst()
    import typst

    data = json.dumps(_data(report), ensure_ascii=False)
    compiler = typst.Compiler(_TEMPLATE)
    while True:
        try:
            # PDF/A makes a missing glyph an error. Without it the page would show an empty box.
            pdf = compiler.compile(format="pdf", sys_inputs={"report": data}, pdf_standards="a-2b")
        except typst.TypstError as error:
            data = _spell_out(data, error.message)
        else:
            assert isinstance(pdf, bytes)
            return pdf


def _spell_out(data: str, message: str) -> str:
    """A symbol with no glyph is shown by its code point. Letters need their font."""
    named = "".join(_NO_GLYPH.findall(message))
    named = re.sub(r"\\u\{(\w+)\}", lambda code: chr(int(code[1], 16)), named)
    missing = [char for char in dict.fromkeys(named) if not char.isascii() and char in data]
    if not missing:
        raise PdfError(f"The PDF could not be typeset: {literal(message)}.")
    for char in missing:
        remedy = f"No font here has {char!r}. Install {_font_for(char)}."
        if char.isalpha():
            raise PdfError(remedy)
        logger.warning("%s The PDF shows it as U+%04X.", remedy, ord(char))
        data = data.replace(char, f"<U+{ord(char):04X}>")
    return data


def _font_for(char: str) -> str:
    script = script_of(char)
    if script in _CJK_SCRIPTS:
        return "Noto Sans CJK (on Debian and Ubuntu: apt install fonts-noto-cjk)"
    family = (
        f"Noto Sans {script.title()}" if char.isalpha() else "Noto Color Emoji or Noto Sans Symbols"
    )
    return f"{family} (on Debian and Ubuntu: apt install fonts-noto)"


def _data(report: Report) -> dict[str, object]:
    code = language_code(report.language).lower()
    cjk = f"Noto Sans CJK {_CJK_REGIONS.get(code, 'SC')}"
    day = report.account.written_on
    return {
        "title": literal(report.title),
        "date": {"year": day.year, "month": day.month, "day": day.day},
        "language": code.partition("-")[0],
        "rtl": is_right_to_left(report.language),
        "fonts": [
            "Noto Sans",
            "Helvetica Neue",
            "Arial",
            "Libertinus Serif",
            "Noto Sans Arabic",
            cjk,
        ],
        "parts": [*filter(None, map(_part, lay_out(report)))],
    }


def _part(part: ReportPart) -> dict[str, object] | None:
    # With its letters as outlines, a chart adds nothing to the text that `verify` reads.
    drawing = part.plot and draw(part.plot, "outlines")
    if part.plot and not drawing:
        return None
    return {
        "kind": part.kind,
        "level": part.level,
        "number": part.number,
        "spans": _spans(part.spans),
        "rows": [[cell.spans for cell in row] for row in part.rows],
        "numeric": part.numeric,
        "code": part.code.expandtabs(4),
        "svg": drawing and drawing.decode(),
        "alt": part.plot and part.plot.in_words,
    }


def _spans(spans: Sequence[Span]) -> list[Span]:
    shown = [
        Span(span.text) if len(span.target.encode()) > _LONGEST_LINK else span for span in spans
    ]
    # No line may break at a note's sign: "[a]" at the start of a line reads as the note itself.
    signs = {at for at, span in enumerate(spans) if span.style == "note"}
    for at, span in enumerate(spans):
        if span.text == " " and signs & {at - 1, at + 1}:
            shown[at] = Span("\u00a0")
    return shown
