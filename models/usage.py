"""What a run has spent."""

from typing import Literal

from pydantic import BaseModel

Role = Literal["planner", "worker", "evaluator", "writer", "judge"]


class FailedCall(BaseModel):
    """A model call that the run went on without."""

    role: Role
    key: str  # the journal's keys for its replies begin with this
    may_pass: bool  # whether the fault may be temporary


class Spend(BaseModel):
    """Calls, tokens and money. A cost of None is unknown, not zero."""

    model_calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0  # of the input, those that the provider's cache served
    output_tokens: int = 0
    cost_usd: float | None = None


class Usage(Spend):
    """The whole run's spend, searches included, and each role's part of it."""

    by_role: dict[Role, Spend] = {}
    search_cost_usd: float = 0
    seconds: float = 0
