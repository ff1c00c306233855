"""What a search provider is, and the ways in which a search can give nothing."""

from collections.abc import Collection, Iterator
from typing import Any, ClassVar, Literal, Protocol

from models.errors import ResearchError
from models.search import SearchHit, SearchRequest, SourceKind
from sources.web.limits import Rate

WEB_KINDS: tuple[SourceKind, ...] = ("web", "news", "papers")
USUAL_RATE = Rate()


class SearchProvider(Protocol):
    """A search engine. Limits, retries, filters and the reading of pages are done for it.

    It may also have `kinds`, those of "web", "news" and "papers" that it serves, and a `rate`.
    """

    @property
    def name(self) -> str: ...

    async def search(self, request: SearchRequest) -> list[SearchHit]:
        """The results, best first."""


def kinds_of(provider: SearchProvider) -> Collection[SourceKind]:
    kinds: Any = getattr(provider, "kinds", None)
    return kinds if _are_kinds(kinds) else WEB_KINDS


def rate_of(provider: SearchProvider) -> Rate:
    rate = getattr(provider, "rate", None)
    return rate if isinstance(rate, Rate) else USUAL_RATE


def ignored_declarations(provider: SearchProvider) -> Iterator[str]:
    """They are not refused, since a provider may have attributes of these names for its own use."""
    if not _are_kinds(getattr(provider, "kinds", WEB_KINDS)):
        yield f"The `kinds` of {provider.name} are ignored. List some of {', '.join(WEB_KINDS)}."
    if not isinstance(getattr(provider, "rate", USUAL_RATE), Rate):
        yield f"The `rate` of {provider.name} is ignored. Give a Rate, as in Rate(at_once=2)."


def _are_kinds(kinds: Any) -> bool:
    is_listed = isinstance(kinds, tuple | list | set | frozenset) and len(kinds) > 0
    return is_listed and all(each in WEB_KINDS for each in kinds)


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
