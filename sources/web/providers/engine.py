"""What the built-in providers have in common: their settings, one HTTP call and its failures."""

import re
from base64 import b64encode
from typing import ClassVar, Protocol, runtime_checkable

import httpx
from pydantic import BaseModel

from environment.retry_after import retry_after
from environment.variables import Variables
from llm.budget import Budget
from models.errors import SettingsError
from models.search import SearchHit, SearchRequest, SourceKind
from sources.web.connections import NO_CONNECTION, Connections, error_text, read_body
from sources.web.limits import Rate
from sources.web.provider import (
    MisconfiguredError,
    OutOfCreditError,
    ProviderBusyError,
    ProviderDownError,
    SearchError,
)
from sources.web.providers.replies import Json, error_reply, parse_json, present, summarise

LARGEST_REPLY = 32 * 2**20


class PageOptions(BaseModel):
    live: bool = False
    summary: str | None = None
    links: int = 0
    subpages: int = 0


class Extract(BaseModel):
    """A page as an engine read it. The summary is a model's, and never evidence."""

    page: SearchHit
    summary: str = ""
    links: list[str] = []
    subpages: list[SearchHit] = []


@runtime_checkable
class Extractor(Protocol):
    async def extract(self, url: str, options: PageOptions) -> Extract: ...


class Engine:
    name: ClassVar[str]
    kinds: ClassVar[tuple[SourceKind, ...]] = ("web", "news")
    url_variable: ClassVar[str] = ""
    default_url: ClassVar[str] = ""
    key_variables: ClassVar[tuple[str, ...]] = ()
    needs_key: ClassVar[bool] = False
    longest_query: ClassVar[int] = 400

    def __init__(self, variables: Variables, connections: Connections, budget: Budget) -> None:
        self.variables = variables
        self.key = next((variables[n].strip() for n in self.key_variables if n in variables), "")
        self.base_url = variables.get(self.url_variable, self.default_url).strip().rstrip("/")
        self._connections = connections
        self._budget = budget
        if self.needs_key and not self.key:
            raise SettingsError(f"Searching with {self.name} needs {self.key_variables[0]}.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise SettingsError(f"{self.key_variables[0]} holds a stray character; copy it again.")
        if self.url_variable and not re.match(r"https?://[^/\s]", self.base_url):
            raise SettingsError(
                f"Searching with {self.name} needs {self.url_variable} set to an address "
                "that starts with http:// or https://."
            )

    @property
    def rate(self) -> Rate:
        return Rate(at_once=4)

    @property
    def search_usd(self) -> float:
        """The price of a plain search."""
        return 0

    @classmethod
    def is_configured(cls, variables: Variables) -> bool:
        names = cls.key_variables if cls.needs_key else (*cls.key_variables, cls.url_variable)
        return any(name in variables for name in names)

    async def search(self, request: SearchRequest) -> list[SearchHit]:
        raise NotImplementedError

    def headers(self) -> dict[str, str]:
        return {}

    def cost(self, reply: Json, most_usd: float) -> float:
        """What a successful call cost."""
        return most_usd

    def failure(self, response: httpx.Response, reply: Json) -> SearchError:
        status = response.status_code
        reason = summarise(response, reply)
        if status == 429:
            return ProviderBusyError(
                f"rate limited ({reason})", retry_after=retry_after(response.headers)
            )
        if status == 408 or status >= 500:
            return ProviderBusyError(
                f"the service failed ({reason})", retry_after=retry_after(response.headers)
            )
        if status == 402:
            return self.out_of_credit(reason)
        if status in (401, 403) and self.key:
            return MisconfiguredError(
                f"the key was refused ({reason}); check {self.key_variables[0]}"
            )
        if status in (401, 403, 404, 405) or 300 <= status < 400:
            return MisconfiguredError(f"no access to its API ({reason}); check {self.url_variable}")
        return SearchError(f"the request was refused ({reason})")

    def out_of_credit(self, reason: str) -> SearchError:
        remedy = (
            "add credit" if self.key or not self.key_variables else f"set {self.key_variables[0]}"
        )
        return OutOfCreditError(f"out of credit ({reason}); {remedy}, or choose another --search")

    async def call(
        self, path: str, *, params: Json | None = None, body: Json | None = None, usd: float = 0
    ) -> Json:
        """A JSON reply. `usd` is the most that the call can cost."""
        if not usd:
            return parse_json(await self.send(path, params=params, body=body))
        async with self._budget.paid_search(usd) as charge:
            try:
                reply = parse_json(await self.send(path, params=params, body=body))
            except SearchError:
                charge.usd = 0  # a failure is not billed; a call that we abandon may be
                raise
            charge.usd = self.cost(reply, usd)
            return reply

    async def send(self, path: str, *, params: Json | None, body: Json | None = None) -> bytes:
        try:
            request = self._request(path, params, body)
            async with self._connections.open(request, self.variables) as response:
                data = await read_body(response, lambda _: LARGEST_REPLY)
        except httpx.InvalidURL:
            raise MisconfiguredError(f"{self.url_variable} is not a valid address") from None
        except NO_CONNECTION as error:
            raise ProviderDownError(
                f"cannot connect to {request.url.host} ({error_text(error)}); "
                f"check the network and {self.url_variable}"
            ) from None
        except (httpx.HTTPError, OSError) as error:
            raise ProviderBusyError(f"the reply broke off ({error_text(error)})") from None
        if response.status_code != 200:
            raise self.failure(response, error_reply(data))
        return data

    def _request(self, path: str, params: Json | None, body: Json | None) -> httpx.Request:
        url = httpx.URL(self.base_url + path)
        headers = {"Accept": "application/json", **self.headers()}
        if url.userinfo:
            login = b64encode(f"{url.username}:{url.password}".encode()).decode()
            headers.setdefault("Authorization", f"Basic {login}")
        return httpx.Request(
            "POST" if body else "GET",
            url,
            params=present(params or {}),
            json=body and present(body),
            headers=headers,
        )
