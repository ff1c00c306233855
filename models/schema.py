"""The JSON Schema of a run's typed fields: made self-contained, and turned into Pydantic types."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from itertools import count
from typing import Annotated, Any, Literal, Union
from urllib.parse import unquote

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, create_model

from models.columns import columns_schema

Schema = dict[str, Any]

MOST_FIELDS = 50
_MOST_PARTS = 1000  # a few references to each other can expand without bound
_DEEPEST = 12
_SCALARS = {"string": str, "integer": int, "number": float, "boolean": bool, "null": type(None)}
_FORMATS = {"date": date, "date-time": datetime}
_BOUNDS = {
    "minimum": "ge",
    "maximum": "le",
    "exclusiveMinimum": "gt",
    "exclusiveMaximum": "lt",
    "multipleOf": "multiple_of",
}
_LIMITS: dict[str | None, dict[str, str]] = {
    "string": {"minLength": "min_length", "maxLength": "max_length"},
    "array": {"minItems": "min_length", "maxItems": "max_length"},
    "integer": _BOUNDS,
    "number": _BOUNDS,
}
_NOT_ENFORCED = ("allOf", "not", "if", "contains", "prefixItems", "patternProperties")


def usable_schema(given: object) -> object:
    """A JSON Schema or a Pydantic model as a schema with no references. Raises ValueError."""
    if given is None:
        return None
    try:
        if isinstance(given, str):
            given = columns_schema(given)
        if isinstance(given, type) and issubclass(given, BaseModel):
            given = given.model_json_schema()
        schema = _inlined(given, given, count(), 0)
        fields = schema.get("properties")
        if not fields or len(fields) > MOST_FIELDS:
            raise ValueError(
                f'the schema must name 1 to {MOST_FIELDS} fields under "properties", '
                'as in {"properties": {"owner": {"type": "string"}}}'
            )
        for name, field in fields.items():
            _check_field(name, field)
    except (TypeError, AttributeError, RuntimeError) as error:
        raise ValueError(f"this is no usable JSON Schema: {error}") from None
    return schema


def validator_for(schema: Schema) -> TypeAdapter[Any]:
    """Use its `validate_json` with `strict=True`."""
    return TypeAdapter(_type_of(schema))


def _check_field(name: str, schema: Schema) -> None:
    try:
        if not name.strip():
            raise ValueError("it has no name")
        validator_for(schema)
    except Exception as error:  # Pydantic's and re's own, for a keyword with a wrong value
        raise ValueError(f"the field {name!r} cannot be used: {error}") from None


def _inlined(node: Any, root: Any, parts: Iterator[int], depth: int) -> Schema:
    def inner(child: Any) -> Schema:
        return _inlined(child, root, parts, depth + 1)

    if not isinstance(node, dict):
        raise ValueError(f'a schema is an object, such as {{"type": "string"}}, not {node!r:.40}')
    if depth > _DEEPEST or next(parts) > _MOST_PARTS:
        raise ValueError("the schema refers to itself, or is too large")
    schema = {key: value for key, value in node.items() if key not in ("$defs", "definitions")}
    if "$ref" in schema:
        return inner(_target(schema.pop("$ref"), root) | schema)
    if len(schema.get("allOf", ())) == 1:  # how older tools put a description beside a reference
        return inner(schema.pop("allOf")[0] | schema)
    for key, value in schema.items():
        if key == "properties":
            schema[key] = {name: inner(each) for name, each in value.items()}
        elif key in ("anyOf", "oneOf"):
            schema[key] = [inner(each) for each in value]
        elif key in ("items", "additionalProperties") and not isinstance(value, bool):
            schema[key] = inner(value)
    return schema


def _target(reference: str, root: Any) -> Any:
    start, *steps = unquote(reference).split("/")
    for step in steps:
        root = root.get(step.replace("~1", "/").replace("~0", "~")) if root else None
    if start != "#" or root is None:
        raise ValueError(f"the $ref {reference!r} points to nothing in this schema")
    return root


def _type_of(schema: Schema) -> Any:
    if keyword := next((each for each in _NOT_ENFORCED if each in schema), None):
        raise ValueError(f"{keyword} is not supported")
    if "enum" in schema or "const" in schema:
        return Literal[tuple(schema["enum"] if "enum" in schema else [schema["const"]])]
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return Union[tuple(map(_type_of, choices))]  # noqa: UP007
    kind = schema.get("type", "object" if "properties" in schema else None)
    if isinstance(kind, list):
        return _type_of({"anyOf": [schema | {"type": each} for each in kind]})
    if kind == "string" and schema.get("format") in _FORMATS:
        return _FORMATS[schema["format"]]
    limits = {ours: schema[key] for key, ours in _LIMITS.get(kind, {}).items() if key in schema}
    for key in _LIMITS.get(kind, {}).keys() & schema.keys():
        if type(schema[key]) not in (int, float):
            raise ValueError(f"its {key} must be a number, not {schema[key]!r}")
    if kind == "string" and "pattern" in schema:
        limits["pattern"] = re.compile(schema["pattern"])
    return Annotated[_unlimited(kind, schema), Field(**limits)]


def _unlimited(kind: str | None, schema: Schema) -> Any:
    if kind == "array":
        return list[_type_of(schema.get("items", {}))]  # type: ignore[misc]
    if kind == "object":
        return _object(schema)
    if kind is not None and kind not in _SCALARS:
        raise ValueError(f"its type {kind!r} is none of {', '.join(_SCALARS)}, array, object")
    return _SCALARS[kind] if kind else Any


def _object(schema: Schema) -> Any:
    others = schema.get("additionalProperties", True)
    if isinstance(others, dict) and "properties" not in schema:
        return dict[str, _type_of(others)]  # type: ignore[misc]
    required = schema.get("required", ())
    members: dict[str, Any] = {
        f"member{place}": (_type_of(each), Field(... if name in required else None, alias=name))
        for place, (name, each) in enumerate(schema.get("properties", {}).items())
    }
    config = ConfigDict(extra="forbid" if others is False else "ignore")
    return create_model("Object", __config__=config, **members)
