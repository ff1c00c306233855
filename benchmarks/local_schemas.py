"""Whether a real local server takes every reply schema, and lets a worker's `query` be a string.

    python -m benchmarks.local_schemas MODEL

MODEL and its server are set as for a run: `ollama:NAME` with OLLAMA_BASE_URL, or `openai:NAME` with
OPENAI_BASE_URL for llama-server. The smallest model will do. It is never asked for JSON, so a reply
that opens with one of the schema's fields shows that the server enforced that schema.
"""

import argparse
import asyncio
import json
import re
from typing import Any, get_args

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from pydantic import BaseModel, create_model

from agents.field_values import WantedField, proposals_shape
from agents.plan_reply import plan_schema
from agents.planner import Clarification
from agents.reviewer import Findings, FindingsAndActions
from agents.revising.dependents import Amendments
from agents.revising.planning import RevisionPlan
from agents.revising.rewriting import SectionChanges
from agents.writing.drafts import Conclusions, Section, ShortAnswer, WholeReport
from agents.writing.editing import Edits
from agents.writing.outline import Outline
from agents.writing.wording import Translation
from environment.variables import read_variables
from evidence.judge_replies import Judgements, Repairs
from frontends.cli.diagnosis import Readiness
from llm.dialects import configure
from llm.endpoint import Endpoint, open_endpoints
from llm.exchange import exchange
from llm.schemas import CompactSchema, Json
from models.plan import EvaluationResult
from models.settings import Depth, Settings

WINDOW = 1024
TYPED_FIELDS = {
    "founded": {"type": "integer", "minimum": 1000},
    "opened": {"type": "string", "format": "date"},
    "kind": {"enum": ["port", "marina"]},
    "berths": {"type": "array", "items": {"type": "object", "properties": {"name": {}}}},
    "anything": {},
}
FOLLOW_UP = {"tool": "search", "arguments": {"query": "tides"}}


class _AsWritten(CompactSchema):
    @property
    def grammar(self) -> Json:
        return self.schema


def schemas() -> dict[str, type[BaseModel]]:
    """All that is passed to `Models.ask`."""
    fixed: list[type[BaseModel]] = [
        *(Clarification, Findings, FindingsAndActions, EvaluationResult, Readiness),
        *(ShortAnswer, WholeReport, Outline, Section, Conclusions, Edits, Translation),
        *(Judgements, Repairs, RevisionPlan, SectionChanges, Amendments),
        proposals_shape("Fields", [WantedField(*each, {}) for each in TYPED_FIELDS.items()]),
    ]
    plans = {
        f"Plan, {depth}{', with SQL' * sql}": plan_schema(Settings(depth=depth), 12, with_sql=sql)
        for depth in get_args(Depth)
        for sql in (False, True)
    }
    return {schema.__name__: schema for schema in fixed} | plans


async def reply_to(
    endpoint: Endpoint, messages: list[BaseMessage], shape: CompactSchema, tokens: int
) -> str:
    options = endpoint.options
    model = configure(endpoint.model(0), options, tokens, WINDOW)
    try:
        said = await exchange(model, messages, options, shape, reply_tokens=tokens, silence=600)
    except Exception as error:
        return f"refused: {error} {error.__cause__!r}"
    return " ".join(said.text.split())


async def is_enforced(endpoint: Endpoint, name: str, shape: CompactSchema) -> bool:
    text = await reply_to(endpoint, [HumanMessage("Say hello.")], shape, 12)
    opening = re.match(r'\{\s*"(\w+)', text)
    enforced = bool(
        opening and any(each.startswith(opening[1]) for each in shape.schema["properties"])
    )
    print(f"{'ok ' if enforced else 'BAD'} {name}: {text[:200]}")
    return enforced


async def writes_a_query(endpoint: Endpoint, shape: CompactSchema) -> bool:
    """The model has only to say again what it has said twice."""
    again = HumanMessage("Say it again.")
    messages = [*[again, AIMessage(json.dumps(FOLLOW_UP))] * 2, again]
    text = await reply_to(endpoint, messages, shape, 60)
    print(f"    {text}")
    return bool(re.search(r'"arguments" ?: ?\{ ?"query" ?: ?"', text))


async def measure(model: str) -> bool:
    endpoint = open_endpoints(Settings(model=model), read_variables(), {})["worker"]
    shapes = {name: CompactSchema.of(schema) for name, schema in schemas().items()}
    enforced = [await is_enforced(endpoint, name, shape) for name, shape in shapes.items()]
    print(f"{sum(enforced)} of {len(enforced)} schemas were taken and enforced")
    # The part for one action, since so small a model would choose to take none.
    ours = CompactSchema(
        "Action", shapes["FindingsAndActions"].schema["properties"]["actions"]["items"]
    )
    empty = ours.text.replace('"additionalProperties":true', '"additionalProperties":{}')
    works = await writes_a_query(endpoint, ours)
    control = await writes_a_query(endpoint, _AsWritten(ours.name, json.loads(empty)))
    print(f"query is a string: {works}; with additionalProperties {{}} in place of true: {control}")
    untyped = CompactSchema.of(
        create_model("Action", tool=str, arguments=create_model("Arguments", query=Any))
    )
    takes_any = await writes_a_query(endpoint, untyped)
    print(f"a field with no type may be a string: {takes_any}")
    await endpoint.aclose()
    return all(enforced) and works and takes_any


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("model")
    raise SystemExit(not asyncio.run(measure(parser.parse_args().model)))
