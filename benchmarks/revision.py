"""What revising one section of a standard report costs, as a share of the run's tokens.

    python -m benchmarks.revision

The model and the web are simulated, and the server counts the tokens.
"""

import asyncio
import os
import tempfile
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.simulation.model_base import searches
from benchmarks.simulation.our_model import OurModel
from benchmarks.simulation.server import INSTANT, Simulation
from benchmarks.simulation.world import World
from runs.stored import Runs
from tests.servers.analyst import paragraph, task
from tests.servers.editor import quoted
from tests.servers.variables import without_services

SECTION = 3
NEW_CLAIMS = 8


class Case(NamedTuple):
    name: str
    action: str
    tasks: int = 0
    rewords: bool = False


CASES = [
    Case("drop it", "drop"),
    Case("reword every claim", "rewrite", rewords=True),
    Case("expand it, with one research task", "rewrite", tasks=1),
    Case("reword and expand it, with two", "rewrite", tasks=2, rewords=True),
]


class RevisingModel(OurModel):
    case: Case

    def answer_RevisionPlan(self, call):
        unsearched = list(searches(self.world, call.user).items())[::-1][: self.case.tasks]
        return {
            "edits": [{"action": self.case.action, "section": SECTION, "request": self.case.name}],
            "tasks": [task(topic.capitalize(), *queries[:2]) for topic, queries in unsearched],
        }

    def answer_SectionChanges(self, call):
        claims = quoted(call, "claim")
        rewrites = [
            {
                "claim": int(each["n"]),
                "lines": [{"text": new, "passages": each["passages"].split()}],
            }
            for each, text in claims
            if self.case.rewords and (new := text.replace("audit found", "audit says")) != text
        ]
        said = self.world.facts_in(" ".join(text for _, text in claims))
        lines = [
            {"text": fact.reworded, "passages": labels}
            for fact, labels in self._shown(call).items()
            if self.case.tasks and fact not in said
        ]
        addition = {"after": len(claims), "blocks": paragraph(lines[:NEW_CLAIMS])}
        return {"rewrites": rewrites, "additions": [addition] if lines else []}

    def answer_Amendments(self, call):
        return {"amendments": []}


def _outside(report, name):
    """Each sentence of the other sections, with its id, verdict and passages."""
    section, kept = "", []
    for block in report.blocks:
        section = block.sentences[0].text if block.kind == "heading" else section
        kept += (
            (each.id, each.text, each.verdict, [citation.quote for citation in each.citations])
            for each in block.sentences
            if section != name
        )
    return kept


async def measure(world, model, server, runs):
    async def tokens_of(created):
        before = server.model.input_tokens + server.model.output_tokens
        record = await runs.run(await created)
        return record, server.model.input_tokens + server.model.output_tokens - before

    first, whole = await tokens_of(runs.create(world.question))
    report = first.result.document
    name = [each for each in report.blocks if each.kind == "heading"][SECTION - 1].sentences[0].text
    print(f"The run: {whole:,} tokens, {len(report.sentences)} sentences")
    for model.case in CASES:
        revised, tokens = await tokens_of(runs.revise(first.run_id, model.case.name))
        document = revised.result.document
        others = "identical" if _outside(document, name) == _outside(report, name) else "CHANGED"
        print(
            f"{model.case.name}: {tokens:,} tokens ({tokens / whole:.0%}),"
            f" {len(document.changes.sentences)} sentences changed, all others {others}"
        )


async def main():
    world = World(pages_per_topic=6)
    model = RevisingModel(world)
    with (
        Simulation(world, model, INSTANT) as server,
        tempfile.TemporaryDirectory() as home,
        patch.dict(os.environ, without_services(os.environ) | server.variables, clear=True),
    ):
        async with Runs(home) as runs:
            await measure(world, model, server, runs)


if __name__ == "__main__":
    asyncio.run(main())
