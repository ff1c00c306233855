"""A cap on a whole batch. A row's own cap is set aside before the row starts."""

from dataclasses import dataclass, field
from typing import Literal

from models.settings import Settings
from models.usage import Usage

# A run reserves several times what a call will cost, and holds much of its cap back for writing.
_HEADROOM = 10


@dataclass
class BatchBudget:
    """Amounts are by run id, in the unit of the row's `cap`."""

    cap: Literal["max_cost", "max_tokens"]
    total: float
    row_cap: float | None
    _spent: dict[str, float] = field(default_factory=dict)
    _held: dict[str, float] = field(default_factory=dict)

    @property
    def option(self) -> str:
        return f"--max-total-{self.cap.removeprefix('max_')}"

    @property
    def row_option(self) -> str:
        return self.option.replace("-total", "")

    @property
    def runs_low(self) -> bool:
        """Whether a row with no cap of its own gets less than it may need."""
        return not self.row_cap and self._left("") < _HEADROOM * self._costliest

    def allowance(self, run_id: str = "") -> float:
        """The cap that a new run, or this one, can be given now. Zero if there is no room.

        With no cap for rows, the first runs alone on all there is, and shows what they cost.
        """
        left, costliest = self._left(run_id), self._costliest
        wanted = self.row_cap or min(left, _HEADROOM * costliest or left)
        if not self.row_cap and left <= costliest:
            return 0
        held = sum(max(cap - self._spent.get(each, 0), 0) for each, cap in self._held.items())
        return wanted if wanted <= left - held + 1e-9 else 0

    def hold(self, run_id: str, settings: Settings) -> None:
        self._held[run_id] = getattr(settings, self.cap) or self.total

    def settle(self, run_id: str, usage: Usage) -> None:
        self._held.pop(run_id, None)
        usd = usage.cost_usd or usage.search_cost_usd
        tokens = usage.input_tokens + usage.output_tokens
        self._spent[run_id] = usd if self.cap == "max_cost" else tokens

    @property
    def _costliest(self) -> float:
        return max(self._spent.values(), default=0)

    def _left(self, run_id: str) -> float:
        """A run's cap covers what it has spent already."""
        return self.total - sum(self._spent.values()) + self._spent.get(run_id, 0)
