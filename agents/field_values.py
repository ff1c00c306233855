"""A model's value for a typed field: how it is asked for, read, and taken after its check."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, Field, JsonValue, WithJsonSchema, create_model, model_validator

from agents.material import Label
from evidence.uncited import NO_CITATION
from formats.inline import plain_line
from formats.layout import readable
from models.report import Draft, FieldValue, Sentence
from models.schema import Schema
from models.settings import Settings

NOT_FOUND = "The sources read do not give it."
_LONGEST_REASON = 200
_NO_VALUE = {"", "-", "–", "—", "n/a", "null", "unknown", "not found", "not stated"}
# What a model's server can be expected to take. The other keywords are enforced afterwards.
_SHOWN = {
    *("type", "enum", "const", "anyOf", "oneOf", "description", "examples", "format", "pattern"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "items", "minItems", "maxItems"),
    *("properties", "required", "additionalProperties"),
}
_FULL_AMOUNT = "the full amount unless it or the user names a unit such as millions"


class WantedField(NamedTuple):
    name: str
    schema: Schema
    whole: Schema  # into which a `$ref` in `schema` points

    @property
    def meaning(self) -> str:
        description = self.schema.get("description")
        return f"{self.name} ({description})" if description else self.name

    @property
    def types(self) -> list[str]:
        parts = [self.schema, *self.schema.get("anyOf", ()), *self.schema.get("oneOf", ())]
        named = (part.get("format") or part.get("type") or [] for part in parts)
        kinds = (kind for each in named for kind in ([each] if isinstance(each, str) else each))
        return [kind for kind in kinds if kind != "null"]

    @property
    def as_requested(self) -> str:
        """Not every server shows its model the reply's schema, so the request has this line."""
        kinds = [readable(each) for each in self.schema.get("enum", ())] or self.types
        return f"- {self.meaning}: {' or '.join(kinds)}".rstrip(": ")

    def fault(self, value: JsonValue) -> str:
        from models.schema_validation import schema_faults

        return next(iter(schema_faults(value, self.whole, self.schema).values()), "")

    def draft(self, value: JsonValue, ids: list[str], calculation: str | None, of: str) -> Draft:
        """The value as a claim. `of` tells the judge what it is a field of."""
        context = f"One field of {of}: {self.meaning}"
        return Draft(
            text=f"{self.name}: {readable(value)}",
            cells=[readable(value)],
            passage_ids=ids,
            calculation=calculation or None,
            context=f"{context}, {_FULL_AMOUNT}" if type(value) in (int, float) else context,
        )


class Proposal(BaseModel):
    passages: list[Label] = []  # first, so that the model looks before it answers
    value: JsonValue = None
    calculation: str | None = None
    missing: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, given: Any) -> dict[str, Any]:
        """A weak model's one malformed field must not cost the others."""
        if not isinstance(given, dict):
            return {"value": given}
        cited = given.get("passages") or []
        notes = cls.model_fields.keys() - {"value", "passages"}
        texts = {key: str(given[key]) for key in notes if given.get(key)}
        labels = cited if isinstance(cited, list) else [cited]
        return {"value": given.get("value"), "passages": labels, **texts}


def wanted_fields(settings: Settings) -> list[WantedField]:
    whole = settings.output_schema or {}
    return [WantedField(*each, whole) for each in settings.wanted_fields.items()]


def proposals_shape(
    name: str, wanted: Sequence[WantedField], base: type[Proposal] = Proposal
) -> type[BaseModel]:
    """It asks for each field's type but takes any, so that one bad value costs no other."""
    return _proposals_shape(name, json.dumps({each.name: each.schema for each in wanted}), base)


@lru_cache(maxsize=16)  # as every row of a batch asks for the same
def _proposals_shape(name: str, schemas: str, base: type[Proposal]) -> type[BaseModel]:
    members: dict[str, Any] = {}
    for place, (field, schema) in enumerate(json.loads(schemas).items()):
        shown = {key: each for key, each in schema.items() if key != "description"}
        value = Annotated[JsonValue, WithJsonSchema(_or_null(shown))]
        proposal = create_model(f"Field{place}", __base__=base, value=(value, None))
        members[f"field{place}"] = (proposal, Field(default_factory=proposal, alias=field))
    return create_model(name, **members)


def fitting_together(fields: Mapping[str, FieldValue], settings: Settings) -> dict[str, FieldValue]:
    """Without the values that break a rule between fields, such as `if` and `then`."""
    from models.schema_validation import schema_faults

    whole, depth = settings.output_schema or {}, int(settings.lists_rows)
    values = {name: each.value for name, each in fields.items() if each.value is not None}
    found = schema_faults([values] if depth else values, whole, whole)
    misfits = {place[depth]: _misfit(fault) for place, fault in found.items() if place[depth:]}
    return {**fields, **misfits}


def _or_null(schema: Schema) -> Schema:
    return {"anyOf": [_with_null_members(schema), {"type": "null"}]}


def _with_null_members(schema: Schema) -> Schema:
    """A server may demand every member, and a model that cannot say null would have to guess."""
    if isinstance(schema.get("items"), list):  # a tuple, as drafts before 2020 wrote it
        schema = schema | {"items": {}}
    parts: Schema = {
        key: [*map(_with_null_members, schema[key])] for key in ("anyOf", "oneOf") if key in schema
    }
    if isinstance(schema.get("items"), dict):
        parts["items"] = _with_null_members(schema["items"])
    if isinstance(schema.get("additionalProperties"), dict):
        parts["additionalProperties"] = _with_null_members(schema["additionalProperties"])
    if "properties" in schema:
        parts["properties"] = {name: _or_null(each) for name, each in schema["properties"].items()}
    return {key: each for key, each in (schema | parts).items() if key in _SHOWN}


def _misfit(fault: str) -> FieldValue:
    return FieldValue(reason=f"The value given does not fit the schema: {fault}.")


def proposed(proposal: Proposal, field: WantedField) -> FieldValue:
    """The value if it has the field's type, or else the reason that there is none."""
    value = proposal.value
    if value in (None, [], {}) or _stands_for_nothing(readable(value), field.schema):
        return FieldValue(reason=plain_line(proposal.missing or "")[:_LONGEST_REASON] or NOT_FOUND)
    if fault := field.fault(value):
        value = _reshaped(value, field)
    if value is None:
        return _misfit(fault)
    return FieldValue(value=_whole(value))


def _reshaped(value: JsonValue, field: WantedField) -> JsonValue:
    """The same value in a form that fits, as 42 for "42", or else None."""
    value = _pared(value)
    if value != {} and not field.fault(value):
        return value
    # With no type named, another form would only slip past the keywords for the value's own.
    has_a_form = field.types or any(_choices(field.schema))
    is_plain = type(value) in (str, int, float)
    return _read_back(str(value), field) if has_a_form and is_plain else None


def _pared(value: JsonValue) -> JsonValue:
    """Without the members that were not found."""
    if isinstance(value, dict):
        return {name: _pared(each) for name, each in value.items() if each is not None}
    if isinstance(value, list):
        return [_pared(each) for each in value]
    return value


def _whole(value: JsonValue) -> JsonValue:
    """With whole numbers as such: JSON Schema takes 42.0 for an integer, but a program may not."""
    if isinstance(value, dict):
        return {name: _whole(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_whole(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def as_checked(value: JsonValue, claim: Sentence, field: WantedField) -> FieldValue:
    """A verdict belongs to the claim's last wording, so a repaired value is read from that."""
    if claim.verdict in (None, "unsupported") or not claim.citations:
        return FieldValue(reason=f"The value given failed its check: {claim.reason or NO_CITATION}")
    [checked] = claim.cells
    if checked != readable(value):
        value = _read_back(checked, field)
    if value is None:
        return FieldValue(reason="The value given failed its check, and its repair gave none.")
    return FieldValue(value=_whole(value), **claim.model_dump(include=set(FieldValue.model_fields)))


def _read_back(text: str, field: WantedField) -> JsonValue:
    """The value of the field's type that reads as `text`, or None."""
    if _stands_for_nothing(text, field.schema):
        return None
    candidates: list[Any] = [text, text.split("; ")]
    with suppress(ValueError, RecursionError):
        candidates.insert(1, json.loads(text))
    candidates += [c for c in _choices(field.schema) if c and str(c).casefold() == text.casefold()]
    return next((each for each in candidates if not field.fault(each)), None)


def _stands_for_nothing(text: str, schema: Schema) -> bool:
    """As "unknown" does, unless the schema offers it as a choice."""
    return text.strip(" .").casefold() in _NO_VALUE and text not in _choices(schema)


def _choices(schema: Schema) -> list[JsonValue]:
    """Of an enum, also an optional one or a list of them."""
    parts = [*schema.get("anyOf", ()), *schema.get("oneOf", ())]
    parts += [schema["items"]] if isinstance(schema.get("items"), dict) else []
    own = schema.get("enum") or [schema.get("const")]
    return [*own, *(choice for part in parts for choice in _choices(part))]
