"""A model judges whether passages support claims, and repairs the claims that fail."""

import asyncio
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TypeVar

from pydantic import BaseModel

from evidence.claims import Claim
from evidence.judge_batches import JudgeBatch, JudgeInput, batches
from evidence.judge_replies import Judgement, Judgements, Repairs
from llm.client import Models
from models.errors import CapReachedError, ModelCallError
from models.evidence import Source
from models.prompt import Prompt
from models.report import Draft
from models.usage import Role
from utils import load_prompt

ReplyModel = TypeVar("ReplyModel", bound=BaseModel)

_CLAIMS_PER_CALL = 25
_CLAIMS_PER_EARLY_CALL = 15
FEWEST_FOR_AN_EARLY_CALL = 20  # cited claims; fewer are not worth a second call
_MOST_MATERIAL = 60_000  # characters; a judge makes more mistakes long before its window is full
_ROOM_FOR_REQUEST = 600
_CLAIMS_TO_FIT = 4  # in one call, when each has all the further passages it may have


@dataclass
class ClaimJudge:
    """Puts claims before a model, many to a call. A claim with no answer is left out."""

    models: Models
    sources: Mapping[str, Source]
    today: date
    may_start_early: bool = False
    failures: list[str] = field(default_factory=list)

    def add_further_passages(self, claims: Iterable[Claim]) -> None:
        """As many as leave room for other claims, so none for a model with a small window."""
        if not self.models.has("judge"):
            return
        room = self._room("judge", load_prompt("judge")) // _CLAIMS_TO_FIT
        for claim in claims:
            for passage in claim.find_further(claim.passages):
                if sum(len(each.text) for each in [*claim.passages, passage]) <= room:
                    claim.passages = [*claim.passages, passage]

    async def judge(self, judge_inputs: Sequence[JudgeInput]) -> dict[Claim, Judgement]:
        early = self._early_groups(judge_inputs)
        taken = {each.claim for group in early for each in group}
        rest = [each for each in judge_inputs if each.claim not in taken]
        return await self._judge([*early, *_even_groups(rest)])

    async def judge_early(self, first_inputs: Sequence[JudgeInput]) -> None:
        """Makes those calls of `judge` that no later input can change."""
        await self._judge(self._early_groups(first_inputs))

    def _early_groups(self, judge_inputs: Sequence[JudgeInput]) -> list[Sequence[JudgeInput]]:
        cited = [each for each in judge_inputs if each.passages and self.may_start_early]
        starts = range(0, len(cited) - FEWEST_FOR_AN_EARLY_CALL + 1, _CLAIMS_PER_EARLY_CALL)
        return [cited[start : start + _CLAIMS_PER_EARLY_CALL] for start in starts]

    async def _judge(self, groups: Sequence[Sequence[JudgeInput]]) -> dict[Claim, Judgement]:
        def answers_some(batch: JudgeBatch, reply: Judgements) -> None:
            if not any(each.claim in batch.claims for each in reply.judgements):
                raise ValueError("Give one judgement for each claim, under the claim's id.")

        replies = await self._ask("judge", "judge", groups, Judgements, 80, answers_some)
        return {
            batch.claims[each.claim]: each
            for batch, reply in replies
            for each in reply.judgements
            if each.claim in batch.claims
        }

    async def repair(self, judge_inputs: Sequence[JudgeInput]) -> dict[Claim, Draft]:
        groups = _even_groups(judge_inputs)
        replies = await self._ask("writer", "repair", groups, Repairs, 160, lambda *_: None)
        return {
            batch.claims[each.claim]: Draft(
                text=each.text,
                cells=each.cells,
                calculation=each.calculation or None,
                calculations=each.calculations,
                passage_ids=[batch.passages[label].id for label in each.passages],
            )
            for batch, reply in replies
            for each in reply.repairs
            if each.claim in batch.claims and each.passages
            if all(label in batch.passages for label in each.passages)
        }

    def _room(self, role: Role, instructions: str) -> int:
        return min(self.models.room(role) - len(instructions) - _ROOM_FOR_REQUEST, _MOST_MATERIAL)

    async def _ask(
        self,
        role: Role,
        task: str,
        groups: Sequence[Sequence[JudgeInput]],
        schema: type[ReplyModel],
        tokens_per_claim: int,
        check: Callable[[JudgeBatch, ReplyModel], None],
    ) -> list[tuple[JudgeBatch, ReplyModel]]:
        if not groups or not self.models.has(role):
            return []
        instructions = load_prompt(task)
        room = self._room(role, instructions)

        async def ask(batch: JudgeBatch) -> list[tuple[JudgeBatch, ReplyModel]] | None:
            """None if the caps have no room for so many claims."""
            request = f"Today is {self.today}. {task.title()} claims 1 to {len(batch.claims)}."
            try:
                reply = await self.models.ask(
                    role,
                    Prompt(instructions=instructions, material=batch.material, request=request),
                    schema,
                    reply_tokens=200 + tokens_per_claim * len(batch.claims),
                    check=lambda reply: check(batch, reply),
                    whole=len(batch.claims) > 1,
                )
            except (ModelCallError, CapReachedError) as error:
                if isinstance(error, CapReachedError) and len(batch.claims) > 1:
                    return None
                undone = "judged" if role == "judge" else "repaired"
                self.failures.append(f"Some claims could not be {undone}. {error}")
                return []
            return [(batch, reply)]

        most = max(map(len, groups))
        at_once = [
            e for group in groups for e in batches(group, self.sources, room=room, most=most)
        ]
        calls = [asyncio.ensure_future(ask(batch)) for batch in at_once]
        try:
            outcomes = await asyncio.gather(*calls)
        finally:
            for call in calls:
                call.cancel()
        answers = [answer for outcome in outcomes for answer in outcome or []]

        # Near a cap, smaller calls go in turn: each gives back most of what it reserved.
        refused = (each for each, got in zip(at_once, outcomes, strict=True) if got is None)
        unasked = {claim for batch in refused for claim in batch.claims.values()}
        waiting = [each for group in groups for each in group if each.claim in unasked]
        while waiting:
            batch = next(batches(waiting, self.sources, room=room, most=most))
            if (outcome := await ask(batch)) is None:
                most = len(batch.claims) * 4 // 5
            else:
                answers, waiting = answers + outcome, waiting[len(batch.claims) :]
        return answers


def _even_groups(inputs: Sequence[JudgeInput]) -> list[Sequence[JudgeInput]]:
    """The calls run at once, so even shares finish soonest."""
    size = math.ceil(len(inputs) / math.ceil(len(inputs) / _CLAIMS_PER_CALL)) if inputs else 1
    return [inputs[start : start + size] for start in range(0, len(inputs), size)]
