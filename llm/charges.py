"""What one request reserved and what it took, as the journal keeps it."""

from typing import NamedTuple

from pydantic import BaseModel

from models.usage import Role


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
    within_bound: bool = False  # its input was within `bound_by_pairs`
    thought: int = 0  # about how many of its output tokens were not the reply
    took: float = 0  # seconds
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
