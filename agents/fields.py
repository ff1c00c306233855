"""The model fills typed fields in place of prose. A value stands only as it was checked."""

import json
from contextlib import suppress
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    Field,
    JsonValue,
    ValidationError,
    WithJsonSchema,
    create_model,
    model_validator,
)

from agents.material import Label, LabelledPassages, heading_of, in_turn, passages_of, said_by_user
from evidence.checker import Checker
from evidence.uncited import NO_CITATION
from formats.inline import one_line
from formats.layout import readable
from llm.client import Models
from models.prompt import Prompt
from models.report import Draft, FieldValue, Report, Sentence
from models.schema import Schema, validator_for
from models.settings import Settings
from models.state import AgentState
from utils import load_prompt

TOKENS_PER_FIELD = 200
_LONGEST_REASON = 200
_LONGEST_QUESTION = 600  # as shown to the judge beside each value
_NOT_FOUND = "The sources read do not give it."
_NO_VALUE = {"", "-", "–", "—", "n/a", "null", "unknown", "not found", "not stated"}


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
        texts = {key: str(given[key]) for key in ("calculation", "missing") if given.get(key)}
        labels = cited if isinstance(cited, list) else [cited]
        return {"value": given.get("value"), "passages": labels, **texts}


def unfilled(settings: Settings) -> dict[str, FieldValue]:
    """What a brief says of the fields, when it has to stand in for the model."""
    reason = "The model failed or a cap was reached before it could be filled in."
    return {name: FieldValue(reason=reason) for name in settings.wanted_fields}


def asking_for_fields(state: AgentState, settings: Settings) -> AgentState:
    """So that the evaluator takes a field that nothing fills for a gap."""
    named = "; ".join(_meaning(*each) for each in settings.wanted_fields.items())
    guidance = [f"The answer is these fields, and only these: {named}"] if named else []
    return state.model_copy(update={"guidance": [*state.guidance, *guidance]})


async def fill_fields(
    models: Models, settings: Settings, state: AgentState, report: Report
) -> Report:
    assert state.today
    wanted, passages = settings.wanted_fields, passages_of(in_turn(state), state.evidence)
    labelled = LabelledPassages(passages, state.evidence.sources)
    # Not every server shows its model the reply's schema, so the request names the fields too.
    listed = "\n".join(f"- {_meaning(*each)}" for each in wanted.items())
    prompt = Prompt(
        instructions=load_prompt("fields"),
        material=labelled.quoted(room=models.room("writer") // 2),
        request=f"{heading_of(state)}\nWrite in the language {report.language}. Fields:\n{listed}",
    )
    reply_tokens = 400 + TOKENS_PER_FIELD * len(wanted)
    reply = await models.ask("writer", prompt, _reply_shape(wanted), reply_tokens=reply_tokens)

    fields, drafts, question = {}, {}, state.query[:_LONGEST_QUESTION]
    for (name, schema), (_, proposal) in zip(wanted.items(), reply, strict=True):
        fields[name] = field = _proposed(proposal, schema)
        if field.value is not None:
            drafts[name] = Draft(
                text=f"{name}: {readable(field.value)}",
                cells=[readable(field.value)],
                passage_ids=labelled.ids(proposal.passages),
                calculation=proposal.calculation or None,
                context=f"One field of the answer to “{question}”: {_meaning(name, schema)}",
            )
    checker = Checker(models, state.evidence, question=said_by_user(state), today=state.today)
    for name, claim in zip(drafts, await checker.check([*drafts.values()], passages), strict=True):
        fields[name] = _as_checked(fields[name].value, claim, wanted[name])
    report = report.model_copy(update={"fields": fields}, deep=True)
    report.account.errors += checker.failures
    await models.add_warnings(report.account)
    return report


def _meaning(name: str, schema: Schema) -> str:
    return f"{name} ({schema['description']})" if schema.get("description") else name


def _reply_shape(wanted: dict[str, Schema]) -> type[BaseModel]:
    """It asks for each field's type but takes any, so that one bad value costs no other."""
    members: dict[str, Any] = {}
    for place, (name, schema) in enumerate(wanted.items()):
        shown = {key: each for key, each in schema.items() if key not in ("default", "description")}
        value = Annotated[JsonValue, WithJsonSchema(_or_null(shown))]
        proposal = create_model(f"Field{place}", __base__=Proposal, value=(value, None))
        members[f"field{place}"] = (proposal, Field(default_factory=proposal, alias=name))
    return create_model("Fields", **members)


def _or_null(schema: Schema) -> Schema:
    return {"anyOf": [_with_null_members(schema), {"type": "null"}]}


def _with_null_members(schema: Schema) -> Schema:
    """A server may demand every member, and a model that cannot say null would have to guess."""
    parts: Schema = {
        key: [*map(_with_null_members, schema[key])] for key in ("anyOf", "oneOf") if key in schema
    }
    if isinstance(schema.get("items"), dict):
        parts["items"] = _with_null_members(schema["items"])
    if "properties" in schema:
        parts["properties"] = {name: _or_null(each) for name, each in schema["properties"].items()}
    return schema | parts


def _proposed(proposal: Proposal, schema: Schema) -> FieldValue:
    """The value if it has the field's type, or else the reason that there is none."""
    value = proposal.value
    if value in (None, [], {}) or _stands_for_nothing(readable(value), schema):
        return FieldValue(reason=one_line(proposal.missing or "")[:_LONGEST_REASON] or _NOT_FOUND)
    if fault := _fault(value, schema):
        value = _reshaped(value, schema)
    if value is None:
        return FieldValue(reason=f"The value given does not fit the schema: {fault}.")
    return FieldValue(value=value)


def _reshaped(value: JsonValue, schema: Schema) -> JsonValue:
    """The same value in a form that fits, as 42 for "42" or 42.0, or else None."""
    value = _pared(value)
    if value != {} and not _fault(value, schema):
        return value
    return _read_back(str(value), schema) if type(value) in (str, int, float) else None


def _pared(value: JsonValue) -> JsonValue:
    """Without the members that were not found, and with whole numbers as such."""
    if isinstance(value, dict):
        return {name: _pared(each) for name, each in value.items() if each is not None}
    if isinstance(value, list):
        return [_pared(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _as_checked(value: JsonValue, claim: Sentence, schema: Schema) -> FieldValue:
    """A verdict belongs to the claim's last wording, so a repaired value is read from that."""
    if claim.verdict in (None, "unsupported") or not claim.citations:
        return FieldValue(reason=f"The value given failed its check: {claim.reason or NO_CITATION}")
    [checked] = claim.cells
    if checked != readable(value):
        value = _read_back(checked, schema)
    if value is None:
        return FieldValue(reason="The value given failed its check, and its repair gave none.")
    return FieldValue(value=value, **claim.model_dump(include=set(FieldValue.model_fields)))


def _read_back(text: str, schema: Schema) -> JsonValue:
    """The value of the field's type that reads as `text`, or None."""
    if _stands_for_nothing(text, schema):
        return None
    candidates: list[Any] = [text, text.split("; ")]
    with suppress(ValueError, RecursionError):
        candidates.insert(1, json.loads(text))
    candidates += [c for c in _choices(schema) if c and str(c).casefold() == text.casefold()]
    return next((each for each in candidates if not _fault(each, schema)), None)


def _stands_for_nothing(text: str, schema: Schema) -> bool:
    """As "unknown" does, unless the schema offers it as a choice."""
    return text.strip(" .").casefold() in _NO_VALUE and text not in _choices(schema)


def _choices(schema: Schema) -> list[JsonValue]:
    """Of an enum, also an optional one or a list of them."""
    parts = [*schema.get("anyOf", ()), *schema.get("oneOf", ())]
    parts += [schema["items"]] if isinstance(schema.get("items"), dict) else []
    own = schema.get("enum") or [schema.get("const")]
    return [*own, *(choice for part in parts for choice in _choices(part))]


def _fault(value: JsonValue, schema: Schema) -> str:
    try:
        validator_for(schema).validate_json(json.dumps(value, allow_nan=False), strict=True)
    except ValidationError as error:
        return error.errors()[0]["msg"]
    except ValueError:
        return "Input should be a finite number"
    return ""
