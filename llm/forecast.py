"""What work that has not begun is likely to take of each cap."""

import math
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import NamedTuple

from llm.budget import Budget
from llm.charges import Charge
from llm.endpoint import Endpoint
from llm.fitting import REPLY_SHARE
from llm.prices import Rates
from models.report import StopReason
from models.usage import Role

# What is reserved for a token of English, and for one of our own prompts:
_RESERVED_PER_TOKEN, _RESERVED_PER_OWN_TOKEN = 2.85, 1.35
_OWN_TOKENS: dict[Role, int] = {"planner": 800, "worker": 430, "writer": 1000, "judge": 1150}
_USUAL_INPUT_TOKENS = 10_000  # prices rise only for far longer prompts
_LATENCY_TOKENS = 80  # the wait for a reply's first token is about as long as so many take
_SLOWDOWN = 1.15  # allowed for, since a reply that misses its deadline is lost
# Until a call has been measured:
_USUAL_SECONDS_PER_TOKEN = 0.01
_THINKING_USED = 0.25  # of the room for it
_CAPS: tuple[StopReason, ...] = ("max_tokens", "max_cost", "max_time")


class Cost(NamedTuple):
    tokens: float = 0
    usd: float = 0
    seconds: float = 0


class Step(NamedTuple):
    """Requests that run at once. The last needs `margin` too, since it reserves its most."""

    likely: Cost = Cost()
    margin: Cost = Cost()


class _Pace(NamedTuple):
    seconds_per_token: float
    thought: float  # tokens in a call
    billed_share: float = 1  # of the highest rates, which reservations are made at


def _pace(endpoint: Endpoint, calls: list[Charge], rates: Rates) -> _Pace:
    if not calls:
        return _Pace(_USUAL_SECONDS_PER_TOKEN, endpoint.thinking_tokens * _THINKING_USED)
    tokens = sum(each.output_tokens + _LATENCY_TOKENS for each in calls)
    thought = min(fmean(each.thought for each in calls), endpoint.thinking_tokens)
    priced = [each for each in calls if each.usd]
    highest = sum(e.input_tokens * rates.input + e.output_tokens * rates.output for e in priced)
    billed = sum(each.usd or 0 for each in priced) / highest if highest else 1
    return _Pace(sum(each.took for each in calls) / tokens, thought, min(billed, 1))


def total(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(sum, zip(*costs, strict=True)))


def needed(steps: Iterable[Step]) -> Cost:
    """What must be left for these steps to run in turn."""
    spent = most = Cost()
    for step in steps:
        spent = total([spent, step.likely])
        most = Cost(*map(max, most, total([spent, step.margin])))
    return most


class Forecast:
    """The prices, the pace and what is left of the caps, as they stand when it is made."""

    def __init__(self, endpoints: Mapping[Role, Endpoint], budget: Budget) -> None:
        self._endpoints = endpoints
        seconds, for_research = budget.seconds_left(), budget.research_seconds_left()
        self.research_seconds = math.inf if for_research is None else for_research
        self.left = Cost(*budget.left("judge"), math.inf if seconds is None else seconds)
        self._rates = {
            role: endpoint.prices.highest_rates(_USUAL_INPUT_TOKENS)
            for role, endpoint in endpoints.items()
            if math.isfinite(self.left.usd)
        }
        self._paces: dict[Role, _Pace] = {}
        for role, endpoint in endpoints.items():
            same_model = [other for other, each in endpoints.items() if each is endpoint]
            calls, rates = budget.calls_of(same_model), self._rates.get(role, Rates())
            # Another model's calls say something of the pace, but nothing of the price.
            measured = (calls, rates) if calls else (budget.calls_of(endpoints), Rates())
            self._paces[role] = _pace(endpoint, *measured)

    def calls(self, role: Role, count: int, sent: float, reply: float, reply_limit: float) -> Step:
        """`count` calls at once, with these tokens in each."""
        if not (count and role in self._endpoints):
            return Step()
        endpoint, rates = self._endpoints[role], self._rates.get(role, Rates())
        pace = self._paces[role]
        reply, reply_limit = reply + pace.thought, reply_limit + endpoint.thinking_tokens
        own = min(_OWN_TOKENS.get(role, 0), sent)
        reserved = own * _RESERVED_PER_OWN_TOKEN + (sent - own) * _RESERVED_PER_TOKEN
        usd = (sent * rates.input + reply * rates.output) * pace.billed_share

        def most(per_input: float, per_output: float) -> float:
            prompt = reserved * per_input
            kept_for_reply = max(prompt * REPLY_SHARE / (1 - REPLY_SHARE), 1.5 * reply * per_output)
            return prompt + min(reply_limit * per_output, kept_for_reply)

        turns = math.ceil(count / endpoint.most_at_once)
        return Step(
            Cost(
                count * (sent + reply),
                count * usd,
                turns * (reply + _LATENCY_TOKENS) * pace.seconds_per_token * _SLOWDOWN,
            ),
            Cost(most(1, 1) - sent - reply, most(*rates) - usd),
        )

    def cap_passed_by(self, cost: Cost) -> StopReason:
        passed = (cap for cap, due, left in zip(_CAPS, cost, self.left, strict=True) if due > left)
        return next(passed, "")
