"""The JSON Schema of a run's typed fields, or of the rows that it lists."""

import json
from collections.abc import Iterator
from functools import reduce
from itertools import count
from typing import Any, cast, get_origin
from urllib.parse import unquote

from pydantic import BaseModel, TypeAdapter

from models.columns import columns_schema

Schema = dict[str, Any]

MOST_FIELDS = 50
_MOST_PARTS = 1000  # a few references to each other can expand without bound
_DEEPEST = 32


def usable_schema(given: object) -> object:
    """A JSON Schema, a Pydantic model, `list[Model]` or columns, as a schema. Raises ValueError."""
    if given is None:
        return None
    from models.schema_validation import check_schema  # jsonschema is slow to import

    try:
        if isinstance(given, str):
            given = columns_schema(given)
        if isinstance(given, type) and issubclass(given, BaseModel):
            given = given.model_json_schema()
        elif get_origin(given) is list:
            given = TypeAdapter(cast(Any, given)).json_schema()
        schema = _inlined(given, given, count())
        fields = fields_of(schema)
        if not 0 < len(fields) <= MOST_FIELDS or not all(map(str.strip, fields)):
            raise ValueError(
                f'the schema must name 1 to {MOST_FIELDS} fields under "properties", as in '
                '{"properties": {"owner": {"type": "string"}}}, or be an array with such "items"'
            )
        text = json.dumps(schema)
        if '"$ref"' in text or '"$dynamicRef"' in text:  # it still needs its definitions
            text = json.dumps(given)
        check_schema(text)
    except (TypeError, AttributeError, RuntimeError) as error:
        raise ValueError(f"this is no usable JSON Schema: {error}") from None
    return json.loads(text)


def list_of(row: Schema) -> Schema:
    """Its definitions stay at the top, where references look for them."""
    kept: Schema = {key: row[key] for key in ("$schema", "$defs", "definitions") if key in row}
    return {**kept, "type": "array", "items": {k: v for k, v in row.items() if k not in kept}}


def is_list(schema: Schema) -> bool:
    """Whether it asks for rows, each of which has the fields."""
    top = _inlined(schema, schema, count()) if schema.keys() & {"$ref", "allOf"} else schema
    return "items" in top and "properties" not in top


def fields_of(schema: Schema) -> dict[str, Schema]:
    """Each field's own schema. A `$ref` that is left in one points into the whole schema."""
    top = _inlined(schema, schema, count())
    row = top["items"] if is_list(top) else top
    fields = reduce(_merged, [*row.get("allOf", ()), row]).get("properties", {})
    return dict(fields.items())


def _inlined(node: Any, root: Any, parts: Iterator[int], above: tuple[int, ...] = ()) -> Schema:
    """References are written out, but for those that lead back to a schema `above`."""

    def inner(child: Any) -> Schema:
        return _inlined(child, root, parts, (*above, id(node)))

    if isinstance(node, bool):
        return {} if node else {"not": {}}
    if not isinstance(node, dict):
        raise ValueError(f'a schema is an object, such as {{"type": "string"}}, not {node!r:.40}')
    if len(above) > _DEEPEST or next(parts) > _MOST_PARTS:
        raise ValueError(f"the schema has over {_MOST_PARTS:,} parts or {_DEEPEST} levels")
    schema = {key: value for key, value in node.items() if key not in ("$defs", "definitions")}
    if isinstance(schema.get("required"), bool):  # as in draft 3; no field has to be filled anyway
        del schema["required"]
    for key, value in schema.items():
        if key == "properties":
            schema[key] = {name: inner(each) for name, each in value.items()}
        elif key in ("allOf", "anyOf", "oneOf"):
            schema[key] = [inner(each) for each in value]
        elif key in ("items", "additionalProperties") and not isinstance(value, bool | list):
            schema[key] = inner(value)
    target = _target(schema["$ref"], root) if "$ref" in schema else None
    if target is not None and id(target) not in (*above, id(node)):
        del schema["$ref"]
        schema = _merged(inner(target), schema)
    if len(schema.get("allOf", ())) == 1:  # how older tools put a description beside a reference
        schema = _merged(schema.pop("allOf")[0], schema)
    return schema


def _merged(first: Schema, second: Schema) -> Schema:
    if "properties" not in first or "properties" not in second:
        return first | second
    fields = {**first["properties"]}
    for name, field in second["properties"].items():
        fields[name] = _merged(fields.get(name, {}), field)
    return first | second | {"properties": fields}


def _target(reference: str, root: Any) -> Any:
    """What a pointer such as #/$defs/farm leads to. Any other reference is the validator's."""
    start, *steps = unquote(reference).split("/")
    for step in steps:
        name = step.replace("~1", "/").replace("~0", "~")
        root = root.get(name) if isinstance(root, dict) else None
    return root if start == "#" else None
