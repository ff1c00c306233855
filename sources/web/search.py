"""One search: routed to the providers in turn, filtered by the run's limits, and recorded."""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import BaseModel, TypeAdapter

from documents.chunks import shown_address
from models.errors import SettingsError
from models.evidence import Problem, content_id
from models.search import SearchHit, SearchRequest, SourceKind
from models.settings import Settings
from sources.chunks import has_own_text
from sources.web.caller import NewCaller
from sources.web.failures import RefusedError
from sources.web.provider import WEB_KINDS, SearchError, SearchProvider, kinds_of
from sources.web.providers.engine import Engine
from sources.web.providers.exa import Exa
from sources.web.providers.queries import shorten
from sources.web.urls import Scope, clean_url, page_key
from store.journal import Journal
from text.addresses import is_web_address

_KIND_OF_CATEGORY: dict[str | None, SourceKind] = {
    "news": "news",
    "publication": "papers",
    "research paper": "papers",
}


class SearchOutcome(BaseModel):
    """The results, with what went wrong at each provider that was asked and gave none."""

    hits: list[SearchHit] = []
    problems: list[Problem] = []
    is_own: bool = False  # whether a provider of the user's own gave the results


class _UnfinishedError(Exception):
    """Keeps a failed search out of the journal, so that a resumed run tries it again."""

    def __init__(self, problems: list[Problem]) -> None:
        self.problems = problems


class Searcher:
    def __init__(
        self,
        providers: Sequence[SearchProvider],
        settings: Settings,
        journal: Journal,
        new_caller: NewCaller,
    ) -> None:
        self._providers = providers
        self._settings = settings
        self._scope = Scope.of(settings)
        self._journal = journal
        self._callers = {provider.name: new_caller(provider) for provider in providers}
        self.kinds = [k for k in WEB_KINDS if any(k in kinds_of(each) for each in providers)]

    async def search(self, request: SearchRequest) -> SearchOutcome:
        if not self._providers:
            return _without_asking("misconfigured", "no provider is chosen; name one with --search")
        if not any(character.isalnum() for character in request.query):
            return _without_asking("nothing_found", "the query is empty")
        try:
            scope = self._scope.narrowed(Scope.of(request))
        except SettingsError as error:  # a model named a bad domain, which must not end the run
            return _without_asking("nothing_found", str(error))
        if scope is None:
            return _without_asking("nothing_found", "those domains are outside --include-domain")
        request = _normalised(request, scope)
        key = content_id(request.model_dump_json())
        try:
            return await self._journal.once(
                "search", key, SearchOutcome, lambda: self._ask_in_turn(request, scope, key)
            )
        except _UnfinishedError as error:
            for problem in error.problems:
                problem.may_pass = problem.kind != "nothing_found"
            return SearchOutcome(problems=error.problems)

    async def _ask_in_turn(self, request: SearchRequest, scope: Scope, key: str) -> SearchOutcome:
        problems: list[Problem] = []
        for provider in self._route(request.kind):
            # An empty answer is finished work, even if the next provider fails.
            empty_key = f"{key} {provider.name}"
            answer = await self._journal.get("search", empty_key, Problem)
            if answer is None:
                found = await self._ask(provider, request, scope)
                if isinstance(found, list):
                    is_own = not isinstance(provider, Engine)
                    return SearchOutcome(hits=found, problems=problems, is_own=is_own)
                answer = found
                if answer.kind == "nothing_found":
                    await self._journal.put("search", empty_key, answer)
            problems.append(answer)
        if any(problem.kind != "nothing_found" for problem in problems):
            raise _UnfinishedError(problems)
        return SearchOutcome(problems=problems)

    def _route(self, kind: SourceKind) -> list[SearchProvider]:
        """Those that serve the kind, then the general ones. A user's list is kept whole."""
        if kind not in WEB_KINDS and self._settings.search:
            return list(self._providers)
        wanted = kind if kind in WEB_KINDS else "web"
        fitting = [each for each in self._providers if {wanted, "web"} & {*kinds_of(each)}]
        return sorted(fitting or self._providers, key=lambda each: wanted not in kinds_of(each))

    async def _ask(
        self, provider: SearchProvider, request: SearchRequest, scope: Scope
    ) -> list[SearchHit] | Problem:
        async def ask() -> list[SearchHit]:
            found = await provider.search(_fitted(request, provider))
            return _with_addresses(found, is_own=not isinstance(provider, Engine))

        seconds = self._settings.fetch_timeout * (4 if "deep" in request.search_type else 1)
        hits = await self._callers[provider.name].call(ask, seconds, request.query)
        if isinstance(hits, Problem):
            return hits
        if allowed := [hit for hit in hits if _is_allowed(hit, scope)]:
            return allowed[: request.max_results]
        within = " within the domain and date limits" if hits else ""
        reason = f'nothing found{within} for "{shorten(request.query, 100)}"'
        return Problem(kind="nothing_found", subject=provider.name, reason=reason)


def _is_allowed(hit: SearchHit, scope: Scope) -> bool:
    if is_web_address(hit.url.lower()):
        return scope.allows(hit.url, hit.published)
    is_old = scope.since and hit.published and hit.published < scope.since
    return not (is_old or scope.include)  # a chunk that is in no domain


def _without_asking(kind: str, reason: str) -> SearchOutcome:
    problem = Problem.model_validate({"kind": kind, "subject": "search", "reason": reason})
    return SearchOutcome(problems=[problem])


def _normalised(request: SearchRequest, scope: Scope) -> SearchRequest:
    category = (request.category or "").strip().lower() or None
    return SearchRequest(
        query=shorten(request.query.encode(errors="ignore").decode(), Exa.longest_query),
        kind=_KIND_OF_CATEGORY.get(category, request.kind),
        max_results=max(request.max_results, 1),
        include_domains=list(map(str, scope.include)),
        exclude_domains=list(map(str, scope.exclude)),
        since=scope.since,
        category=category,
        search_type=request.search_type.strip().lower(),
    )


def _fitted(request: SearchRequest, provider: SearchProvider) -> SearchRequest:
    """Within the engine's length limit, and with a category it lacks as words of the query."""
    if not isinstance(provider, Engine) or isinstance(provider, Exa):
        return request.model_copy(deep=True)
    hint = "" if request.category in _KIND_OF_CATEGORY else shorten(request.category or "", 40)
    hint = f" {hint}" if hint not in request.query.lower() else ""
    query = shorten(request.query, provider.longest_query - len(hint)) + hint
    return request.model_copy(update={"query": query})


def _with_addresses(found: object, *, is_own: bool) -> list[SearchHit]:
    """Each page once, under its clean address. Chunks may have any address, and share one."""
    hits = TypeAdapter(list[SearchHit]).validate_python(found)
    by_page: dict[str, SearchHit] = {}
    for hit in hits:
        if is_own and has_own_text(hit):
            shown = hit.model_copy(update={"url": shown_address(hit.url)})
            by_page.setdefault(content_id(hit.url, hit.text or ""), shown)
            continue
        with suppress(RefusedError):
            cleaned = hit.model_copy(update={"url": clean_url(hit.url)})
            by_page.setdefault(page_key(hit.url), cleaned)
    if hits and not by_page:
        raise SearchError("none of its results has `text`, or an http or https address")
    return list(by_page.values())
