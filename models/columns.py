"""Columns as people type them, "party, fee: number, ends: date", as a JSON Schema."""

import re
from typing import Any

_TYPES: dict[str, dict[str, Any]] = {
    "text": {"type": "string"},
    "number": {"type": "number"},
    "integer": {"type": "integer"},
    "date": {"type": "string", "format": "date"},
    "boolean": {"type": "boolean"},
    "list": {"type": "array", "items": {"type": "string"}},
}
_OTHER_NAMES = {
    "": "text",
    "string": "text",
    "str": "text",
    "float": "number",
    "int": "integer",
    "bool": "boolean",
    "yes/no": "boolean",
}
_NOT_COLUMNS = re.compile(r"\{.*\}|[^,;\n]*\.json", re.DOTALL)
_TYPE_AND_MEANING = re.compile(r"(?P<type>[^()]*)(?:\((?P<meaning>.*)\))?", re.DOTALL)


def columns_schema(text: str) -> dict[str, Any]:
    """Each column is `name`, `name: type` or `name: type (meaning)`. Raises ValueError."""
    if _NOT_COLUMNS.fullmatch(text.strip()):
        raise ValueError("that is a JSON Schema or its file: use --schema, or in Python a dict")
    properties: dict[str, Any] = {}
    for column in filter(None, _split(text, ",;\n，、")):
        name, *kind = _split(column, ":：")
        if not name or len(kind) > 1:
            raise ValueError(f'write a column as "fee" or "fee: number", not {column!r}')
        if name.casefold() in map(str.casefold, properties):
            raise ValueError(f"the column {name!r} is named twice")
        properties[name] = _column(name, "".join(kind))
    if not properties:
        raise ValueError('name the columns, as in "party, fee: number, ends: date"')
    return {"type": "object", "properties": properties}


def _column(name: str, kind: str) -> dict[str, Any]:
    found = _TYPE_AND_MEANING.fullmatch(kind)
    word = found["type"].strip() if found else kind
    if len(choices := [*filter(None, map(str.strip, word.split("|")))]) > 1:
        schema = {"type": "string", "enum": choices}
    elif not (schema := _TYPES.get(_OTHER_NAMES.get(word.lower(), word.lower()), {})):
        raise ValueError(
            f"the type {word!r} of the column {name!r} is none of {', '.join(_TYPES)}, or choices "
            f'such as a|b. Say what it means in brackets: "{name}: text ({word})"'
        )
    meaning = ((found and found["meaning"]) or "").strip()
    return schema | ({"description": meaning} if meaning else {})


def _split(text: str, separators: str) -> list[str]:
    """At the separators that stand outside brackets."""
    parts, start, depth = [], 0, 0
    for at, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if depth < 0:
            break
        if character in separators and not depth:
            parts.append(text[start:at])
            start = at + 1
    if depth:
        raise ValueError(f"the brackets in {text[start:].strip()!r:.80} do not match")
    return [part.strip() for part in [*parts, text[start:]]]
