"""Gets one finished reply out of a model: within the budget, and in spite of passing faults."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NoReturn

from langchain_core.messages import BaseMessage

from environment.secrets import redact
from llm.call_context import CallContext
from llm.charges import Amount, Charge
from llm.dialects import RequestOptions, configure
from llm.endpoint import Endpoint
from llm.exchange import ModelReply, exchange
from llm.failures import Failure, Kind, advice, diagnose
from llm.fitting import BYTES_PER_TOKEN, SEPARATOR, Fit, Limit, Measure, fit, size
from llm.messages import as_messages
from llm.prices import Rates
from llm.schemas import CompactSchema
from llm.token_bounds import bound_by_bytes, bound_by_pairs, bound_of_own_prompt
from models.errors import CapReachedError, ModelCallError, ModelUnavailableError, RunError
from models.events import Notice
from models.model_spec import KEY_VARIABLES
from models.prompt import Prompt
from models.usage import Role

FIRST_WAIT = 0.5  # seconds, doubled for each further try
FRAMING_TOKENS = 100  # what a server wraps around the messages
_TOOL_FRAMING_TOKENS = 600
_LONGEST_WAIT = 120
_NOTICEABLE_WAIT = 5
_LONGEST_CAUSE = 700
_SMALL_WINDOW = 8192  # below it, every token counts
_TRIES: dict[Kind, int] = {
    "busy": 8,
    "broken": 5,
    "silent": 3,
    "unreachable": 3,
    "too_long": 10,
    "refused": 8,
}
_NOTHING = Fit(material=[], reply_tokens=0, trimmed=False, cap="")
_PROBE = Prompt(instructions="This is a test of the connection.", request="Reply with OK.")


@dataclass
class Request:
    """Its reply goes into the journal under `key`, as soon as it has come."""

    run: CallContext
    endpoint: Endpoint
    role: Role
    key: str
    prompt: Prompt
    shape: CompactSchema | None
    reply_tokens: int
    temperature: float | None
    on_text: Callable[[str], None] | None = None
    shows_schema: bool = False
    own_prompt: str = ""  # the start of the instructions, before any that the user added
    whole: bool = False  # it is refused, not trimmed, if the caps have no room for it
    fitted: Fit = _NOTHING  # for the latest try
    window: int = 0

    async def send(self) -> ModelReply:
        async with self.endpoint.slots:  # held while waiting, which eases the load on a busy server
            said = await self._persist()
        if said:
            return said
        assert self.endpoint.fallback
        return await replace(self, endpoint=self.endpoint.fallback.endpoint).send()

    async def _persist(self) -> ModelReply | None:
        """None if it is the turn of the model's fallback."""
        endpoint = self.endpoint
        await endpoint.check_window()
        usual = options = endpoint.options
        answers, self.window = endpoint.answers, endpoint.window
        answers_when_busy = answers
        failures: Counter[Kind] = Counter()
        while True:
            await endpoint.end_of_pause()
            outcome = await self._try(options)
            if isinstance(outcome, ModelReply):
                # Only now is it sure that the refusals were about these, and not the prompt.
                endpoint.options = endpoint.options if options == usual else options
                endpoint.window = min(endpoint.window, self.window)
                return outcome
            if not failures:
                answers = endpoint.answers
            if outcome.kind == "busy" and outcome.retry_after and not endpoint.fallback:
                if endpoint.answers > answers_when_busy:  # others got through: a queue, no outage
                    failures["busy"] = 0
                answers_when_busy = endpoint.answers
            failures[outcome.kind] += 1
            tries = failures[outcome.kind]
            wait = _wait(outcome, tries)
            goes_on = tries < _TRIES.get(outcome.kind, 1) and wait <= _LONGEST_WAIT
            fallback = endpoint.fallback_after(outcome.error)
            plainer = options.after_refusal(outcome.details, self.fitted.reply_tokens)
            if goes_on and outcome.kind == "too_long":
                self.window = self._smaller_window(outcome.window, options)
            elif goes_on and outcome.kind == "refused" and plainer:
                options = plainer
            elif fallback and (not goes_on or tries >= fallback.after_attempts):
                return None
            elif goes_on and outcome.kind != "refused":
                await self._wait_out(outcome, wait)
            else:
                await self._give_up(outcome, others_answered=endpoint.answers > answers)

    async def _wait_out(self, failure: Failure, seconds: float) -> None:
        """A rate limit that states its wait holds for every request, so all keep to it."""
        endpoint, now = self.endpoint, time.monotonic()
        if failure.kind == "busy" and failure.retry_after:
            if seconds >= _NOTICEABLE_WAIT and endpoint.paused_until <= now:
                message = f"Waiting {seconds:.0f} s for the rate limit of {endpoint.name}."
                self.run.emit(Notice(message=message))
            endpoint.paused_until = max(endpoint.paused_until, now + seconds)
        await asyncio.sleep(seconds)

    async def _try(self, options: RequestOptions) -> ModelReply | Failure:
        endpoint = self.endpoint
        async with self.run.budget.reserve(
            self.role, lambda left: self._most(options, left)
        ) as due:
            if endpoint.down:
                due.waive()
                raise ModelUnavailableError(endpoint.down)
            limit = self.fitted.reply_tokens
            try:
                model = configure(endpoint.model(self.temperature), options, limit, self.window)
                said = await exchange(
                    model,
                    self._messages(options),
                    options,
                    self.shape,
                    reply_tokens=limit,
                    silence=endpoint.silence,
                    on_text=self.on_text,
                )
            except RunError:
                raise
            except Exception as error:
                failure = diagnose(error)
                if failure.free:
                    due.waive()
                return failure
            endpoint.answers += 1
            said.cap = self.fitted.cap
            said.window = self.window if self.fitted.trimmed and not said.cap else 0
            await self._settle(due, said, options)
            return said

    async def _settle(self, charge: Charge, said: ModelReply, options: RequestOptions) -> None:
        charge.answered, charge.estimated = True, not said.input_tokens
        charge.input_tokens = said.input_tokens or self._sent_bytes(options) // 4
        charge.output_tokens = said.output_tokens or size(said.text) // 4
        charge.cached_tokens = min(said.cached_tokens, charge.input_tokens)
        charge.thought = max(0, charge.output_tokens - size(said.text) // BYTES_PER_TOKEN)
        if self.run.budget.has_spending_cap:
            bound = self._fixed_by_pairs(options) + bound_by_pairs(*self.fitted.material)
            charge.within_bound = charge.input_tokens <= bound
        charge.usd = said.usd
        prices, counts = self.endpoint.prices, (charge.input_tokens, charge.output_tokens)
        try:
            if self.key:
                await self.run.journal.put("model", self.key, said)
            if said.usd is None:
                await asyncio.shield(prices.start_loading())
        finally:  # one call left unpriced by Ctrl-C would make the whole run's cost unknown
            if said.usd is None:
                read = charge.cached_tokens
                new = min(said.newly_cached_tokens, charge.input_tokens - read)
                charge.usd = prices.listed(*counts, cache_read_tokens=read, cache_write_tokens=new)
            elif self.run.settings.max_cost:
                prices.note_billed(said.usd, *counts)

    def _most(self, options: RequestOptions, left: Amount) -> Amount:
        """Fit the request to the window and to what is left, and give the most that it can cost."""
        endpoint, budget = self.endpoint, self.run.budget
        wanted = min(self.reply_tokens + endpoint.thinking_tokens, options.most_reply_tokens)
        window = Limit(self.window, 1 / BYTES_PER_TOKEN, 1)
        self.fitted = fit(self._fixed(options), self.prompt.material, wanted, [window])
        rates = Rates()
        if self.run.settings.max_cost:
            rates = endpoint.prices.highest_rates(self._sent_bytes(options))
        caps = [
            Limit(left.tokens, 1, 1, "max_tokens"),
            Limit(left.usd, rates.input, rates.output, "max_cost"),
        ]
        measure, fixed = bound_by_bytes, self._fixed(options, bound_by_bytes)
        if budget.trusts_bound:
            measure, fixed = bound_by_pairs, self._fixed_by_pairs(options)
        capped = fit(fixed, self.fitted.material, self.fitted.reply_tokens, caps, measure)
        if capped.cap and self.whole:
            raise CapReachedError(capped.cap)
        self.fitted = capped._replace(trimmed=capped.trimmed or self.fitted.trimmed)
        sent, reply = fixed + measure(*capped.material), capped.reply_tokens
        return Amount(sent + reply, sent * rates.input + reply * rates.output)

    def _system(self, options: RequestOptions) -> str:
        if self.shape and (self.shows_schema or options.shows_schema):
            return self.prompt.instructions + SEPARATOR + self.shape.instruction
        return self.prompt.instructions

    def _messages(self, options: RequestOptions) -> list[BaseMessage]:
        own = [*self.fitted.material, self.prompt.request]
        return as_messages(self._system(options), self.prompt.shared, own, options)

    def _fixed(self, options: RequestOptions, measure: Measure = size) -> int:
        prompt = self.prompt
        fixed = measure(self._system(options), *prompt.shared, prompt.request) + FRAMING_TOKENS
        if not self.shape or options.mode == "prompt" or self.endpoint.provider == "ollama":
            return fixed
        return fixed + measure(self.shape.text) + _TOOL_FRAMING_TOKENS * (options.mode == "tool")

    def _fixed_by_pairs(self, options: RequestOptions) -> int:
        spared = bound_by_pairs(self.own_prompt) - bound_of_own_prompt(self.own_prompt)
        return self._fixed(options, bound_by_pairs) - spared

    def _sent_bytes(self, options: RequestOptions) -> int:
        return self._fixed(options) + size(*self.fitted.material)

    def _smaller_window(self, stated: int | None, options: RequestOptions) -> int:
        asked = self._sent_bytes(options) // BYTES_PER_TOKEN + self.fitted.reply_tokens
        if stated and stated < asked:
            return stated
        return asked // 2 if asked > _SMALL_WINDOW else asked * 3 // 4

    async def _give_up(self, failure: Failure, *, others_answered: bool = False) -> NoReturn:
        endpoint = self.endpoint
        cause = " ".join(redact(failure.message, self.run.variables).split())
        cause = cause[:_LONGEST_CAUSE].rstrip(".")
        where = f" at {endpoint.base_url}" if endpoint.base_url else ""
        message = f"The model {endpoint.name}{where} failed: {cause}."
        if failure.kind in ("too_long", "refused", "declined") or (
            self._may_be_alone(failure) and (others_answered or await self._probe())
        ):
            raise ModelCallError(message, may_pass=failure.kind in ("busy", "broken", "silent"))
        key_variable = KEY_VARIABLES.get(endpoint.provider, "the key")
        remedy = advice(failure.kind, endpoint.provider, endpoint.name, key_variable)
        endpoint.down = f"{message}\n{remedy}"
        raise ModelUnavailableError(endpoint.down)

    def _may_be_alone(self, failure: Failure) -> bool:
        """A run can spare one throttled task, but a plan or a report is worth resuming for."""
        if failure.kind == "busy":
            may_ask_again = (failure.retry_after or 0) <= _LONGEST_WAIT
            return self.role == "worker" and self.endpoint.answers > 0 and may_ask_again
        if failure.kind == "key":  # a 403 can also be about what one prompt holds
            return self.role == "worker" and self.endpoint.answers > 0
        return failure.kind in ("broken", "silent")

    async def _probe(self) -> bool:
        """Whether the model answers a tiny request: then the fault is this one's, not an outage."""
        probe = replace(self, key="", prompt=_PROBE, shape=None, reply_tokens=16, on_text=None)
        probe.own_prompt = _PROBE.instructions
        return isinstance(await probe._try(self.endpoint.options), ModelReply)


def _wait(failure: Failure, tries: int) -> float:
    if failure.retry_after is not None:
        return failure.retry_after
    return min(FIRST_WAIT * 2.0 ** (tries - 1), 30) * random.uniform(0.75, 1.25)
