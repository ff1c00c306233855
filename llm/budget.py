"""What a run has spent and may still spend. Spending is reserved first and recorded at once."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from typing import Self
from uuid import uuid4

from pydantic import BaseModel

from llm.charges import Amount, Charge
from models.errors import CapReachedError, SettingsError
from models.events import Emit, UsageChanged
from models.report import StopReason
from models.settings import Settings
from models.usage import Role, Spend, Usage
from store.journal import Journal

# How much of a cap research may spend, until a forecast says how much writing needs.
_RESEARCH_SHARE = 0.6
_LATER_SHARES: dict[Role | None, float] = {"writer": 0.9, "judge": 1}
# A reservation is mostly given back, so it may reach into what is held for later roles.
_LENT_TO_RESEARCH = 0.5
# When each role must have finished. The report is put together after the last call.
_TIME_SHARES: dict[Role | None, float] = {"writer": 0.92, "judge": 0.97}
_PLANNER_SHARE = 0.55  # of the time for research, as a plan is no use with no time to search


class _HeldBack(BaseModel):
    amount: Amount


class Budget:
    """The caps of one run. A role of None is a search."""

    def __init__(self, settings: Settings, journal: Journal, emit: Emit) -> None:
        self._settings, self._journal, self._emit = settings, journal, emit
        self._started = time.monotonic()
        self._spent = Amount()
        self._held: dict[str, Amount] = {}
        self._released = asyncio.Event()
        self._by_role: dict[Role, Spend] = {}
        self._search_usd = 0.0
        self._has_searched = False
        self._research_stop: StopReason = ""
        self._for_writing: Amount | None = None
        self._counted: list[Charge] = []

    @classmethod
    async def open(cls, settings: Settings, journal: Journal, emit: Emit) -> Self:
        """A budget that goes on from what the journal says was spent."""
        budget = cls(settings, journal, emit)
        charges = (await journal.all("spend", Charge)).values()
        for charge in charges:
            budget._count(charge)
        budget._started -= max((charge.seconds for charge in charges), default=0)
        if held_back := await journal.get("choice", "held back", _HeldBack):
            budget._for_writing = held_back.amount
        if charges:
            emit(UsageChanged(usage=budget.usage))
        return budget

    @property
    def usage(self) -> Usage:
        total = _add(*self._by_role.values())
        known = total.cost_usd is not None and (total.model_calls or self._search_usd)
        total.cost_usd = (total.cost_usd or 0) + self._search_usd if known else None
        return Usage(
            **total.model_dump(),
            by_role=dict(sorted(self._by_role.items())),
            search_cost_usd=self._search_usd,
            seconds=round(self._seconds, 2),
        )

    @property
    def has_spending_cap(self) -> bool:
        return bool(self._settings.max_tokens or self._settings.max_cost)

    @property
    def trusts_bound(self) -> bool:
        """Whether the server has counted prompts, and always within the tighter bound."""
        return bool(self._counted) and all(each.within_bound for each in self._counted)

    def calls_of(self, roles: Collection[Role]) -> list[Charge]:
        """Their calls so far for which the server gave its counts."""
        return [each for each in self._counted if each.role in roles]

    async def hold_back(self, for_writing: Amount) -> None:
        """Let research spend all but this."""
        self._for_writing = for_writing
        await self._journal.put("choice", "held back", _HeldBack(amount=for_writing))

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        """For work that --max-time does not count."""
        paused = time.monotonic()
        try:
            yield
        finally:
            self._started += time.monotonic() - paused

    def research_cap_reached(self) -> StopReason:
        left = self.left(None)
        if self._research_stop:
            return self._research_stop
        if self.research_seconds_left() == 0:
            return "max_time"
        return "max_tokens" if left.tokens <= 0 else "max_cost" if left.usd <= 0 else ""

    def research_seconds_left(self) -> float | None:
        return self.seconds_for(None)

    def seconds_left(self) -> float | None:
        return self.seconds_for("judge")

    def seconds_for(self, role: Role | None) -> float | None:
        if self._settings.max_time is None:
            return None
        share = _TIME_SHARES.get(role, _RESEARCH_SHARE)
        left = max(0, self._settings.max_time * share - self._seconds)
        return left * _PLANNER_SHARE if role == "planner" else left

    def left(self, role: Role | None) -> Amount:
        """What `role` may still spend, if the requests under way turn out to be free."""
        later = self._for_later_roles(role)
        return Amount(
            (self._settings.max_tokens or math.inf) - later.tokens - self._spent.tokens,
            (self._settings.max_cost or math.inf) - later.usd - self._spent.usd,
        )

    async def record_time(self) -> None:
        """Note the time used so far, which is otherwise noted only when something is spent."""
        await self._record("time", Charge())

    def check_search_price(self, usd: float) -> None:
        """Refuse a cap that planning could leave too small for one search."""
        least = round(usd / (1 - _RESEARCH_SHARE), 4)
        if self._settings.max_cost and self._settings.max_cost < least:
            raise SettingsError(
                f"--max-cost is too small for any report, as one search costs ${usd:g}. "
                f"Give at least {least:g}, or choose a free --search."
            )

    def paid_search(self, most_usd: float) -> AbstractAsyncContextManager[Charge]:
        """Reserve a search's price. Set `usd` on the charge once the real cost is known."""
        return self.reserve(None, lambda left: Amount(usd=most_usd))

    @asynccontextmanager
    async def reserve(
        self, role: Role | None, most: Callable[[Amount], Amount]
    ) -> AsyncIterator[Charge]:
        """Hold the `most` that a request can cost, given what is left, until it has ended."""
        key = uuid4().hex
        try:
            held = self._held[key] = await self._wait_for_room(role, most)
        except CapReachedError as error:
            if role != "planner" and role not in _LATER_SHARES:  # its stand-in's plan is searched
                self._research_stop = error.reason
            raise
        charge = Charge(role=role, most_tokens=held.tokens, most_usd=held.usd)
        began = time.monotonic()
        try:
            if self.has_spending_cap:
                await self._record(key, charge)  # so that it still counts after a kill
            yield charge
        finally:
            charge.took = time.monotonic() - began
            del self._held[key]
            self._count(charge)
            self._released.set()
            await self._record(key, charge)
        self._emit(UsageChanged(usage=self.usage))

    async def _wait_for_room(self, role: Role | None, most: Callable[[Amount], Amount]) -> Amount:
        while True:
            if self.seconds_for(role) == 0:
                raise CapReachedError("max_time")
            # Nothing is held back from the first search, as without it there is nothing to write.
            is_first_search = role is None and not (self._has_searched or self._held)
            left = self.left("judge") if is_first_search else self._room_to_reserve(role)
            need = most(left)
            if need.tokens > max(left.tokens, 0):
                raise CapReachedError("max_tokens")
            if need.usd > max(left.usd, 0):
                raise CapReachedError("max_cost")
            tokens, usd = map(sum, zip(need, *self._held.values(), strict=True))
            if not self._held or (tokens <= left.tokens and usd <= left.usd):
                return need
            self._released.clear()
            await self._released.wait()

    def _for_later_roles(self, role: Role | None) -> Amount:
        if role not in _LATER_SHARES and self._for_writing is not None:
            return self._for_writing
        share = 1 - _LATER_SHARES.get(role, _RESEARCH_SHARE)
        usd = self._settings.max_cost or 0
        if usd and role in _LATER_SHARES:  # what searches cost makes no more to check
            usd -= self._search_usd
        return Amount((self._settings.max_tokens or 0) * share, usd * share)

    def _room_to_reserve(self, role: Role | None) -> Amount:
        left, later = self.left(role), self._for_later_roles(role)
        if role is None or min(left) <= 0:  # a search costs all that it reserves
            return left
        if role in _LATER_SHARES:  # at most doubled, or a last call could take all the judge's
            return Amount(*(own + min(own, lent) for own, lent in zip(left, later, strict=True)))
        lent = Amount(*(each * _LENT_TO_RESEARCH for each in later))
        return Amount(left.tokens + lent.tokens, left.usd + lent.usd)

    def _count(self, charge: Charge) -> None:
        tokens, usd = charge.against_caps
        self._spent = Amount(self._spent.tokens + tokens, self._spent.usd + usd)
        if charge.role is None:
            self._search_usd += charge.usd or 0
            self._has_searched |= usd > 0
        elif charge.answered:
            self._counted += [charge] * (not charge.estimated)
            call = Spend(
                model_calls=1,
                input_tokens=charge.input_tokens,
                cached_tokens=charge.cached_tokens,
                output_tokens=charge.output_tokens,
                cost_usd=charge.usd,
            )
            self._by_role[charge.role] = _add(self._by_role.get(charge.role, _add()), call)

    async def _record(self, key: str, charge: Charge) -> None:
        charge.seconds = self._seconds
        await self._journal.put("spend", key, charge)

    @property
    def _seconds(self) -> float:
        return time.monotonic() - self._started


def _add(*parts: Spend) -> Spend:
    costs = [part.cost_usd for part in parts if part.cost_usd is not None]
    return Spend(
        model_calls=sum(part.model_calls for part in parts),
        input_tokens=sum(part.input_tokens for part in parts),
        cached_tokens=sum(part.cached_tokens for part in parts),
        output_tokens=sum(part.output_tokens for part in parts),
        cost_usd=sum(costs) if len(costs) == len(parts) else None,
    )
