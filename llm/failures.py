"""Sorts the errors of every provider's client by what can be done about them."""

import re
from dataclasses import dataclass, replace
from typing import Literal, get_args

from environment.retry_after import retry_after
from models.model_spec import Provider

Kind = Literal[
    "key", "credit", "missing", "unreachable", "busy", "silent", "broken", "too_long", "refused",
    "declined", "quota",
]  # fmt: skip

_WORDINGS: dict[Kind, str] = {
    "credit": r"insufficient_quota|credit.balance|spend_limit_exceeded",
    "quota": r"quotaid\W+\w*perday|free-models-per-day|quota exceeded for [^*]*limit: 0\b",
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
_OUTPUT_LIMIT = re.compile(r"^token limit reached|output limit was reached", re.IGNORECASE)
# Gemini states its wait in the body: exactly in the message, and rounded down in `retryDelay`.
_EXACT_WAIT = re.compile(r"(?:retry|try again) in (\d+(?:\.\d+)?)(ms|s)\b")
_ROUNDED_WAIT = re.compile(r"retrydelay\W+(\d+)")
_QUOTA_NAME = re.compile(r"quotaId\W+([\w-]+)")
_MAYBE_BILLED = (None, 408, 502, 504)  # the model may have been at work


class BrokenStreamError(Exception):
    """A reply stopped without saying that it was finished, or for the error that is its cause."""


@dataclass(frozen=True)
class Failure:
    error: BaseException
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


def diagnose(error: BaseException) -> Failure:
    if isinstance(error, BrokenStreamError) and error.__cause__:
        return replace(diagnose(error.__cause__), free=False)  # the model had begun
    if isinstance(error, TimeoutError):
        return Failure(error, "silent", "it stayed silent past --model-timeout")
    causes = _causes(error)
    said = _error_body(causes)
    details = f"{error} {said}".lower()
    status = _status(causes, said)
    wait = retry_after(getattr(getattr(error, "response", None), "headers", {}))
    if wait is None and status == 429:
        wait = _wait_in_body(details)
    kind = _kind(causes, status, details)
    if status == 402 and wait is not None:
        kind = "busy"  # OpenRouter holds credit for calls in flight
    unsent = kind in ("unreachable", "refused") and "no generation chunks" not in details
    free = unsent or (status not in _MAYBE_BILLED)
    message = _message(error, said)
    message = f"{status} {message}" if status else message or type(error).__name__
    return Failure(error, kind, message, details, free, wait)


def is_output_limit(error: Exception) -> bool:
    """Some services end a reply that runs out of tokens with an error, and bill for it."""
    causes = _causes(error)
    said = _error_body(causes)
    says_so = _OUTPUT_LIMIT.search(_message(error, said))
    return bool(says_so) and _status(causes, said) in (None, 400)


def _error_body(causes: list[BaseException]) -> object:
    """What the server sent, wherever its client keeps it."""
    bodies = [getattr(cause, name, None) for cause in causes for name in ("body", "details")]
    body = next((each for each in [*bodies, *causes[0].args] if isinstance(each, dict)), None)
    return body.get("error", body) if body else bodies[0]


def _message(error: BaseException, said: object) -> str:
    if not isinstance(said, dict):
        return str(said or error)
    message = str(said.get("message", said))
    if quota := _QUOTA_NAME.search(str(said)):
        return f"Quota {quota[1]}: {message}"
    upstream = said.get("metadata")  # OpenRouter's own message is only "Provider returned error"
    if isinstance(upstream, dict) and upstream.get("raw"):
        return f"{message}. {upstream.get('provider_name') or 'It'} said: {upstream['raw']}"
    return message


def _wait_in_body(details: str) -> float | None:
    if exact := _EXACT_WAIT.search(details):
        return float(exact[1]) / (1000 if exact[2] == "ms" else 1)
    rounded = _ROUNDED_WAIT.search(details)
    return int(rounded[1]) + 1 if rounded else None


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


def advice(kind: Kind, provider: str, name: str, key_variable: str) -> str:
    """What a user can do about a model that failed for good."""
    if provider == "ollama" and kind == "unreachable":
        return f"Start Ollama with `ollama serve`, or check OLLAMA_BASE_URL.{_if_a_provider(name)}"
    if provider == "ollama" and kind == "missing":
        remedy = f"Download it with `ollama pull {name}`, or choose another with --model."
        return remedy + _if_a_provider(name)
    if provider == "azure_openai" and kind == "missing":
        return "Check the deployment's name, AZURE_OPENAI_ENDPOINT and OPENAI_API_VERSION."
    return {
        "quota": "Wait until the quota is renewed, raise it, or choose another --model.",
        "key": f"Check {key_variable} in the environment or in .env, and its right to this model.",
        "credit": "Add credit to the account, or raise its spending limit.",
        "missing": "Check that --model names a current model, and the server's base URL.",
        "unreachable": "Check the network and the server's base URL. --model none needs neither.",
        "busy": "Wait a while, or lower RESEARCH_MAX_CONCURRENT_CALLS.",
        "silent": "Check the server. If it is only slow, raise --model-timeout.",
    }.get(kind, "The service seems to be down. Try again later, or choose another --model.")


def _if_a_provider(name: str) -> str:
    """An id such as acme:big goes to Ollama, though its first part may have been meant as one."""
    head, colon, _ = name.partition(":")
    providers = ", ".join(get_args(Provider))
    return f" If {head!r} was meant as a provider, choose from {providers}." if colon else ""
