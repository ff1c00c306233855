"""What a process lends to the runs that it carries out. None of it is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from documents.options import Reader, ReadingOptions
from environment.variables import Variables
from models.settings import NO_SEARCH, Settings
from models.usage import Role

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.tools import BaseTool

    from llm.endpoint import ChatModel
    from nodes.choices import OwnSources
    from sources.web.shared import SharedWeb


@dataclass
class Host:
    home: Path
    variables: Variables
    models: "ChatModel | Mapping[Role, ChatModel] | None"
    tools: Sequence["BaseTool"]
    sources: "OwnSources"
    readers: Sequence[Reader]
    embeddings: "Embeddings | None" = None
    shared_web: "SharedWeb | None" = None

    def reading_options(self, settings: Settings) -> ReadingOptions:
        return ReadingOptions.of(settings, self.variables, self.readers)

    def with_search_pinned(self, settings: Settings) -> Settings:
        """A retriever keeps a run off the web. Its settings say so to a process that has none."""
        if settings.search or not self.sources:
            return settings
        from nodes.choices import sources_by_kind  # late, since it loads LangChain

        providers, retrievers = sources_by_kind(self.sources)
        names = [each.name.lower() for each in providers] or [NO_SEARCH]
        return settings.model_copy(update={"search": names}) if retrievers else settings
