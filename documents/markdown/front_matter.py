"""The YAML or TOML head of a Markdown file. Its values are kept as they were typed."""

import re
from collections.abc import Iterator

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(?=(?:#.*\n|\n){0,20}[\w\"'][^\n:=]{0,60}[:=])"
    r"((?s:.){0,50000}?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)"
)
_FIELD = re.compile(r"""["']?(\w[^:="']{0,60})["']? ?(?::(?:\s|$)|=)(.*)""")
_BLOCK_SIGN = re.compile(r"[|>][+-]?")


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The fields, each on one line, and the text below them."""
    text = re.sub(r"\r\n?", "\n", text)
    front = _FRONT_MATTER.match(text)
    fields = dict(_fields(front[2])) if front else {}
    if not front or "" in fields:  # a rule above a paragraph that happens to have a colon
        return {}, text
    return fields, text[front.end() :]


def _fields(head: str) -> Iterator[tuple[str, str]]:
    """A line that belongs to no field is given without a name."""
    name, lines, section = "", list[str](), ""
    for line in head.split("\n"):
        if not line.strip() or line.startswith("#"):
            continue
        if table := re.fullmatch(r"\[+([\w.-]+)\]+\s*", line):
            section = f"{table[1]}."
        elif field := _FIELD.fullmatch(line):
            if name:
                yield name, _value(lines)
            name, lines = section + field[1].strip(), [field[2]]
        elif line[0].isalpha() and line.rstrip().endswith(".") and "'''" not in head:
            yield "", line
        else:
            lines.append(line)
    yield name, _value(lines)


def _value(lines: list[str]) -> str:
    parts = [line.strip() for line in lines if line.strip()]
    if parts and _BLOCK_SIGN.fullmatch(parts[0]):
        return " ".join(parts[1:])
    if lines and not lines[0].strip():
        return ", ".join(_unquoted(part.removeprefix("- ")) for part in parts)
    text = " ".join(parts)
    if text.startswith("[") and text.endswith("]") and not text.startswith("[["):
        return ", ".join(_unquoted(part.strip()) for part in text[1:-1].split(",") if part.strip())
    return _unquoted(text)


def _unquoted(text: str) -> str:
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"
    return text.strip(text[0]) if is_quoted else text
