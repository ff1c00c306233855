"""From what a model said to a validated answer."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

T = TypeVar("T", bound=BaseModel)

_THOUGHT = r"(?:think|thinking|thought|reasoning)"
_THOUGHT_START = re.compile(rf"\s*(?:<{_THOUGHT}>|\[THINK\]|<\|channel\|>analysis)", re.I)
_THOUGHT_END = re.compile(rf"</{_THOUGHT}>|\[/THINK\]|<\|channel\|>final<\|message\|>", re.I)
_VALUE_START = re.compile(r'\{|\[(?=\s*[{"])|^\[(?=\s*\])', re.MULTILINE)
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{},]', re.DOTALL)
# Models write TeX with one backslash, where JSON would read "\beta" as a backspace and "eta".
# Line breaks and tabs are real, so after those only the common commands are taken for TeX.
_TEX = r"[bfr][a-z]|(?:n(?:u|eq|abla)|t(?:au|imes|heta|ilde|ext[a-z]*(?=\{)))\b"
_ESCAPE = re.compile(rf'\\(?:((?={_TEX})|(?![\\"/bfnrt\'\n]|u[0-9a-fA-F]{{4}}))|.)', re.DOTALL)
_CLOSERS = {"{": "}", "[": "]"}
_MOST_TRIES = 20
_DEEPEST = 50
_LOOP_CHARS = 120


class CutOffError(ValueError):
    """The reply ends in the middle of its answer."""


class _Value(NamedTuple):
    """JSON found in a reply. If it never closes, `whole_parts` say where and how it could."""

    text: str
    closed: bool
    whole_parts: list[tuple[int, str]]


def parse(text: str, schema: type[T], check: Callable[[T], None] | None = None) -> T:
    """The answer in `text`, or a ValueError that can be shown to the model."""
    fault = ValueError("it held no JSON object")
    for value in islice(_values(text), _MOST_TRIES):
        if not value.closed:
            # A second try would go round again, and only repeats are lost.
            if is_looping(value.text) and (kept := salvage(value.text, schema, check)):
                return kept
            raise CutOffError("it was cut off")
        try:
            return _validate(value.text, schema, check)
        except ValueError as error:
            fault = error
    raise fault


def salvage(text: str, schema: type[T], check: Callable[[T], None] | None = None) -> T | None:
    """A cut-off answer up to its last whole item."""
    for value in islice(_values(text), _MOST_TRIES):
        for end, closers in reversed(value.whole_parts[-_MOST_TRIES:]):
            with suppress(ValueError):
                return _validate(value.text[:end] + closers, schema, check)
    return None


def is_looping(text: str) -> bool:
    """Whether the text ends by saying the same thing a third time, as small models do."""
    dense = "".join(text.split())
    return len(dense) > _LOOP_CHARS and dense.count(dense[-_LOOP_CHARS:]) >= 3


def _without_thoughts(text: str) -> str:
    if end := _THOUGHT_END.search(text):
        return text[end.end() :].lstrip()
    return "" if _THOUGHT_START.match(text) else text


def _values(text: str) -> Iterator[_Value]:
    try:
        json.loads(text)  # then a closing tag in it is only a quotation
    except (ValueError, RecursionError):
        text = _without_thoughts(text)
    position = 0
    while start := _VALUE_START.search(text, position):
        value = _scan(text[start.start() :])
        yield value
        position = start.start() + len(value.text)


def _scan(text: str) -> _Value:
    closers = ""
    after_objects: list[tuple[int, str]] = []
    before_commas: list[tuple[int, str]] = []
    for token in _TOKEN.finditer(text):
        if token[0] in _CLOSERS:
            closers = _CLOSERS[token[0]] + closers
            if len(closers) > _DEEPEST:
                return _Value(text, closed=False, whole_parts=[])
        elif token[0] == ",":
            before_commas.append((token.start(), closers))
        elif token[0] in ("}", "]"):
            closers = closers[1:]
            if not closers:
                return _Value(text[: token.end()], closed=True, whole_parts=[])
            if token[0] == "}" and closers[0] == "]":
                after_objects.append((token.end(), closers))
    outermost = [part for part in before_commas if part[1].count("}") <= 1]
    return _Value(text, closed=False, whole_parts=after_objects or outermost)


def _validate(text: str, schema: type[T], check: Callable[[T], None] | None) -> T:
    text = _ESCAPE.sub(lambda found: "\\" * (found[1] is not None) + found[0], text)
    try:
        data = json.loads(text, strict=False)
    except ValueError:
        from json_repair import loads

        data = loads(text, skip_json_loads=True)
    fault = ValueError(f"it had none of the fields {', '.join(_field_names(schema))}")
    for candidate in _candidates(data, _field_names(schema)):
        try:
            answer = schema.model_validate(candidate)
        except ValidationError as error:
            fault = ValueError(_describe(error))
            continue
        if check:
            check(answer)
        return answer
    raise fault


def _field_names(schema: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in schema.model_fields.items()]


def _candidates(data: Any, fields: list[str]) -> Iterator[Any]:
    """The data as it is, then as it may have been meant."""
    if isinstance(data, dict) and not data.keys().isdisjoint(fields):
        yield _clean(data, keep_nulls=True)
        yield _clean(data, keep_nulls=False)
    elif isinstance(data, dict):  # wrapped, as in {"name": ..., "arguments": {...}}
        for inner in data.values():
            if isinstance(inner, dict):
                yield from _candidates(inner, fields)
    elif isinstance(data, list):
        if len(data) == 1 and isinstance(data[0], dict):
            yield from _candidates(data[0], fields)
        for field in fields:
            yield from _candidates({field: data}, fields)


def _clean(data: Any, *, keep_nulls: bool) -> Any:
    if isinstance(data, str):
        text = _without_thoughts(data) if _THOUGHT_START.match(data) else data
        return text.encode(errors="replace").decode()  # half a surrogate pair cannot be stored
    if isinstance(data, list):
        return [_clean(item, keep_nulls=keep_nulls) for item in data]
    if isinstance(data, dict):
        kept = {key: value for key, value in data.items() if keep_nulls or value is not None}
        return {key: _clean(value, keep_nulls=keep_nulls) for key, value in kept.items()}
    return data


def _describe(error: ValidationError) -> str:
    faults = error.errors()[:3]
    return "; ".join(f"{'.'.join(map(str, f['loc']))}: {f['msg'][:150]}" for f in faults)
