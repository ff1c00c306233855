"""Checks a writer's drafts, and has each failing one repaired once."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date

from evidence.claims import Claim
from evidence.figures.calculation import split_calculations
from evidence.figures.results import ReportResults
from evidence.judge_batches import JudgeInput
from evidence.judging import ClaimJudge
from evidence.markup import clean
from evidence.repairs import loses_information
from evidence.uncited import NO_CITATION, replace_failed_headings
from evidence.verdicts import give_verdicts, judge_early
from llm.client import Models
from models.evidence import Evidence, Passage
from models.report import Assumption, Draft, Sentence
from retrieval.ranking import rank_passages

_NEIGHBOURS = 2  # on each side of a claim, which its repair must not repeat
_OFFERED_PASSAGES = 3  # to a repair, beside those the claim cites


class Checker:
    """`removed` counts the invented links, markers and passage ids it has taken out so far."""

    def __init__(
        self, models: Models | None, evidence: Evidence, *, question: str, today: date
    ) -> None:
        self.removed = 0
        self._evidence = evidence
        self._question = question
        self._shared_results = ReportResults()
        self._results_by_task: dict[object, ReportResults] | None = None
        self._judge = (
            ClaimJudge(models, evidence.sources, today, not models.is_capped) if models else None
        )

    @property
    def failures(self) -> list[str]:
        """Why calls to the judge or for repairs gave nothing, for the report's account."""
        return sorted(set(self._judge.failures)) if self._judge else []

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """For checks in concurrent tasks. None sees another's results until all have ended.

        Which of them a claim could borrow would otherwise depend on which call came back first.
        """
        self._results_by_task = defaultdict(lambda: ReportResults(self._shared_results))
        try:
            yield
        finally:
            self._shared_results.take_from(self._results_by_task.values())
            self._results_by_task = None

    @property
    def _results(self) -> ReportResults:
        if self._results_by_task is None:
            return self._shared_results
        return self._results_by_task[asyncio.current_task()]

    async def check(
        self, drafts: Sequence[Draft | Sentence], pool: Sequence[Passage]
    ) -> list[Sentence]:
        """One sentence for each draft, in order. A repair may cite any passage of `pool`.

        A sentence was checked before. It stays as it is, and the drafts may reason from it.
        """
        pool = [passage for passage in pool if passage.source_id in self._evidence.sources]
        passages = self._evidence.passages | {passage.id: passage for passage in pool}
        lines = [self._claim(e, passages) if isinstance(e, Draft) else e for e in drafts]
        new = [each for each in lines if isinstance(each, Claim)]
        claims = [
            each if isinstance(each, Claim) else Claim(each.text, verdict=each.verdict)
            for each in lines
            if isinstance(each, Claim) or each.verdict not in (None, "unsupported")
        ]
        await give_verdicts(
            claims,
            self._evidence.sources,
            self._judge,
            question=self._question,
            only=new,
            results=self._results,
        )
        replace_failed_headings(claims)
        repaired = await self._repair(claims, pool, passages)
        return [repaired.get(e, e).as_sentence() if isinstance(e, Claim) else e for e in lines]

    def judge_early(self, first_drafts: Sequence[Draft]) -> None:
        """Starts the first calls of a `check` whose drafts will begin with these."""
        if self._judge and self._judge.may_start_early:
            counted = self.removed
            claims = [self._claim(each, self._evidence.passages) for each in first_drafts]
            self.removed = counted  # the check counts them, and meets any failure again
            judge, results = replace(self._judge, failures=[]), ReportResults(self._shared_results)
            sources = self._evidence.sources
            judge.models.start(
                lambda models: judge_early(claims, sources, replace(judge, models=models), results)
            )

    def _claim(self, draft: Draft, passages: Mapping[str, Passage]) -> Claim:
        named = dict.fromkeys(draft.passage_ids)
        cited = [passages[each] for each in named if each in passages]

        def known(address: str) -> bool:
            retrieved = (_bare(source.url) for source in self._evidence.sources.values())
            written = re.compile(rf"(?<!\w){re.escape(_bare(address))}/?(?![.-]?[\w/])")
            return _bare(address) in retrieved or any(written.search(each.text) for each in cited)

        cleaned, cells = clean(draft.text, known), [clean(cell, known) for cell in draft.cells]
        written = filter(None, [draft.calculation, *draft.calculations])
        calculations = split_calculations(clean(each, known).text for each in written)
        claim = Claim(cleaned.text, cited, calculations, [cell.text for cell in cells])
        claim.user_said = self._question
        claim.assumptions = [
            Assumption(name=clean(each.name, known).text, value=clean(each.value, known).text)
            for each in draft.assumptions
        ]
        claim.context, claim.heading_level = draft.context, draft.heading_level
        self.removed += cleaned.invented_links + cleaned.markers + len(named) - len(cited)
        if any(each.invented_links for each in (cleaned, *cells)):
            claim.fail("it gave a link that was never retrieved")
        elif len(cited) < len(named):
            claim.fail("it cites a passage that was never read")
        elif cleaned.markers and not cited:
            claim.fail(NO_CITATION)
        return claim

    async def _repair(
        self, claims: Sequence[Claim], pool: Sequence[Passage], passages: Mapping[str, Passage]
    ) -> dict[Claim, Claim]:
        """The repairs that hold, by the claim that each replaces."""
        failed = [claim for claim in claims if claim.verdict == "unsupported"]
        if not failed or not self._judge:
            return {}
        judge_inputs = await asyncio.to_thread(
            lambda: [_for_repair(each, claims, pool) for each in failed]
        )
        drafts = await self._judge.repair([each for each in judge_inputs if each.passages])
        repairs = {
            claim: self._claim(
                fitted.model_copy(update={"assumptions": claim.assumptions}), passages
            )
            for claim, draft in drafts.items()
            if (fitted := _in_shape_of(claim, draft))
            and not loses_information(claim.text, fitted.text)
        }
        await give_verdicts(
            [repairs.get(claim, claim) for claim in claims],
            self._evidence.sources,
            self._judge,
            only=list(repairs.values()),
            results=self._results,
        )
        # Where there is a judge, a repair that it did not see must not clear a claim's mark.
        unjudged = () if self._judge.models.has("judge") else ("unchecked",)
        passing = ("quoted", "supported", *unjudged)
        return {claim: repair for claim, repair in repairs.items() if repair.verdict in passing}


def _bare(address: str) -> str:
    return re.sub(r"^(?:https?://)?(?:www\.)?|/?(?:#.*)?$", "", address) or address or "\0"


def _for_repair(claim: Claim, claims: Sequence[Claim], pool: Sequence[Passage]) -> JudgeInput:
    others = [passage for passage in pool if passage not in claim.passages]
    # Ranking finds nothing for a claim in another language than its sources.
    offered = (
        rank_passages(claim.text, others, limit=_OFFERED_PASSAGES) or others[:_OFFERED_PASSAGES]
    )
    notes = {"fault": claim.reason, "cells": " | ".join(claim.cells)}
    at = claims.index(claim)
    near = claims[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1]
    beside = (each.text for each in near if each.verdict != "unsupported")
    context = " ".join([claim.context, *beside]).strip()
    return JudgeInput(claim, [*claim.passages, *offered], context, notes)


def _in_shape_of(claim: Claim, repair: Draft) -> Draft | None:
    """A row stays a row of as many cells, and its text is rebuilt so that the two cannot differ."""
    if not claim.cells:
        return repair.model_copy(update={"cells": []}) if repair.text.strip() else None
    if len(repair.cells) != len(claim.cells):
        return None
    pieces, rest = [], claim.text
    for old, new in zip(claim.cells, repair.cells, strict=True):
        if found := re.match(rf"([^;]*?: ?){re.escape(old)}(?:; |$)", rest):
            pieces.append(f"{found[1].rstrip()} {new}")
            rest = rest[found.end() :]
        elif new:
            pieces.append(new)
    return repair.model_copy(update={"text": "; ".join(pieces), "context": claim.context})
