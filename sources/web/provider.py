"""What a search provider is, and the ways in which a search can give nothing."""

from typing import ClassVar, Literal, Protocol

from models.errors import ResearchError
from models.search import SearchHit, SearchRequest


class SearchProvider(Protocol):
    """A search engine. Limits, retries, filters and the reading of pages are done for it."""

    @property
    def name(self) -> str: ...

    async def search(self, request: SearchRequest) -> list[SearchHit]:
        """The results, best first."""


class SearchError(ResearchError):
    """The provider failed at this search. The message is the reason alone."""

    kind: ClassVar[Literal["nothing_found", "provider_failed", "misconfigured"]] = "provider_failed"


class NothingFoundError(SearchError):
    """An empty result that needs a word of explanation."""

    kind = "nothing_found"


class MisconfiguredError(SearchError):
    """A key or address is wrong, so the run does not ask this provider again."""

    kind = "misconfigured"


class OutOfCreditError(SearchError):
    """The account is spent, so the run does not ask this provider again."""


class ProviderBusyError(SearchError):
    """A rate limit or a passing fault: the search is tried again."""

    def __init__(self, reason: str, *, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class ProviderDownError(ProviderBusyError):
    """No answer came at all."""
