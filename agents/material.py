"""Evidence as a model sees it: quoted, and under short labels that only code can resolve."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated

from pydantic import BeforeValidator, WithJsonSchema

from evidence.prompt_material import element, quote_passage
from models.evidence import Evidence, Finding, Passage, Source
from models.report import Block, Draft, Sentence
from models.state import AgentState
from retrieval.ranking import rank
from text.terms import terms

PASSAGE_MARKUP = 150  # characters around a quoted passage
_SHARED_BY_A_REPEAT = 0.85  # of its words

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

    @property
    def by_label(self) -> dict[str, Passage]:
        return {label: self._passages[each] for label, each in self._ids.items()}

    def quoted(
        self, passages: Iterable[Passage] | None = None, room: float = math.inf
    ) -> list[str]:
        """Those of one source together. What is past `room` characters comes last, to be cut."""
        best_first = list(self._passages.values() if passages is None else passages)
        sizes = itertools.accumulate(
            len(each.text.encode()) + PASSAGE_MARKUP for each in best_first
        )
        fitting = sum(size <= room for size in sizes)
        ordered = in_reading_order(best_first[:fitting]) + best_first[fitting:]
        return [
            quote_passage(
                self.labels[each.id], each, self._sources[source_id], introduces_source=not at
            )
            for source_id, group in itertools.groupby(ordered, lambda each: each.source_id)
            for at, each in enumerate(group)
        ]

    def ids(self, labels: Iterable[str]) -> list[str]:
        """The passages' ids. A label that names no passage stays as it is."""
        tidy = (f"P{number}" for label in labels for number in re.findall(r"\d+", label) or ["?"])
        return [*dict.fromkeys(self._ids.get(label, label) for label in tidy)]

    def known_ids(self, labels: Iterable[str]) -> list[str]:
        return [each for each in self.ids(labels) if each in self._passages]


def in_reading_order(passages: Sequence[Passage]) -> list[Passage]:
    """By source, in the order in which each first appears, and then as they stand in it."""
    sources = {each: at for at, each in enumerate(dict.fromkeys(p.source_id for p in passages))}
    return sorted(passages, key=lambda each: (sources[each.source_id], each.position))


def heading_of(state: AgentState) -> str:
    """How every request opens."""
    lines = [f"Today is {state.today}.", f"Question: {state.query}"]
    if state.earlier and not state.revision:
        lines.append(f"It follows up on: {state.earlier.query}")
    says = "The user asks for this change to the report" if state.revision else "The user added"
    lines += (f"{says}: {said}" for said in state.guidance)
    if state.left_out:
        lines.append(f"The user wants left out: {'; '.join(each.name for each in state.left_out)}")
    return "\n".join(lines)


def earlier_report(state: AgentState, room: int) -> list[str]:
    """For a follow-up, the report that its question may refer to, within `room` characters."""
    report = state.earlier.report if state.earlier and not state.revision else None
    if not (report and report.blocks):
        return []
    note = "your earlier answer, which the user has read; it is no source and may be out of date"
    current = {passage.text for passage in state.evidence.passages.values()}

    def unless_outdated(sentence: Sentence) -> Sentence:
        stands = all(citation.quote in current for citation in sentence.citations)
        return sentence if stands else Sentence(text="[left out: its source has changed]")

    blocks = report.blocks
    if state.changed_sources:
        blocks = [
            each.model_copy(update={"sentences": [*map(unless_outdated, each.sentences)]})
            for each in blocks
        ]
    return [element("report", text_of(blocks)[:room], title=report.title, note=note)]


def text_of(blocks: Iterable[Block]) -> str:
    """Part of a report without its citations. A claim that failed says so."""

    def shown(sentence: Sentence) -> str:
        has_failed = sentence.verdict == "unsupported" and not sentence.acceptance
        return line_of(sentence) + " [failed its check]" * has_failed

    def lines(block: Block) -> list[str]:
        if block.kind == "table":
            return [" | ".join(block.columns), *map(shown, block.sentences)]
        start = {"heading": "#" * block.level + " ", "bullet": "- "}.get(block.kind, "")
        return [start + " ".join(map(shown, block.sentences))]

    return "\n".join(line for block in blocks for line in lines(block))


def line_of(sentence: Sentence | Draft) -> str:
    """As a writer gives it."""
    return " | ".join(sentence.cells) or sentence.text


def points_to_cover(state: AgentState) -> list[str]:
    """As a paragraph of a request, or nothing if the plan has none."""
    points = [f"{number}. {point}" for number, point in enumerate(state.must_cover, 1)]
    return ["\n".join(["The answer must cover:", *points])] if points else []


def said_by_user(state: AgentState) -> str:
    """All that the user has said, whose figures a claim may use."""
    return "\n".join(
        [state.query, *([state.earlier.query] if state.earlier else []), *state.guidance]
    )


def in_turn(state: AgentState) -> list[Finding]:
    """Findings with the tasks taking turns, so that a prompt cut short still covers each task."""
    earlier = state.earlier.evidence.findings if state.earlier else []
    by_task: dict[str, list[Finding]] = {}
    for finding in state.evidence.findings[len(earlier) :]:
        by_task.setdefault(finding.task_id, []).append(finding)
    turns = itertools.zip_longest(*by_task.values(), most_relevant(earlier, state.query))
    merged: dict[str, Finding] = {}
    for each in [*(finding for row in turns for finding in row if finding), *earlier]:
        first = merged.get(each.statement, each)  # further sources for a fact join its finding
        cited = [*dict.fromkeys(first.passage_ids + each.passage_ids)]
        merged[each.statement] = first.model_copy(update={"passage_ids": cited})
    return _without_repeats(merged.values())


def _without_repeats(findings: Iterable[Finding]) -> list[Finding]:
    """Where two workers say the same of one passage, the fuller wording gets both's passages."""
    kept: list[Finding] = []
    for new in findings:
        for at, old in enumerate(kept):
            if old.task_id == new.task_id or set(old.passage_ids).isdisjoint(new.passage_ids):
                continue
            short, full = sorted((old.statement, new.statement), key=len)
            if _is_said_by(short, full):
                cited = [*dict.fromkeys(old.passage_ids + new.passage_ids)]
                kept[at] = old.model_copy(update={"statement": full, "passage_ids": cited})
                break
        else:
            kept.append(new)
    return kept


def _is_said_by(short: str, full: str) -> bool:
    """Whether nearly all its words are in the other, and every name and figure."""
    own, others = set(terms(short)), set(terms(full))
    exact = " ".join(word for word in short.split() if not word.islower() or re.search(r"\d", word))
    is_shared = len(own & others) >= _SHARED_BY_A_REPEAT * len(own) > 0
    return is_shared and others.issuperset(own.intersection(terms(exact)))


def most_relevant(findings: list[Finding], focus: str, limit: int | None = None) -> list[Finding]:
    statements = [finding.statement for finding in findings]
    return [findings[at] for at in rank(focus, statements, limit=limit)]


def passages_of(findings: Iterable[Finding], evidence: Evidence) -> list[Passage]:
    ids = dict.fromkeys(each for finding in findings for each in finding.passage_ids)
    return [evidence.passages[each] for each in ids]


def quote_finding(finding: Finding, evidence: Evidence, number: int | None = None) -> str:
    sources = [evidence.sources[each.source_id] for each in passages_of([finding], evidence)]
    dates = [source.published.isoformat() for source in sources if source.published]
    return element(
        "finding",
        finding.statement,
        n=str(number or ""),
        source=sources[0].name,
        other_sources=str(len({source.id for source in sources}) - 1 or ""),
        date=max(dates, default=""),
    )
