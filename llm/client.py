"""The one way that a run asks its models for anything."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Coroutine
from copy import copy
from dataclasses import replace

from pydantic import BaseModel

from environment.secrets import redact
from llm.call_context import CallContext
from llm.dialects import RequestOptions
from llm.endpoint import Endpoint
from llm.exchange import ModelReply
from llm.fitting import BYTES_PER_TOKEN
from llm.forecast import Forecast
from llm.parsing import CutOffError, T, is_looping, parse, salvage
from llm.request import Request
from llm.schemas import CompactSchema
from models.errors import CapReachedError, ModelCallError
from models.events import Notice
from models.evidence import content_id
from models.prompt import Prompt
from models.report import Account, StopReason
from models.usage import FailedCall, Role
from utils import load_prompt

_ASKINGS = 4
_USUAL_REPLY_TOKENS = 2000
_USUAL_SCHEMA_BYTES = 1200


class _Warning(BaseModel):
    """Recorded, since a resume does not replay the calls of finished steps."""

    warning: str
    cap: StopReason = ""


class Models:
    """The models of one run, by role."""

    def __init__(self, endpoints: dict[Role, Endpoint], run: CallContext) -> None:
        self._endpoints, self._run = endpoints, run
        self._under_way: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._noticed: set[str] = set()
        self._started: list[asyncio.Task[None]] = []
        self.is_capped = run.settings.has_cap
        self.name = ", ".join(dict.fromkeys(endpoint.name for endpoint in endpoints.values()))
        self._cap_met: StopReason = ""
        self.standing_instructions = ""  # the user's, added to every prompt
        self.failed_calls: list[FailedCall] = []  # until the graph takes them into its state

    def has(self, role: Role) -> bool:
        return role in self._endpoints

    def options(self, role: Role) -> RequestOptions:
        """How the role's model is asked, after what it has refused so far."""
        return self._endpoints[role].options

    def room(self, role: Role) -> int:
        """Characters of prompt that fit the window beside a usual schema and reply."""
        endpoint = self._endpoints[role]
        reply = min(_USUAL_REPLY_TOKENS + endpoint.thinking_tokens, endpoint.window * 3 // 10)
        return (endpoint.window - reply) * BYTES_PER_TOKEN - _USUAL_SCHEMA_BYTES

    async def add_warnings(self, account: Account) -> None:
        """Adds what was left out or cut off, and the cap that cut the run short, if one did."""
        admissions = (await self._run.journal.all("admission", _Warning)).values()
        account.errors += sorted(each.warning for each in admissions)
        caps = [self._cap_met, *sorted(each.cap for each in admissions)]
        account.stop_reason = next(filter(None, caps), account.stop_reason)

    async def sized(self, key: str, whole: T, within_caps: Callable[[Forecast], T]) -> T:
        """`whole` if there is no cap. Recorded, or a resume with less left would go another way."""
        if not self.is_capped:
            return whole

        async def decide() -> T:
            return within_caps(Forecast(self._endpoints, self._run.budget))

        return await self._run.journal.once("choice", key, type(whole), decide)

    async def ask(
        self,
        role: Role,
        prompt: Prompt,
        schema: type[T],
        *,
        reply_tokens: int = _USUAL_REPLY_TOKENS,
        temperature: float | None = None,
        check: Callable[[T], None] | None = None,
        on_part: Callable[[T], None] | None = None,
        whole: bool = False,
    ) -> T:
        """The model's answer. `check` raises ValueError for one that is valid but useless.

        `on_part` gets the answer so far while it streams, to start work that it may yet undo.
        With `whole`, a cap trims no material: the caller has a smaller prompt to try instead.
        Raises ModelCallError, ModelUnavailableError or CapReachedError.
        """
        if self._run.settings.temperature is not None:
            temperature = self._run.settings.temperature
        own_prompt = prompt.instructions
        if self.standing_instructions:
            added = f"{load_prompt('standing_instructions')}\n{self.standing_instructions}"
            prompt = prompt.model_copy(update={"instructions": f"{prompt.instructions}\n\n{added}"})
        endpoint, shape = self._endpoints[role], CompactSchema.of(schema)
        parts = [prompt.instructions, *prompt.shared, *prompt.material, prompt.request]
        key = content_id(role, shape.name, shape.text, *parts)
        first = Request(self._run, endpoint, role, key, prompt, shape, reply_tokens, temperature)
        first.whole, first.own_prompt = whole, own_prompt
        first.on_text = on_part and _in_parts(schema, on_part)
        try:
            return await self._usable_reply(first, schema, check)
        except ModelCallError as error:
            self.failed_calls.append(FailedCall(role=role, key=key, may_pass=error.may_pass))
            raise

    async def _usable_reply(
        self, first: Request, schema: type[T], check: Callable[[T], None] | None
    ) -> T:
        endpoint, role = first.endpoint, first.role
        request, partial, cuts = first, None, 0
        for asking in range(1, _ASKINGS + 1):
            thinking_tokens = endpoint.thinking_tokens
            try:
                said = await self._reply(request)
            except (CapReachedError, ModelCallError) as error:
                if isinstance(error, CapReachedError) and not first.whole:
                    self._cap_met = error.reason
                if partial is None:
                    raise
                break
            try:
                return parse(said.text, schema, check)
            except ValueError as error:
                fault = "it was too long, and was cut off" if said.out_of_room else str(error)
                if said.out_of_room or isinstance(error, CutOffError):
                    partial = salvage(said.text, schema, check) or partial
            cuts += said.out_of_room
            if cuts > 1 and partial is not None:
                break
            if said.out_of_room and is_looping(said.text):  # more room would only be filled too
                fault = "it went round in circles, and was cut off"
                break
            if said.out_of_room and "{" not in said.text:  # it was still thinking
                endpoint.allow_more_thinking_than(thinking_tokens)
            request = _again(first, asking, fault, cuts)
        if partial is None:
            message = f"The model {endpoint.name} gave no usable reply: {fault.rstrip('.')}."
            raise ModelCallError(redact(message, self._run.variables))
        await self._admit(f"A reply of the {role} was cut off, and only its whole parts were kept.")
        return partial

    def start(self, calls: Callable[["Models"], Coroutine[None, None, None]]) -> None:
        """Calls that nobody waits for. Whoever asks the same later gets their replies.

        Their failures are not the run's, since a call that is needed is then made again.
        """
        unrecorded = copy(self)
        unrecorded.failed_calls = []
        self._started.append(asyncio.create_task(calls(unrecorded)))

    async def aclose(self) -> None:
        for task in self._started:
            task.cancel()
        await asyncio.gather(*self._started, return_exceptions=True)
        for endpoint in dict.fromkeys(self._endpoints.values()):
            await endpoint.aclose()

    async def _reply(self, request: Request) -> ModelReply:
        """The recorded reply, malformed or not, or else a new one."""
        async with self._under_way[request.key]:
            said = await self._run.journal.get("model", request.key, ModelReply)
            said = said or await self._send(request)
        if said.cap:
            work = {"writer": "writing", "judge": "checking"}.get(request.role, "research")
            cap = said.cap.replace("_", "-")
            warning = f"The {work} was cut short by --{cap}: some evidence was left out."
            await self._admit(warning, said.cap)
        elif said.window and request.role in ("worker", "writer"):
            await self._admit("Some passages were left out to fit the model's window.")
        elif said.window:
            self._notice(f"Some material was left out to fit a window of {said.window:,} tokens.")
        return said

    async def _send(self, request: Request) -> ModelReply:
        if request.endpoint.provider != "openrouter":  # which states its costs
            request.endpoint.prices.start_loading()
        try:
            async with asyncio.timeout(self._run.budget.seconds_for(request.role)) as timer:
                return await request.send()
        except TimeoutError:
            if not timer.expired():
                raise
            raise CapReachedError("max_time") from None

    async def _admit(self, warning: str, cap: StopReason = "") -> None:
        await self._run.journal.put("admission", warning, _Warning(warning=warning, cap=cap))
        self._notice(warning)

    def _notice(self, message: str) -> None:
        if message not in self._noticed:
            self._noticed.add(message)
            self._run.emit(Notice(message=message))


def _in_parts(schema: type[T], on_part: Callable[[T], None]) -> Callable[[str], None]:
    def on_text(text: str) -> None:
        if part := salvage(text, schema):
            on_part(part)

    return on_text


def _again(first: Request, asking: int, fault: str, cuts: int) -> Request:
    """The same request with what was wrong, the schema in sight, and more room after a cut."""
    note = f"Your last reply could not be used: {fault[:500].rstrip('.')}. Reply again, as JSON."
    return replace(
        first,
        key=f"{first.key}-{asking}",
        prompt=first.prompt.model_copy(update={"request": f"{first.prompt.request}\n\n{note}"}),
        reply_tokens=first.reply_tokens * 2**cuts,
        shows_schema=True,
        on_text=None,
    )
