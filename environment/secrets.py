"""Keeps keys and passwords out of errors, logs, reports and stored runs."""

import re
from collections.abc import Mapping

from environment.variables import Variables

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$")
_URL_PASSWORD = re.compile(r"(?<=://)[^/\s@]{1,500}@")
_URL_TOKEN = re.compile(
    r"([?&](?:[\w-]{0,40}(?:token|secret|password|signature|api[_-]?key)|key|sig|auth)=)"
    r"[^\s&#<>\"']*[^\s&#<>\"'.,:;)]",
    re.IGNORECASE,
)
_SHORTEST_SECRET = 8  # placeholders such as "none" would mask ordinary words


def secrets_in(variables: Variables) -> dict[str, str]:
    return {
        name: value
        for name, value in variables.items()
        if len(value) >= _SHORTEST_SECRET and _SECRET_NAME.search(name)
    }


def mask_secrets(text: str, secrets: Mapping[str, str]) -> str:
    for name, value in secrets.items():
        text = text.replace(value, f"<{name}>")
    return text


def redact(text: str, variables: Variables) -> str:
    return _URL_PASSWORD.sub("", mask_secrets(text, secrets_in(variables)))


def hide_tokens(text: str) -> str:
    """For addresses that are shown. One that is still to be fetched needs its `?token=`."""
    return _URL_TOKEN.sub(r"\1REDACTED", text)
