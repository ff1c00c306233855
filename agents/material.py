"""Evidence as a model sees it: quoted, and under short labels that only code can resolve."""

import itertools
import re
from collections.abc import Iterable, Mapping
from typing import Annotated

from pydantic import BeforeValidator, WithJsonSchema

from evidence.quoting import element, quote_passage
from models.evidence import Evidence, Finding, Passage, Source
from models.state import AgentState
from retrieval.ranking import rank

# The pattern steers a small model. A wrong label still validates, to be shown as a failed claim.
Label = Annotated[
    str, BeforeValidator(str), WithJsonSchema({"type": "string", "pattern": "^P[0-9]+$"})
]


class LabelledPassages:
    """Passages labelled P1, P2 and so on."""

    def __init__(self, passages: Iterable[Passage], sources: Mapping[str, Source]) -> None:
        self._passages = {passage.id: passage for passage in passages}
        self._sources = sources
        self.labels = {each: f"P{number}" for number, each in enumerate(self._passages, 1)}
        self._ids = {label: each for each, label in self.labels.items()}

    def quoted(self, passages: Iterable[Passage] | None = None) -> list[str]:
        return [
            quote_passage(self.labels[each.id], each, self._sources[each.source_id])
            for each in (self._passages.values() if passages is None else passages)
        ]

    def ids(self, labels: Iterable[str]) -> list[str]:
        """The passages' ids. A label that names no passage stays as it is."""
        tidy = (f"P{number}" for label in labels for number in re.findall(r"\d+", label) or ["?"])
        return [*dict.fromkeys(self._ids.get(label, label) for label in tidy)]

    def known_ids(self, labels: Iterable[str]) -> list[str]:
        return [each for each in self.ids(labels) if each in self._passages]


def heading_of(state: AgentState) -> str:
    """How every request opens."""
    lines = [f"Today is {state.today}.", f"Question: {state.query}"]
    if state.earlier:
        lines.append(f"It follows up on: {state.earlier.query}")
    return "\n".join([*lines, *(f"The user added: {said}" for said in state.guidance)])


def in_turn(state: AgentState) -> list[Finding]:
    """Findings with the tasks taking turns, so that a prompt cut short still covers each task."""
    earlier = state.earlier.evidence.findings if state.earlier else []
    by_task: dict[str, list[Finding]] = {}
    for finding in state.evidence.findings[len(earlier) :]:
        by_task.setdefault(finding.task_id, []).append(finding)
    turns = itertools.zip_longest(*by_task.values(), most_relevant(earlier, state.query))
    return [
        *{id(each): each for each in [*(f for row in turns for f in row if f), *earlier]}.values()
    ]


def most_relevant(findings: list[Finding], focus: str, limit: int | None = None) -> list[Finding]:
    statements = [finding.statement for finding in findings]
    return [findings[at] for at in rank(focus, statements, limit=limit)]


def passages_of(findings: Iterable[Finding], evidence: Evidence) -> list[Passage]:
    ids = dict.fromkeys(each for finding in findings for each in finding.passage_ids)
    return [evidence.passages[each] for each in ids]


def quote_finding(finding: Finding, evidence: Evidence, number: int | None = None) -> str:
    sources = (evidence.sources[each.source_id] for each in passages_of([finding], evidence))
    dates = [source.published.isoformat() for source in sources if source.published]
    return element("finding", finding.statement, n=str(number or ""), date=max(dates, default=""))
