"""Has the run's search engine read a page, if it is one that can."""

import logging
from collections.abc import Sequence
from functools import partial

from models.errors import CapReachedError, UnreadableError
from models.evidence import content_id
from models.settings import Settings
from sources.web.caller import NewCaller
from sources.web.provider import SearchProvider
from sources.web.providers.engine import Engine, Extract, Extractor, PageOptions
from sources.web.providers.exa import Exa
from sources.web.urls import Scope, page_key
from store.journal import Journal

logger = logging.getLogger(__name__)


class Extraction:
    def __init__(
        self,
        providers: Sequence[SearchProvider],
        settings: Settings,
        journal: Journal,
        new_caller: NewCaller,
    ) -> None:
        able = [p for p in providers if isinstance(p, Engine) and isinstance(p, Extractor)]
        able.sort(key=lambda engine: not isinstance(engine, Exa))
        # Callers of their own, so that pages it cannot read do not stop the engine's searches.
        self._extractors = [(engine, new_caller(engine)) for engine in able]
        self._seconds = settings.fetch_timeout * 2
        self._journal = journal
        self._scope = Scope.of(settings)
        self.has_extras = any(isinstance(engine, Exa) for engine in able)

    async def extract(self, url: str, options: PageOptions) -> Extract | None:
        """Only for a page that has passed the guard, the run's limits and robots.txt."""
        key = f"extract {content_id(page_key(url), options.model_dump_json())}"
        try:
            return await self._journal.once("search", key, Extract, lambda: self._ask(url, options))
        except (UnreadableError, CapReachedError):
            return None

    async def _ask(self, url: str, options: PageOptions) -> Extract:
        for extractor, caller in self._extractors:
            extract = await caller.call(partial(extractor.extract, url, options), self._seconds)
            if not isinstance(extract, Extract):
                logger.info("No extract of %s from %s", url, extract)
            elif self._scope.allows(extract.page.url or url):  # it follows redirects too
                return extract
        raise UnreadableError("no engine could read it")
