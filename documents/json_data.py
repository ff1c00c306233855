"""JSON and JSON Lines: each value beside its keys, and a list of like records as a table."""

import json
from collections.abc import Iterator
from typing import Any

from documents.blocks import Content, ContentBlock, Heading, Paragraph, Table
from documents.raw_file import RawFile
from documents.source_code import listings

_LONGEST_PATH = 150
_LONGEST_CELL = 300
_MOST_COLUMNS = 40
_WORDS = {True: "true", False: "false", None: "null"}

# Numbers stay as they were typed. An object is a tuple of pairs, since a key may stand twice.
_DECODER = json.JSONDecoder(
    object_pairs_hook=tuple, parse_float=str, parse_int=str, parse_constant=str, strict=False
)


def read_json(file: RawFile) -> Content:
    """What is not strict JSON, as when it has comments, is read as it stands."""
    text = file.text()
    try:
        values = list(_values(text, file))
    except (ValueError, RecursionError):
        return Content(listings(text))
    return Content(_blocks(values[0] if len(values) == 1 else values, file))


def _values(text: str, file: RawFile) -> Iterator[Any]:
    at = 0
    while at < len(text):
        if text[at].isspace():
            at += 1
            continue
        file.check_stop()
        value, at = _DECODER.raw_decode(text, at)
        yield value


def _blocks(root: Any, file: RawFile) -> Iterator[ContentBlock]:
    # For each open object or list: its path, the members still to come, and whether it is a record.
    opened: list[tuple[str, Iterator[tuple[Any, Any]], bool]] = [("", iter([("", root)]), False)]
    while opened:
        file.check_stop()
        outer, members, is_record = opened[-1]
        if (member := next(members, None)) is None:
            opened.pop()
            yield from [Heading("", len(opened))] * is_record
            continue
        key, value = member
        step = f"[{key}]" if isinstance(key, int) else f".{key}" if outer else key
        path = (outer + step)[-_LONGEST_PATH:]
        if (text := _flat(value)) is not None:
            yield Paragraph(f"{path}: {text}" if path else text)
        elif isinstance(value, list) and (table := _table(value, path)):
            yield table
        elif isinstance(value, list):
            opened.append((path, enumerate(value), False))
        elif isinstance(key, int):
            yield Heading(path, len(opened))  # so that no passage mixes two records
            opened.append(("", iter(value), True))
        else:
            opened.append((path, iter(value), False))


def _flat(value: Any) -> str | None:
    """A single value, or a list of them."""
    if isinstance(value, tuple):
        return None if value else "{}"
    if not isinstance(value, list):
        return _word(value)
    if any(isinstance(each, list | tuple) for each in value):
        return None
    return ", ".join(map(_word, value)) if value else "[]"


def _word(value: Any) -> str:
    return value if isinstance(value, str) else _WORDS[value]


def _table(records: list[Any], path: str) -> Table | None:
    columns: dict[str, None] = {}
    for record in records:
        if not isinstance(record, tuple) or len(dict(record)) < len(record):
            return None
        texts = (_flat(value) for _, value in record)
        if any(text is None or len(text) > _LONGEST_CELL for text in texts):
            return None
        columns.update((key, None) for key, _ in record)
        if len(columns) > _MOST_COLUMNS:
            return None
    rows = ([_flat(row.get(name, "")) or "" for name in columns] for row in map(dict, records))
    return Table([list(columns)], rows, path) if len(records) > 1 else None
