"""Asks one provider within its limits, tries again, and gives up on one that keeps failing."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from math import inf
from time import monotonic
from typing import Self, TypeVar

from environment.secrets import redact
from environment.variables import Variables
from models.errors import CapReachedError, RunError, SettingsError
from models.evidence import Problem
from sources.web.limits import Limiter
from sources.web.provider import (
    MisconfiguredError,
    NothingFoundError,
    OutOfCreditError,
    ProviderBusyError,
    ProviderDownError,
    SearchError,
    SearchProvider,
    rate_of,
)
from sources.web.shared import SharedWeb

logger = logging.getLogger(__name__)

BACK_OFF_SECONDS = (0.5, 1.5, 3.0)
LONGEST_WAIT = 30.0
REST_SECONDS = 60.0
FAILURES_BEFORE_REST = 3
TIMEOUTS_BEFORE_REST = 2
T = TypeVar("T")
NewCaller = Callable[[SearchProvider], "ProviderCaller"]


class _NoAnswerError(ProviderDownError):
    """One search timed out, which may be the query's fault."""


class ProviderCaller:
    """One run's calls to one provider. The limiter may be shared with other runs."""

    def __init__(self, name: str, limiter: Limiter, variables: Variables) -> None:
        self._name = name
        self._limiter = limiter
        self._variables = variables
        self._answers = 0
        self._failed: set[object] = set()  # what has failed since the last answer
        self._resting: tuple[float, SearchError] | None = None

    @classmethod
    def of(cls, provider: SearchProvider, shared: SharedWeb, variables: Variables) -> Self:
        limiter = shared.provider_limiter(provider.name, rate_of(provider))
        return cls(provider.name, limiter, variables)

    async def call(
        self, work: Callable[[], Awaitable[T]], seconds: float, query: str = ""
    ) -> T | Problem:
        """However often one `query` fails, that alone does not show the provider to be down."""
        # Retries keep their slot, so an outage is known before the queued searches start.
        async with self._limiter.slots:
            return await self._with_retries(work, seconds, query or object())

    async def _with_retries(
        self, work: Callable[[], Awaitable[T]], seconds: float, subject: object
    ) -> T | Problem:
        waits, answers = list(BACK_OFF_SECONDS), self._answers
        while True:
            try:
                result = await self._attempt(work, seconds)
            except SearchError as error:
                if not await self._wait_to_retry(error, waits):
                    self._note(error, subject, others_answered=self._answers > answers)
                    reason = " ".join(redact(str(error), self._variables).split())[:400]
                    return Problem(kind=error.kind, subject=self._name, reason=reason)
            else:
                self._note_answer()
                return result

    async def _attempt(self, work: Callable[[], Awaitable[T]], seconds: float) -> T:
        if not self._rest_cause():
            await self._limiter.turn()
        if cause := self._rest_cause():
            raise cause.with_traceback(None)
        try:
            async with asyncio.timeout(seconds):
                return await work()
        except TimeoutError:
            raise _NoAnswerError(f"no answer in {seconds:g} seconds") from None
        except (SearchError, RunError, CapReachedError, SettingsError):
            raise
        except Exception as error:  # a provider's own bug costs only its search
            raise SearchError(f"{type(error).__name__}: {error}") from error

    async def _wait_to_retry(self, error: SearchError, waits: list[float]) -> bool:
        if not isinstance(error, ProviderBusyError) or not waits or self._rest_cause():
            return False
        wait = waits.pop(0)
        if isinstance(error, ProviderDownError):
            waits.clear()  # one more try tells a single failure from an outage
        if error.retry_after is None:
            await asyncio.sleep(wait)
        elif error.retry_after <= LONGEST_WAIT:
            self._limiter.pause(error.retry_after)
        else:
            return False
        logger.info("Asking %s again: %s", self._name, redact(str(error), self._variables))
        return True

    def _note_answer(self) -> None:
        self._answers += 1
        self._failed.clear()

    def _note(self, error: SearchError, subject: object, *, others_answered: bool) -> None:
        if isinstance(error, NothingFoundError):
            self._note_answer()
        elif not self._rest_cause():
            if not others_answered:
                self._failed.add(subject)
            if rest := self._rest_after(error):
                self._resting = monotonic() + rest, error

    def _rest_after(self, error: SearchError) -> float:
        if isinstance(error, MisconfiguredError | OutOfCreditError):
            return inf
        if isinstance(error, ProviderBusyError) and (error.retry_after or 0) > LONGEST_WAIT:
            return error.retry_after or 0
        if isinstance(error, _NoAnswerError):
            is_out = len(self._failed) >= TIMEOUTS_BEFORE_REST
        else:
            is_out = (
                isinstance(error, ProviderDownError) or len(self._failed) >= FAILURES_BEFORE_REST
            )
        return REST_SECONDS if is_out else 0

    def _rest_cause(self) -> SearchError | None:
        return self._resting[1] if self._resting and self._resting[0] > monotonic() else None
