import json
from contextlib import suppress
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import JsonValue, create_model

from llm.fitting import Limit, fit, size
from llm.parsing import CutOffError, parse, salvage
from llm.schemas import CompactSchema
from models.errors import CapReachedError, ModelCallError
from tests.llm.conftest import ANSWER, Facts

GOOD = json.dumps(ANSWER)


@pytest.mark.parametrize(
    "text",
    [
        f"See [1] and {{this}}:\n```json\n{GOOD}\n```",
        f'Maybe {{"title": "Draft"}}?</think>{GOOD}',
        f'<thinking>{{"title": "Draft"</thinking>\n{GOOD}',
        f'{{"name": "Facts", "arguments": {GOOD}}}',
        f"[{GOOD}]",
        GOOD.replace('"', "'"),
        GOOD.replace("]", ",]"),
        GOOD.replace('"Tides"', '"<think>Hm.</think> Tides"'),
    ],
)
def test_untidy_replies(text):
    assert parse(text, Facts).model_dump() == ANSWER


def test_bare_lists_nulls_and_quoted_tags():
    assert parse(json.dumps(ANSWER["facts"]), Facts).facts[0].passages == ["P1"]
    assert parse('{"facts": null, "title": "a </think> b"}', Facts) == Facts(title="a </think> b")
    assert parse(r'{"title": "\ud83d"}', Facts).model_dump_json()


@pytest.mark.parametrize(
    "text", ["", "No.", "{}", '{"other": 1}', '{"facts": 3}', f"<think>{GOOD}", "[{" * 5000]
)
def test_malformed_replies(text):
    with pytest.raises(ValueError, match=r"JSON|field|facts|cut off"):
        parse(text, Facts)


def test_a_cut_never_yields_half_an_item():
    facts = [{"text": f'A "}}, {n}] b.', "passages": ["P1", "P2"]} for n in range(3)]
    whole = json.dumps({"facts": facts})
    kept = set()
    for end in range(1, len(whole)):
        with pytest.raises(CutOffError):
            parse(whole[:end], Facts)
        if partial := salvage(whole[:end], Facts):
            assert partial.model_dump()["facts"] == facts[: len(partial.facts)]
            kept.add(len(partial.facts))
    assert kept == {1, 2, 3}


@given(st.text('{}[]",:\\ \nfacts1<>/think'))
def test_any_text_is_an_answer_or_a_value_error(text):
    with suppress(ValueError):
        assert isinstance(parse(text, Facts), Facts)
    assert isinstance(salvage(text, Facts), Facts | None)


def test_schemas_made_at_run_time():
    action = create_model("Action", tool=Literal["a", "b"], arguments=(dict[str, JsonValue], {}))
    shape = CompactSchema.of(create_model("Next step", actions=(list[action], [])))
    assert shape.name == "Next_step"
    assert shape.schema["properties"]["actions"]["items"]["properties"] == {
        "tool": {"enum": ["a", "b"], "type": "string"},
        "arguments": {"additionalProperties": True, "type": "object"},
    }


@given(st.lists(st.text(max_size=9).map(lambda t: t * 99), max_size=9), st.integers(0, 9000))
def test_what_is_fitted_never_passes_a_cap(material, capacity):
    with suppress(CapReachedError):
        fitted = fit(500, material, 2000, [Limit(capacity, 1, 1, "max_tokens")])
        assert 500 + size(*fitted.material) + fitted.reply_tokens <= capacity
        assert bool(fitted.material) == bool(material)


def test_an_oversized_item_is_shortened_and_stays_quoted():
    huge = f'<passage id="P1">{"潮" * 50_000}</passage>'
    first, *rest = fit(0, [huge, "two", "three"], 500, [Limit(4096, 1 / 3, 1)]).material
    assert first.endswith("潮 […]</passage>")
    assert rest == ["two", "three"]


def test_instructions_too_long_for_the_window():
    with pytest.raises(ModelCallError, match="4,096 tokens"):
        fit(20_000, [], 500, [Limit(4096, 1 / 3, 1)])
