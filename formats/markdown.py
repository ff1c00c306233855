"""Markdown that also reads well raw, so only what would be taken for markup is escaped."""

import re
import sys
from collections.abc import Sequence
from urllib.parse import unquote

from formats.inline import Span, literal
from formats.layout import lay_out
from formats.parts import Phrase, ReportPart, Wording
from formats.prose import Prose
from models.report import Block, Report

_MARKUP = re.compile(
    r"\\(?![^\W_]| )"  # a backslash that would escape what follows
    r"|`|~(?=~)|(?<=~)~"
    r"|(?<! )\*|\*(?! )"
    r"|(?<![^\W_])_(?=.{0,500}?_(?![^\W_]))"  # may open an emphasis that is closed later
    r"|(?<=\])\(|^\("  # would make a link or image of the brackets before it
)
_ENTITY = re.compile(r"&(?=#?\w+;)")
_TAG = re.compile(r"<(?![\s\d=-])|<(?=\S{1,64}@)")
_BLOCK_START = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=[#>]|[-+](?: |$)|[-_][-_ ]+$|\[.*\]:))")
_PREFIXES = {"note": "> ", "quote": "> ", "bullet": "- ", "passage": "  > ", "account": "- "}


def to_markdown(report: Report) -> str:
    return _document(lay_out(report))


def blocks_to_markdown(blocks: Sequence[Block], language: str) -> str:
    """Part of a report. Citations that have no number yet are left out."""
    prose = Prose(Wording(language), range(1, sys.maxsize))
    return _document([*prose.parts(blocks), *prose.notes.parts()])


def _document(parts: Sequence[ReportPart]) -> str:
    text, before = "", ""
    for part in (each for each in parts if each.kind != "chart"):  # its table stands for it
        in_one_list = part.kind == before and part.kind in ("bullet", "step", "account")
        text += ("\n" if in_one_list else "\n\n") + _part(part)
        before = part.kind
    return text.lstrip("\n") + "\n" if text else ""


def _part(part: ReportPart) -> str:
    if part.kind == "table":
        header, *rows = ([_cell(cell) for cell in row] for row in part.rows)
        rule = ["---:" if is_numeric else "---" for is_numeric in part.numeric]
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    line = _line(part.spans)
    if part.kind == "code":
        fence = "`" * max(_most_ticks(part.code) + 1, 3)
        return f"{_as_text(line)}\n\n{fence}{part.language}\n{part.code}\n{fence}"
    if part.kind == "heading":
        return "#" * part.level + " " + re.sub(r"(^| )(?=#+$)", r"\1\\", line)
    if part.kind == "source":
        return f"[{part.number}] {line}"
    if part.kind == "step":
        return f"{part.number}. {_as_text(line)}"
    indent = "  " * (part.level - 1)
    return indent + _PREFIXES.get(part.kind, "") + _as_text(line)


def _as_text(line: str) -> str:
    return _BLOCK_START.sub(r"\g<0>\\", line)


def _most_ticks(code: str) -> int:
    return max(map(len, re.findall("`+", code)), default=0)


def _cell(cell: Phrase) -> str:
    # Readers disagree on a bar inside code, and those that split there expose the rest as markup.
    spans = [Span(literal(span.text)) if "|" in span.text else span for span in cell.spans]
    return _line(spans).replace("|", r"\|")


def _line(spans: Sequence[Span]) -> str:
    line = ""
    for span in spans:
        text = _span(span)
        if line.endswith("`") and text.startswith("`"):
            line += " "
        line += text if line.endswith("]") else re.sub(r"^\\\(", "(", text)
    return line.strip(" ")


def _span(span: Span) -> str:
    if span.style == "code":
        ticks = _most_ticks(span.text)
        fence, gap = "`" * (ticks + 1), " " * bool(ticks)
        return f"{fence}{gap}{span.text}{gap}{fence}"
    if span.style == "link":
        return _link(span.target)
    # An entity, because some readers do not know the escape \< and would pass the tag through.
    text = _TAG.sub("&lt;", _ENTITY.sub("&amp;", _MARKUP.sub(r"\\\g<0>", span.text)))
    stars = {"bold": "**", "mark": "**", "italic": "*", "unjudged": "*"}.get(span.style)
    return re.sub(r"\S(?:.*\S)?", rf"{stars}\g<0>{stars}", text) if stars else text


def _link(address: str) -> str:
    """Readers show a bare address with its escapes decoded, which is not always safe."""
    decoded = unquote(address)
    return (
        f"<{address}>" if literal(decoded) == decoded else f"[{_span(Span(address))}](<{address}>)"
    )
