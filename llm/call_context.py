"""Where a run's budget is set up, for its model calls and its searches alike."""

from dataclasses import dataclass
from typing import Self

from environment.variables import Variables
from llm.budget import Budget
from models.events import Emit, ignore_event
from models.settings import Settings
from store.journal import Journal


@dataclass(frozen=True)
class CallContext:
    """What the requests of one run share."""

    settings: Settings
    variables: Variables
    journal: Journal
    budget: Budget
    emit: Emit

    @classmethod
    async def open(
        cls,
        settings: Settings,
        variables: Variables,
        journal: Journal | None = None,
        emit: Emit = ignore_event,
    ) -> Self:
        """With no journal, nothing is stored and nothing has been spent."""
        journal = journal or Journal()
        return cls(settings, variables, journal, await Budget.open(settings, journal, emit), emit)
