"""Keeps the server's keys, endpoints and upload folders out of what a browser is sent."""

import re
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel

from environment.secrets import redact
from environment.variables import Variables
from formats.markdown import to_markdown
from models.result import RunResult

M = TypeVar("M", bound=BaseModel)

# Only what our own code wrote is touched. A passage stays verbatim.
_MESSAGES = {"errors", "message", "detail", "reason"}
_ADDRESSES = {"url", "subject"}
_FOLDER = r"[/\\]uploads[/\\]\w{12}[/\\]files[/\\]"
_UPLOAD = re.compile(rf"(file://)?(?:[A-Za-z]:)?[/\\].*{_FOLDER}(.+)")
_UPLOAD_FOLDER = re.compile(rf"(?<!\S)\S*{_FOLDER}")
_MODEL_ADDRESS = re.compile(r" at https?://\S*[\w/]")  # a worker's is not among our variables


class ResponseRedactor:
    def __init__(self, variables: Variables) -> None:
        self._variables = variables
        self._endpoints = {
            name: re.compile(rf"(\w+://)?{re.escape(host)}(/\S*[\w/])?")
            for name, value in variables.items()
            if name.endswith("_URL") and (host := _host(value))
        }

    def message(self, text: str) -> str:
        text = _UPLOAD_FOLDER.sub("", _MODEL_ADDRESS.sub("", redact(text, self._variables)))
        for name, endpoint in self._endpoints.items():
            text = endpoint.sub(f"<{name}>", text)
        return text

    def data(self, data: M) -> M:
        return data.model_validate(self._within(data.model_dump(), ""))

    def result(self, result: RunResult) -> RunResult:
        result = self.data(result)
        result.report = to_markdown(result.document) if result.document else ""
        return result

    def _within(self, value: Any, field: str) -> Any:
        match value:
            case dict():
                return {name: self._within(item, name) for name, item in value.items()}
            case list():
                return [self._within(item, field) for item in value]
            case str() if field in _MESSAGES:
                return self.message(value)
            case str() if field in _ADDRESSES and (upload := _UPLOAD.fullmatch(value)):
                return unquote(upload[2]) if upload[1] else upload[2]
        return value


def _host(address: str) -> str:
    """With its port. One that could be an ordinary word is left to `_MODEL_ADDRESS`."""
    try:
        host = urlsplit(address if "://" in address else f"//{address}").netloc.rpartition("@")[2]
    except ValueError:
        return ""
    return host if re.search("[.:]", host) else ""
