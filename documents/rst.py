"""reStructuredText, with the directives and roles that Sphinx adds."""

import csv
import re
import textwrap
from collections.abc import Callable, Iterator
from itertools import islice

from documents.blocks import Code, Content, ContentBlock, Heading, Item, Paragraph, Table
from documents.plain import chunks_of, titled
from documents.raw_file import RawFile
from text.cleaning import as_subscript, as_superscript

_DIRECTIVE = re.compile(r"\.\. ([\w:-]+):: *(.*)")
_OPTION = re.compile(r" +:[\w-]+:(?: |$)")
_CODE_DIRECTIVES = {"code", "code-block", "sourcecode", "doctest", "math", "parsed-literal"}
_TABLE_DIRECTIVES = {"list-table", "csv-table"}
_UNSEEN_DIRECTIVES = {
    *("toctree", "index", "image", "raw", "include", "highlight", "contents", "meta"),
    *("module", "currentmodule", "moduleauthor", "sectionauthor", "literalinclude", "testsetup"),
}
_DEFINITIONS = ("function", "method", "class", "exception", "attribute", "data", "decorator")
_ADMONITIONS = {"note", "warning", "caution", "danger", "important", "attention", "tip"}
_VERSION_NOTES = {
    "versionadded": "New in version",
    "versionchanged": "Changed in version",
    "deprecated": "Deprecated since version",
}
_INLINE = re.compile(
    r"``(?P<literal>.+?)``"
    r"|(?:\\ )?(?::(?P<role>[\w:-]{1,30}):)?`[~!]?(?P<words>[^`<]++)(?:<[^`>]*+>)?`_{0,2}(?:\\ )?"
    r"|(?<![\w*])\*{1,2}(?P<stressed>\w[^*]*+)(?<! )\*{1,2}(?![\w*])| ?\[(?:#\w*+|\d++)\]_",
    re.DOTALL,
)
_ITEM = re.compile(r"^ *+(?:[*+-]|(#\.|\(?\d{1,4}[.)]|\(?[a-z]\))) +", re.MULTILINE)
_DEFINITION_LEVEL = 20
_MOST_COLUMNS = 100


def read_rst(file: RawFile) -> Content:
    return titled(_blocks(file.text().expandtabs(), file.check_stop))


def _blocks(text: str, check_stop: Callable[[], None]) -> Iterator[ContentBlock]:
    definitions: list[int] = []  # their indents
    count = 0  # of the list under way, for items written "#."
    for chunk, indent, literal in _with_literal_blocks(text, check_stop):
        if isinstance(chunk, Heading):
            definitions, count = [], 0
            yield Heading(_words(chunk.text), chunk.level)
            continue
        while definitions and indent <= definitions[-1]:
            yield Heading("", _DEFINITION_LEVEL + definitions.pop())
        directive = _DIRECTIVE.match(chunk)
        if directive and directive[1].endswith(_DEFINITIONS):
            definitions.append(indent)
            yield Heading(directive[2].partition("(")[0], _DEFINITION_LEVEL + indent)
        for block in _directive(directive, chunk, literal) if directive else _body(chunk, literal):
            if isinstance(block, Item) and block.number == "#.":
                count += 1
                block = Item(block.text, f"{count}.")
            elif isinstance(block, Item) and block.number[:-1].isdecimal():
                count = int(block.number[:-1])
            elif isinstance(block, Paragraph) and not indent:
                count = 0
            yield block


def _with_literal_blocks(
    text: str, check_stop: Callable[[], None]
) -> Iterator[tuple[Heading | str, int, str]]:
    """Each chunk, its indent, and what is indented below it if that is not prose."""
    opener: tuple[str, int] | None = None
    below: list[str] = []
    for chunk in chunks_of(text):
        check_stop()
        indent = 0 if isinstance(chunk, Heading) else len(chunk) - len(chunk.lstrip(" "))
        if opener and isinstance(chunk, str) and indent > opener[1]:
            below.append(chunk)
            continue
        if opener:
            yield *opener, textwrap.dedent("\n\n".join(below))
            opener, below = None, []
        if isinstance(chunk, str):
            chunk = textwrap.dedent(chunk)
        if isinstance(chunk, str) and _opens_literal_block(chunk):
            opener = chunk, indent + (len(item[0]) if (item := _ITEM.match(chunk)) else 0)
        else:
            yield chunk, indent, ""
    if opener:
        yield *opener, textwrap.dedent("\n\n".join(below))


def _opens_literal_block(chunk: str) -> bool:
    if directive := _DIRECTIVE.match(chunk):
        if directive[1] in _CODE_DIRECTIVES | _TABLE_DIRECTIVES | _UNSEEN_DIRECTIVES:
            return True
        return "\n" in chunk and chunk.rstrip().endswith("::")
    return _is_comment(chunk) or chunk.rstrip().endswith("::")


def _is_comment(chunk: str) -> bool:
    return bool(re.match(r"\.\.(?! \[)(?:\s|$)", chunk))


def _directive(directive: re.Match[str], chunk: str, literal: str) -> Iterator[ContentBlock]:
    name, argument = directive.groups()
    lines = [line for line in chunk.split("\n")[1:] if not _OPTION.match(line)]
    if name in _CODE_DIRECTIVES:
        own = [argument if name == "math" else "", textwrap.dedent("\n".join(lines)), literal]
        yield Code("\n".join(filter(None, own)))
    elif name in _TABLE_DIRECTIVES:
        yield _listed_table(name, argument, chunk, literal)
    elif name not in _UNSEEN_DIRECTIVES:
        if name in _VERSION_NOTES:
            argument = f"{_VERSION_NOTES[name]} {argument.strip()}:"
        elif name in _ADMONITIONS:
            argument = f"{name.title()}: {argument}"
        yield from _body("\n".join(["" if name == "figure" else argument, *lines]), literal)


def _body(chunk: str, literal: str) -> Iterator[ContentBlock]:
    if _is_comment(chunk):
        return
    if chunk.startswith(">>>"):
        yield Code(chunk)
    elif rows := _drawn_rows(chunk.split("\n")):
        yield Table(rows[:1], rows[1:])
    else:
        text = re.sub(r"(?<!\S)::$|(?<=:):$", "", chunk.rstrip()).removeprefix(".. ")
        # Inside a paragraph, a line that opens with "1990." is no item.
        is_list = _ITEM.match(text.lstrip("\n")) or ":\n" in text
        first, *items = _ITEM.split(text) if is_list else [text]
        if first.strip():
            yield Paragraph(_words(first))
        for number, item in zip(items[::2], items[1::2], strict=True):
            yield Item(_words(item), number or "")
    if literal:
        yield Code(literal)


def _listed_table(name: str, caption: str, options: str, body: str) -> Table:
    if name == "csv-table":
        header = re.findall(r":header: *(.*)", options)
        rows = list(csv.reader([*header, *body.split("\n")], skipinitialspace=True))
    else:
        header = []
        listed = re.split(r"(?m)^\* ", body)
        rows = [re.split(r"(?m)^ {0,3}-(?: |$)", row)[1:] or [row] for row in listed if row.strip()]
    stated = re.search(r":header-rows: *(\d)", options)
    length = len(header) + (int(stated[1]) if stated else 0)
    rows = [[_words(cell) for cell in row] for row in rows]
    return Table(rows[:length], rows[length:], _words(caption))


def _drawn_rows(lines: list[str]) -> list[list[str]]:
    """The rows of a table drawn as a grid, or with rules of equals signs."""
    if re.fullmatch(r"=++(?: ++=++)++ *", lines[0]):
        starts = [rule.start() for rule in islice(re.finditer("=+", lines[0]), _MOST_COLUMNS)]
        columns = list(zip(starts, [*starts[1:], None], strict=True))
        filled = (line for line in lines if line.strip("=- "))
        return [[_words(line[a:b]) for a, b in columns if a < len(line)] for line in filled]
    if not re.fullmatch(r"\+-[-+]++ *", lines[0]):
        return []
    rows: list[dict[int, list[str]]] = []
    for line in lines:
        if re.fullmatch(r"\+[-=+]++ *", line):
            rows.append({})
            continue
        for at, cell in enumerate(line.strip().removeprefix("|").removesuffix("|").split("|")):
            rows[-1].setdefault(at, []).append(cell)
    return [[_words(" ".join(cell)) for cell in row.values()] for row in rows if row]


def _words(text: str) -> str:
    return _INLINE.sub(_shown, text)


def _shown(found: re.Match[str]) -> str:
    words = (found["literal"] or found["words"] or found["stressed"] or "").strip()
    if found["role"] in ("sup", "superscript"):
        return as_superscript(words)
    if found["role"] in ("pep", "rfc"):
        return f"{found['role'].upper()} {words}"
    return as_subscript(words) if found["role"] in ("sub", "subscript") else words
