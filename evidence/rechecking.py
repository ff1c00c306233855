"""Checks what is new in a report, among sentences that keep their verdicts and cost nothing."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from evidence.checker import Checker
from evidence.claims import Claim
from evidence.figure_checks import check_figures
from evidence.references import as_passage
from evidence.uncited import UNFOUNDED_HEADING
from llm.client import Models
from models.evidence import Evidence, Passage
from models.report import FLAGGED, Block, Draft, Sentence


class _OwnWords(Draft):
    """Not a writer's, so nothing is taken out of it."""


class Rechecker(Checker):
    """Whatever it checks may follow from `rest`, the part of the report that stays."""

    def __init__(
        self, models: Models | None, evidence: Evidence, *, question: str, today: date
    ) -> None:
        super().__init__(models, evidence, question=question, today=today)
        self.rest: Sequence[Block] = []

    async def check(
        self, drafts: Sequence[Draft | Sentence], pool: Sequence[Passage]
    ) -> list[Sentence]:
        own = {id(each) for each in drafts}
        rest = [each for _, _, each in _places(self.rest) if id(each) not in own]
        return (await self._check([*drafts, *rest], pool))[: len(drafts)]

    async def recheck(
        self,
        blocks: Sequence[Block],
        pending: Iterable[Sentence],
        pool: Sequence[Passage] | None = None,
    ) -> list[tuple[Sentence, Sentence]]:
        """Replaces each pending sentence of the blocks, and returns it with its replacement.

        Without a `pool` to repair from, each keeps its words.
        """
        chosen, places = {id(each) for each in pending}, _places(blocks)
        shape = _OwnWords if pool is None else Draft
        lines = [_draft(shape, block, it) if id(it) in chosen else it for block, _, it in places]
        replaced = []
        for (block, at, old), new in zip(places, await self._check(lines, pool or []), strict=True):
            if new is old:
                continue
            if block.kind == "heading" and new.text != old.text:  # as a failed heading is reworded
                new = Sentence(text=old.text, verdict="unsupported", reason=UNFOUNDED_HEADING)
            if new.text == old.text:
                new.id, new.acceptance = old.id, old.acceptance if new.verdict in FLAGGED else None
            columns = {citation.passage_id: citation.columns for citation in old.citations}
            for citation in new.citations:
                citation.columns = columns.get(citation.passage_id, [])
            block.sentences[at] = new
            replaced.append((old, new))
        return replaced

    async def _check(
        self, lines: Sequence[Draft | Sentence], pool: Sequence[Passage]
    ) -> list[Sentence]:
        settled = [each for each in lines if isinstance(each, Sentence)]
        if len(settled) == len(lines):
            return settled
        # A new sentence may use a result of these without repeating its arithmetic.
        computing = [
            self._uncleaned_claim(each, [as_passage(citation) for citation in each.citations])
            for each in settled
            if each.calculations and each.verdict != "unsupported"
        ]
        await asyncio.to_thread(check_figures, computing, self._evidence.sources, self._results)
        return await super().check(lines, pool)

    def _claim(self, draft: Draft, passages: Mapping[str, Passage]) -> Claim:
        if not isinstance(draft, _OwnWords):
            return super()._claim(draft, passages)
        claim = self._uncleaned_claim(draft, [passages[each] for each in draft.passage_ids])
        claim.heading_level, claim.is_outside = draft.heading_level, True
        return claim

    def _uncleaned_claim(self, line: Draft | Sentence, cited: list[Passage]) -> Claim:
        claim = Claim(line.text, cited, list(line.calculations), line.cells)
        claim.assumptions, claim.user_said = line.assumptions, self._question
        return claim

    async def _repair(
        self, claims: Sequence[Claim], pool: Sequence[Passage], passages: Mapping[str, Passage]
    ) -> dict[Claim, Claim]:
        return await super()._repair(claims, pool, passages) if pool else {}


def _places(blocks: Sequence[Block]) -> list[tuple[Block, int, Sentence]]:
    prose = (block for block in blocks if block.kind != "code")
    return [(block, at, each) for block in prose for at, each in enumerate(block.sentences)]


def _draft(shape: type[Draft], block: Block, sentence: Sentence) -> Draft:
    return shape(
        text=sentence.text,
        passage_ids=[*dict.fromkeys(citation.passage_id for citation in sentence.citations)],
        calculations=sentence.calculations or [*filter(None, [sentence.calculation])],
        assumptions=sentence.assumptions,
        cells=sentence.cells,
        heading_level=block.level if block.kind == "heading" else 0,
    )
