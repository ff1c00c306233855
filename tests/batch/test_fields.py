import json
from datetime import date
from enum import Enum
from pathlib import Path

import pytest
from pydantic import BaseModel, Field, ValidationError

from models import Settings
from models.errors import SettingsError
from models.schema_validation import schema_faults
from store.stored_settings import settings_of
from tests.graph.running import NO_CREDIT, REFUSAL, answering
from tests.graph.running import research as run_graph
from tests.servers import judge
from tests.servers.analyst import Analyst, elements, plan, task

QUESTION = "How does Veldra generate its electricity?"
COUNT = {"type": "integer", "description": "wind turbines on the island"}


class Kind(Enum):
    WIND = "wind"
    TIDES = "tides"


class Farm(BaseModel):
    opened: int = Field(ge=1900)


class Island(BaseModel):
    turbines: int = Field(description="wind turbines on the island")
    kind: Kind
    farm: Farm | None = None
    surveyed: date | None = None


class Tree(BaseModel):
    turbines: int
    branches: list["Tree"] = []


def filling(values, ruling=lambda case: "supported", repair=lambda case: None):
    """A model that gives these values, each citing the passage on Veldra unless it is a tuple."""

    def override(call):
        if call.schema != "Fields":
            return judge.answer(call, ruling, repair)
        cited = [each["id"] for each, text in elements(call, "passage") if "42" in text]
        return {
            name: {"passages": cited} | (value[0] if isinstance(value, tuple) else {"value": value})
            for name, value in values.items()
        }

    return Analyst(plan([task("Veldra wind")]), override=override)


async def fields_of(properties, **settings):
    result = await run_graph(QUESTION, output_schema={"properties": properties}, **settings)
    return result.document.fields


async def test_a_pydantic_model_gets_typed_values_with_passage_source_and_verdict(serve):
    missing = ({"value": None, "missing": "No survey date is given."},)
    values = {"turbines": 42, "kind": "wind", "farm": {"opened": 2019}, "surveyed": missing}
    services = serve(filling(values))

    result = await run_graph(QUESTION, output_schema=Island)

    fields = result.document.fields
    island = Island(**{name: field.value for name, field in fields.items()})
    assert island == Island(turbines=42, kind=Kind.WIND, farm=Farm(opened=2019))
    assert [field.verdict for field in fields.values()] == [*["supported"] * 3, None]
    [citation] = fields["turbines"].citations
    assert "42 wind turbines" in citation.quote
    assert result.document.sources[citation.source - 1].url.endswith("/veldra")
    assert fields["surveyed"].reason == "No survey date is given."
    assert not result.document.blocks
    assert "| turbines | 42 [1] |" in result.final_report
    for call in services.calls("Plan", "EvaluationResult", "Fields", "Judgements"):
        assert QUESTION in call.user
        assert "wind turbines on the island" in call.user


async def test_each_bad_value_is_left_empty_with_its_reason_and_costs_no_other(serve):
    cases = {
        "words": (COUNT, "a few", "not of type 'integer'"),
        "truth": (COUNT, True, "not of type 'integer'"),
        "endless": ({"type": "number"}, "NaN", "not of type 'number'"),
        "too_many": (COUNT | {"maximum": 10}, 42, "greater than the maximum of 10"),
        "no_choice": ({"enum": ["coal", "gas"]}, "wind", "not one of ['coal', 'gas']"),
        "no_date": ({"type": "string", "format": "date"}, "spring 2019", "not a 'date'"),
        "invented": (COUNT, 57, "“57” is not in the cited passages"),
        "uncited": (COUNT, ({"value": 42, "passages": []},), "no citation"),
        "miscited": (COUNT, ({"value": 42, "passages": "P99"},), "never read"),
        "refuted": ({"type": "string"}, "Acme", "the passages say something else"),
        "link": ({"type": "string"}, "https://veldra.example/farm", "never retrieved"),
        "filler": ({"type": "string"}, "Unknown", "do not give it"),
    }
    values = {name: value for name, (_, value, _) in cases.items()}
    good = {"as_text": "42", "dozens": ({"value": 3.5, "calculation": "42 / 12"},)}
    serve(
        filling(values | good, lambda case: "unsupported" if "Acme" in case.text else "supported")
    )

    others = {"as_text": COUNT, "dozens": {"type": "number"}, "left_out": COUNT}
    fields = await fields_of({name: case[0] for name, case in cases.items()} | others)

    for name, (_, _, reason) in cases.items():
        assert (name, fields[name].value, fields[name].verdict) == (name, None, None)
        assert reason in fields[name].reason
    assert [fields[name].value for name in others] == [42, 3.5, None]
    assert fields["dozens"].calculation == "42 / 12"


@pytest.mark.parametrize(("cell", "value"), [("42", 42), ("42 turbines", None), ("–", None)])
async def test_a_repair_never_leaves_the_old_value_standing(serve, cell, value):
    serve(filling({"n": 57}, repair=lambda case: {"passages": [*case.passages], "cells": [cell]}))

    field = (await fields_of({"n": COUNT}))["n"]

    assert (field.value, field.verdict) == (value, value and "supported")
    assert bool(field.reason) == (value is None)


async def test_a_value_that_differs_only_in_form_takes_the_schemas(serve):
    optional = {"anyOf": [{"enum": ["Wind", "unknown"]}, {"type": "null"}]}
    serve(filling({"n": 42.0, "kind": "wind", "owner": "unknown"}))
    fields = await fields_of({"n": COUNT, "kind": optional, "owner": optional})
    assert [repr(field.value) for field in fields.values()] == ["42", "'Wind'", "'unknown'"]


async def test_a_member_that_was_not_found_need_not_be_guessed(serve):
    given = {"opened": 2019, "closed": None}
    services = serve(filling({"farms": [given], "strict": given}))
    farm = {"properties": {"opened": {"type": "integer"}, "closed": {"type": "integer"}}}

    fields = await fields_of(
        {"farms": {"type": "array", "items": farm}, "strict": farm | {"required": ["closed"]}}
    )

    assert [field.value for field in fields.values()] == [[{"opened": 2019}], None]
    asked = [r.body for r in services.model.requests if b'"Fields"' in r.body]
    assert b'"closed":{"anyOf":[{"type":"integer"},{"type":"null"}]}' in asked[0].replace(b" ", b"")


async def test_a_value_that_no_judge_saw_says_so(serve):
    serve(filling({"n": 42}))
    field = (await fields_of({"n": COUNT}, judge_model="none"))["n"]
    assert (field.value, field.verdict) == (42, "unchecked")


@pytest.mark.parametrize("failure", [REFUSAL, NO_CREDIT])
def test_the_fallback_brief_leaves_the_fields_empty(serve, research, failure):
    serve(Analyst(plan([task("Veldra wind")]), override=answering("Fields", failure)))
    Path("fields.json").write_text('{"properties": {"n": {"type": "integer"}}}')

    result = research(QUESTION, "--schema", "fields.json", "--json").json

    assert "42 wind turbines" in result["report"]
    assert result["fields"]["n"]["value"] is None
    assert "The model failed" in result["fields"]["n"]["reason"]


async def test_fields_need_a_model(serve):
    services = serve()
    with pytest.raises(SettingsError, match="need a model"):
        await fields_of({"n": COUNT}, model="none")
    assert not services.web.requests


async def test_every_keyword_is_enforced(serve):
    pair = {"type": "array", "prefixItems": [{"type": "integer"}, {"type": "string"}]}
    cases = {
        "not": ({"not": {"$ref": "#/$defs/small"}}, 42, 2),
        "allOf": ({"allOf": [{"minimum": 10}, {"multipleOf": 7}]}, 42, 2019),
        "oneOf": ({"oneOf": [{"multipleOf": 2}, {"multipleOf": 3}]}, 2019, 42),
        "contains": ({"contains": {"const": 42}}, [42, 2019], [2019]),
        "prefixItems": (pair, [42, "wind"], ["wind", 42]),
        "named": ({"patternProperties": {"^n": {"type": "integer"}}}, {"n": 42}, {"n": "wind"}),
        "tree": (
            {"$ref": "#/$defs/Tree"},
            {"turbines": 42, "branches": [{"turbines": 42}]},
            {"turbines": 42, "branches": [{"turbines": 42, "branches": [{"turbines": "wind"}]}]},
        ),
    }
    good = {name: value for name, (_, value, _) in cases.items()}
    bad = {f"bad {name}": value for name, (_, _, value) in cases.items()} | {"then": 42}
    schema = {
        "$defs": Tree.model_json_schema()["$defs"] | {"small": {"maximum": 9}},
        "properties": {name: cases.get(name.split()[-1], [True])[0] for name in good | bad},
        "if": {"properties": {"not": {"const": 42}}},
        "then": {"properties": {"then": {"maximum": 9}}},
    }
    serve(filling(good | bad))

    fields = (await run_graph(QUESTION, output_schema=schema)).document.fields

    assert {name: each.value for name, each in fields.items()} == good | dict.fromkeys(bad)
    assert all("does not fit the schema" in fields[name].reason for name in bad)
    assert [*Settings(output_schema=Tree).wanted_fields] == ["turbines", "branches"]


def test_cents_are_multiples_and_a_stored_schema_opens_though_it_is_now_refused():
    cents = {"$schema": "http://json-schema.org/draft-04/schema#", "multipleOf": 0.01}
    assert [bool(schema_faults(each, cents, cents)) for each in (19.99, 19.995)] == [False, True]
    lax = {"properties": {"a": {"type": "string", "minimum": "low"}}}
    assert settings_of(json.dumps({"output_schema": lax})).output_schema == lax


def test_a_remote_reference_is_never_fetched(serve):
    web = serve().web
    remote = {"$ref": f"{web.url}/veldra"}
    for schema in ({"properties": {"a": remote}}, {"properties": {"a": {"not": remote}}}):
        with pytest.raises(ValidationError, match="no other is fetched"):
            Settings(output_schema=schema)
        assert "cannot be followed" in schema_faults({"a": 1}, schema, schema)[()]
    Settings(output_schema={"$schema": remote["$ref"], "properties": {"a": {}}})
    assert not web.requests


async def test_an_empty_field_is_looked_for_once_more_and_a_number_is_the_full_amount(serve):
    def override(call):
        if call.schema != "Fields":
            return judge.answer(call, lambda case: "supported")
        cited = [each["id"] for each, text in elements(call, "passage") if "7,250" in text]
        found = {"passages": cited, "value": 7_250_000} if cited else {"search": "total assets"}
        return {"assets": found}

    filler = "".join(
        f"## Note {n}\n\n{'The harbour was dredged again. ' * 30}\n\n" for n in range(20)
    )
    table = "## Balance sheet\n\n(in thousands)\n\n| | 2031 |\n|---|---|\n| Total assets | 7,250 |"
    Path("report.md").write_text(filler + table, encoding="utf-8")
    services = serve(Analyst(plan([task("harbour dredged")]), override=override))

    [field] = (await fields_of({"assets": {}}, docs="report.md", depth="quick")).values()

    assert (field.value, field.citations[0].cells[0].row) == (7_250_000, "Total assets")
    assert [c.schema for c in services.model.calls] == ["Plan", "Fields", "Fields", "Judgements"]
    assert "the full amount" in services.calls("Judgements")[0].user


def test_references_are_resolved_once_and_for_all():
    schema = {
        "definitions": {"a/b": {"type": "integer"}},
        "properties": {"n": {"allOf": [{"$ref": "#/definitions/a~1b"}], "description": "count"}},
    }
    settings = Settings(output_schema=schema)
    assert settings.output_schema == {
        "properties": {"n": {"type": "integer", "description": "count"}}
    }
    assert Settings.model_validate_json(settings.model_dump_json()) == settings


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ({"owner": "string"}, 'under "properties"'),
        ({"properties": {f"f{n}": {} for n in range(51)}}, "1 to 50 fields"),
        ({"properties": {"a": "string"}}, "a schema is an object"),
        ({"properties": ["a"]}, "no usable JSON Schema"),
        ({"properties": {"a": {"type": "text"}}}, "wrong at properties/a/type: 'text'"),
        (
            {"properties": {"a": {"type": "string", "pattern": "("}}},
            "wrong at properties/a/pattern",
        ),
        ({"properties": {"a": {"type": "number", "minimum": "low"}}}, "a/minimum: 'low' is not"),
        ({"type": "array", "items": {"type": "string"}}, 'under "properties"'),
        ({"properties": {"a": {"$ref": "other.json#/a"}}}, "points to nothing"),
        ({"properties": {"a": {"not": {"$ref": "#/$defs/gone"}}}}, "points to nothing"),
        (int, "a schema is an object"),
    ],
)
def test_an_unusable_schema_is_refused(schema, cause):
    with pytest.raises(ValidationError, match=cause):
        Settings(output_schema=schema)
