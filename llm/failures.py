"""Sorts the errors of every provider's client by what can be done about them."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Literal

Kind = Literal[
    "key", "credit", "missing", "unreachable", "busy", "silent", "broken", "too_long", "refused",
    "declined",
]  # fmt: skip

_WORDINGS: dict[Kind, str] = {
    "credit": r"insufficient_quota|credit.balance|spend_limit_exceeded",
    "key": r"api.key.(not.valid|invalid)|invalid.api.key",
    "missing": r"not a valid model|invalid model|model_not_found|unknown model",
    "too_long": r"context.(length|size|window)|(prompt|input) is too long|request too large"
    r"|input token count|too many input tokens|reduce the length|max_new_tokens",
    "declined": r"content.(filter|policy|management)|moderation|flagged",
}
_STATUSES: dict[int, Kind] = {
    401: "key",
    402: "credit",
    403: "key",
    404: "missing",
    408: "broken",
    409: "broken",
    413: "too_long",
    429: "busy",
    501: "refused",
}
_FEATURE = re.compile(
    r"response_format|json_schema|tools param|tool.(use|choice)|requested parameters"
    r"|no generation chunks"
)
_WINDOW = re.compile(
    r"(?:n_ctx\W+|context (?:length|size|window)(?: is| of)?(?: only)? \(?|tokens > |allowed \()"
    r"(\d[\d,]{3,})"
)
_MAYBE_BILLED = (None, 408, 502, 504)  # the model may have been at work


class BrokenStreamError(Exception):
    """A reply stopped without saying that it was finished."""


@dataclass(frozen=True)
class Failure:
    kind: Kind
    message: str
    details: str = ""  # all that the error says, in lower case
    free: bool = False
    retry_after: float | None = None

    @property
    def window(self) -> int | None:
        """The model's window in tokens, if the error states it."""
        stated = _WINDOW.search(self.details)
        return int(stated[1].replace(",", "")) if stated else None


def diagnose(error: Exception) -> Failure:
    if isinstance(error, TimeoutError):
        return Failure("silent", "it stayed silent past --model-timeout")
    causes = _causes(error)
    body = getattr(error, "body", None) or next(iter(error.args), None)
    said = body.get("error", body) if isinstance(body, dict) else None
    message = str(said.get("message", said) if isinstance(said, dict) else said or error)
    details = f"{error} {body}".lower()
    status = _status(causes, said)
    retry_after = _retry_after(error)
    kind = _kind(causes, status, details)
    if status == 402 and retry_after is not None:
        kind = "busy"  # OpenRouter holds credit for calls in flight
    unsent = kind in ("unreachable", "refused") and "no generation chunks" not in details
    free = unsent or (status not in _MAYBE_BILLED)
    message = f"{status} {message}" if status else message or type(error).__name__
    return Failure(kind, message, details, free, retry_after)


def _kind(causes: list[BaseException], status: int | None, details: str) -> Kind:
    if status not in (401, 402):
        for kind, wording in _WORDINGS.items():
            if re.search(wording, details):
                return kind
    if status in (None, 404, 500) and _FEATURE.search(details):
        return "refused"
    if status:
        return _STATUSES.get(status, "broken" if status >= 500 else "refused")
    # By name, since each client brings its own HTTP library.
    if any(re.match("(Client)?Connect(Error|Timeout|or)", type(c).__name__) for c in causes):
        return "unreachable"
    # LangChain itself refuses what it knows a model cannot take.
    unfit = type(causes[-1]) is ValueError and re.search("temperature|thinking|tool", details)
    return "refused" if unfit or isinstance(causes[-1], NotImplementedError) else "broken"


def _causes(error: BaseException) -> list[BaseException]:
    causes = [error]
    while (cause := causes[-1].__cause__) and cause not in causes:
        causes.append(cause)
    return causes


def _status(causes: list[BaseException], said: object) -> int | None:
    """The HTTP status, or the one named by an error that came with status 200."""
    codes = [getattr(cause, name, None) for cause in causes for name in ("status_code", "code")]
    codes.append(said.get("code") if isinstance(said, dict) else None)
    return next((code for code in codes if isinstance(code, int) and 400 <= code < 600), None)


def _retry_after(error: Exception) -> float | None:
    value = getattr(getattr(error, "response", None), "headers", {}).get("retry-after", "")
    with suppress(ValueError):
        return max(0, float(value))
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    return None


def advice(kind: Kind, provider: str, name: str, key_variable: str) -> str:
    """What a user can do about a model that failed for good."""
    if provider == "ollama" and kind == "unreachable":
        return "Start Ollama with `ollama serve`, or check OLLAMA_BASE_URL."
    if provider == "ollama" and kind == "missing":
        return f"Download it with `ollama pull {name}`, or choose another with --model."
    return {
        "key": f"Check {key_variable} in the environment or in .env, and its right to this model.",
        "credit": "Add credit to the account, or raise its spending limit.",
        "missing": "Check the name given to --model, and the server's base URL.",
        "unreachable": "Check the network and the server's base URL. --model none needs neither.",
        "busy": "Wait a while, or lower RESEARCH_MAX_CONCURRENT_CALLS.",
        "silent": "Check the server. If it is only slow, raise --model-timeout.",
    }.get(kind, "The service seems to be down. Try again later, or choose another --model.")
