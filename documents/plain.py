"""Plain text and reStructuredText."""

import re
import textwrap
from collections.abc import Iterator
from itertools import zip_longest

from documents.blocks import Block, Code, Content, Heading, Paragraph, Table
from documents.raw_file import RawFile
from text.cleaning import unwrap

_GAP = re.compile(r"\n(?:[ \t]*\n)+")
_UNDERLINED = re.compile(
    r"(?P<over>[=~^*#+\"-]{3,}\n)? *(?P<text>.*\w.*)\n(?P<mark>[=~^*#+\"-])(?P=mark){2,} *(?:\n|$)"
)
_DIRECTIVE = re.compile(r"\.\. ([\w:-]+):: *(.*)")
_OPTION = re.compile(r" +:[\w-]+:(?: |$)")
_CODE_DIRECTIVES = {"code", "code-block", "sourcecode", "doctest", "math", "parsed-literal"}
_UNSEEN_DIRECTIVES = {
    *("toctree", "index", "image", "figure", "raw", "include", "highlight", "contents", "meta"),
    *("module", "currentmodule", "moduleauthor", "sectionauthor", "literalinclude", "testsetup"),
}
_DEFINITIONS = ("function", "method", "class", "exception", "attribute", "data", "decorator")
_VERSION_NOTES = {
    "versionadded": "New in version",
    "versionchanged": "Changed in version",
    "deprecated": "Deprecated since version",
}
_INLINE = re.compile(
    r"``(.+?)``|(?::[\w:-]{1,30}:)?`[~!]?([^`<]+)(?:<[^`>]*>)?`_{0,2}"
    r"|(?<![\w*])\*{1,2}(\w[^*]*)(?<! )\*{1,2}(?![\w*])| ?\[(?:#\w*|\d+)\]_",
    re.DOTALL,
)
_DEFINITION_LEVEL = 20


def read_text(file: RawFile) -> Content:
    return _titled(list(_text_blocks(file.text())))


def read_rst(file: RawFile) -> Content:
    return _titled(list(_rst_blocks(file.text().expandtabs())))


def _titled(blocks: list[Block]) -> Content:
    first = blocks[0] if blocks else None
    return Content(blocks, first.text if isinstance(first, Heading) else "")


def _chunks(text: str) -> Iterator[Heading | str]:
    """Underlined headings, ranked by when their style first appears, and runs of lines."""
    levels: dict[tuple[str, bool], int] = {}
    for chunk in _GAP.split(text.strip("\n")):
        if found := _UNDERLINED.match(chunk[:500]):
            style = (found["mark"], bool(found["over"]))
            yield Heading(found["text"], levels.setdefault(style, len(levels) + 1))
            chunk = chunk[found.end() :]
        if chunk.strip():
            yield chunk


def _text_blocks(text: str) -> Iterator[Block]:
    for chunk in _chunks(text):
        yield from (
            [chunk] if isinstance(chunk, Heading) else map(Paragraph, unwrap(chunk.split("\n")))
        )


def _rst_blocks(text: str) -> Iterator[Block]:
    # After "::" or a directive, what is indented further is code, or is not shown at all.
    literal: tuple[int, bool] | None = None
    definitions: list[int] = []
    for chunk in _chunks(text):
        if isinstance(chunk, Heading):
            literal, definitions = None, []
            yield Heading(_words(chunk.text), chunk.level)
            continue
        indent = len(chunk) - len(chunk.lstrip(" "))
        chunk = textwrap.dedent(chunk)
        if literal and indent > literal[0]:
            yield from [Code(chunk)] if literal[1] else []
            continue
        while definitions and indent <= definitions[-1]:
            yield Heading("", _DEFINITION_LEVEL + definitions.pop())
        directive = _DIRECTIVE.match(chunk)
        name = directive[1] if directive else ""
        unseen = name in _UNSEEN_DIRECTIVES or (not name and re.match(r"\.\.(?! \[)\s", chunk))
        opens_code = name in _CODE_DIRECTIVES or (not name and chunk.rstrip().endswith("::"))
        literal = (indent, not unseen) if unseen or opens_code else None
        if directive and name.endswith(_DEFINITIONS):
            definitions.append(indent)
            yield Heading(directive[2].partition("(")[0], _DEFINITION_LEVEL + indent)
        if not unseen and name not in _CODE_DIRECTIVES:
            yield from _rst_body(_directive_text(name, chunk) if name else chunk)


def _directive_text(name: str, chunk: str) -> str:
    first, *rest = chunk.partition("::")[2].split("\n")
    if name in _VERSION_NOTES:
        first = f"{_VERSION_NOTES[name]} {first.strip()}:"
    return "\n".join([first, *(line for line in rest if not _OPTION.match(line))])


def _rst_body(chunk: str) -> Iterator[Block]:
    if chunk.startswith(">>>"):
        yield Code(chunk)
    elif rows := _rst_rows(chunk.split("\n")):
        yield Table(rows[:1], rows[1:])
    else:
        text = re.sub(r"(?<!\S)::$|(?<=:):$", "", chunk.rstrip())
        for item in re.split(r"^ *(?:[*+-]|#\.|\d+\.) +", text, flags=re.MULTILINE):
            yield Paragraph(_words(item))


def _rst_rows(lines: list[str]) -> list[list[str]]:
    """The rows of a table drawn as a grid, or with rules of equals signs."""
    if re.fullmatch(r"=+( +=+)+ *", lines[0]):
        starts = [rule.start() for rule in re.finditer("=+", lines[0])]
        columns = list(zip(starts, [*starts[1:], None], strict=True))
        return [[_words(line[a:b]) for a, b in columns] for line in lines if line.strip("=- ")]
    if not lines[0].startswith("+-"):
        return []
    rows = []
    for row in re.split(r"^\+[-=+]+$", "\n".join(lines), flags=re.MULTILINE):
        cells = [line.split("|")[1:-1] for line in row.strip("\n").split("\n")]
        rows.append([_words(" ".join(column)) for column in zip_longest(*cells, fillvalue="")])
    return [row for row in rows if row]


def _words(text: str) -> str:
    return _INLINE.sub(lambda found: (found[1] or found[2] or found[3] or "").strip(), text)
