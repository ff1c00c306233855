"""What a run has spent and may still spend. Spending is reserved first and recorded at once."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import NamedTuple, Self
from uuid import uuid4

from pydantic import BaseModel

from models.errors import CapReachedError, SettingsError
from models.events import Emit, UsageChanged
from models.report import StopReason
from models.settings import Settings
from models.usage import Role, Spend, Usage
from store.journal import Journal

# How much of each cap may be gone when a role has finished. The rest is held for later roles.
_RESEARCH_SHARE = 0.6
_LATER_SHARES: dict[Role | None, float] = {"writer": 0.88, "judge": 1}
_TIME_FOR_CALLS = 0.97  # the report is put together after the last call


class Amount(NamedTuple):
    tokens: float = 0
    usd: float = 0


class Charge(BaseModel):
    """One model call, or with no role one search. What stays unknown counts at its most."""

    role: Role | None = None
    most_tokens: float = 0
    most_usd: float = 0
    answered: bool = False
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None
    estimated: bool = False  # the server gave no counts
    seconds: float = 0  # of the run, when this was recorded

    def waive(self) -> None:
        """The request was turned away, so it cost nothing."""
        self.most_tokens = self.most_usd = 0

    @property
    def against_caps(self) -> Amount:
        counted = self.answered and not self.estimated
        return Amount(
            self.input_tokens + self.output_tokens if counted else self.most_tokens,
            self.most_usd if self.usd is None or self.estimated else self.usd,
        )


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

    @classmethod
    async def open(cls, settings: Settings, journal: Journal, emit: Emit) -> Self:
        """A budget that goes on from what the journal says was spent."""
        budget = cls(settings, journal, emit)
        charges = (await journal.all("spend", Charge)).values()
        for charge in charges:
            budget._count(charge)
        budget._started -= max((charge.seconds for charge in charges), default=0)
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
        left = max(0, self._settings.max_time * _TIME_FOR_CALLS * _share(role) - self._seconds)
        return left / 2 if role == "planner" else left  # a plan is no use with no time to search

    def left(self, role: Role | None) -> Amount:
        """What `role` may still spend, if the requests under way turn out to be free."""
        return Amount(
            (self._settings.max_tokens or math.inf) * _share(role) - self._spent.tokens,
            (self._settings.max_cost or math.inf) * _share(role) - self._spent.usd,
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
        try:
            if self._settings.max_tokens or self._settings.max_cost:
                await self._record(key, charge)  # so that it still counts after a kill
            yield charge
        finally:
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
            left = self.left("judge" if is_first_search else role)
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

    def _count(self, charge: Charge) -> None:
        tokens, usd = charge.against_caps
        self._spent = Amount(self._spent.tokens + tokens, self._spent.usd + usd)
        if charge.role is None:
            self._search_usd += charge.usd or 0
            self._has_searched |= usd > 0
        elif charge.answered:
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


def _share(role: Role | None) -> float:
    return _LATER_SHARES.get(role, _RESEARCH_SHARE)


def _add(*parts: Spend) -> Spend:
    costs = [part.cost_usd for part in parts if part.cost_usd is not None]
    return Spend(
        model_calls=sum(part.model_calls for part in parts),
        input_tokens=sum(part.input_tokens for part in parts),
        cached_tokens=sum(part.cached_tokens for part in parts),
        output_tokens=sum(part.output_tokens for part in parts),
        cost_usd=sum(costs) if len(costs) == len(parts) else None,
    )
