"""What a caller chooses for a graph or for one call, checked before anything is spent."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from typing import Any, Self

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseLanguageModel
from langchain_core.retrievers import RetrieverLike
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langchain_core.vectorstores import VectorStore

from documents.given import GivenDocument
from documents.options import Reader
from llm.endpoint import ChatModel
from llm.roles import ChatModels, by_role
from models.errors import SettingsError
from models.settings import Settings
from models.usage import Role
from sources.retrievers import Retriever
from sources.web.provider import SearchProvider

CHUNKS_PER_SEARCH = 10  # of a vector store; a retriever has its own number

OwnSource = SearchProvider | RetrieverLike | VectorStore
OwnSources = Sequence[OwnSource] | OwnSource


@dataclass(kw_only=True, repr=False)
class ResearchContext:
    """For one call, as its `context`. What is left out is as the graph was made."""

    settings: Settings | None = None
    models: ChatModels | None = None
    tools: Sequence[BaseTool] | None = None
    sources: OwnSources | None = None
    documents: Sequence[GivenDocument] | Mapping[str, bytes] | None = None


def research_context(context: object) -> ResearchContext:
    """Of a call's `context`. One that is meant for the caller's own graph changes nothing."""
    if isinstance(context, ResearchContext):
        return context
    if isinstance(context, Settings):
        raise SettingsError("Give settings to a call as ResearchContext(settings=...).")
    names = [each.name for each in fields(ResearchContext)]
    if not isinstance(context, Mapping) or not any(
        key in Settings.model_fields or get_close_matches(str(key), names, cutoff=0.8)
        for key in context
    ):
        return ResearchContext()
    if unknown := [str(key) for key in context if key not in names]:
        raise SettingsError(f"`context` takes {', '.join(names)}, but not {', '.join(unknown)}.")
    return ResearchContext(**context)


@dataclass(frozen=True, repr=False)
class GraphConfig:
    """The caller's choices, from which each run is set up afresh."""

    settings: Settings = field(default_factory=Settings)
    models: Mapping[Role, ChatModel] = field(default_factory=dict)
    tools: Sequence[BaseTool] = ()
    providers: Sequence[SearchProvider] = ()
    retrievers: Sequence[Retriever] = ()
    documents: Sequence[GivenDocument] = ()
    readers: Sequence[Reader] = ()
    embeddings: Embeddings | None = None
    was_given_none: bool = False  # the call's own list of documents or sources is empty

    def __post_init__(self) -> None:
        """These slips would otherwise show only in mid-run, as some missing attribute."""
        if not all(isinstance(tool, BaseTool) for tool in self.tools):
            raise SettingsError("`tools` takes LangChain tools. Put @tool on a plain function.")
        if not isinstance(self.embeddings, Embeddings | None):
            raise SettingsError("`embeddings` takes LangChain embeddings, not a model's name.")
        if not all(_has(reader, "extensions", "read") for reader in self.readers):
            raise SettingsError("`readers` takes instances with `extensions` and a `read` method.")
        if any(isinstance(reader.extensions, str) for reader in self.readers):
            raise SettingsError("""A reader's `extensions` is a list, as in [".pdf"].""")

    @property
    def has_given_sources(self) -> bool:
        """Whether the caller's own data takes the place of the web, however little there is."""
        return bool(self.retrievers or self.documents or self.was_given_none)

    def for_call(self, context: ResearchContext) -> Self:
        """A tenant with no documents yet has not asked for the web."""
        changed, settings = self.changed_by(context), context.settings
        was_given_none = (
            (context.documents is not None and not changed.documents)
            or (context.sources is not None and not (changed.providers or changed.retrievers))
            or bool(settings and "docs" in settings.model_fields_set and not settings.docs)
        )
        return replace(changed, was_given_none=was_given_none)

    def changed_by(self, context: ResearchContext) -> Self:
        """Settings are replaced field by field, and anything else as a whole."""
        changes: dict[str, Any] = {}
        if (settings := context.settings) is not None:
            if not isinstance(settings, Settings):
                raise SettingsError('`settings` takes a Settings, as in Settings(depth="quick").')
            own = {name: getattr(settings, name) for name in settings.model_fields_set}
            changes["settings"] = self.settings.model_copy(update=own)
            # A model that the call names would otherwise lose to one that the graph was given.
            changes["models"] = {r: m for r, m in self.models.items() if not settings.model_for(r)}
        if context.models is not None:
            changes["models"] = by_role(context.models)
        if context.tools is not None:
            changes["tools"] = context.tools
        if context.sources is not None:
            changes["providers"], changes["retrievers"] = sources_by_kind(context.sources)
        if context.documents is not None:
            changes["documents"] = _checked_documents(context.documents)
        return replace(self, **changes)


def sources_by_kind(sources: Any) -> tuple[list[SearchProvider], list[Retriever]]:
    providers: list[SearchProvider] = []
    retrievers: list[Retriever] = []
    # Every Pydantic model can be iterated over, and so every retriever.
    is_one = isinstance(sources, Runnable) or not isinstance(sources, Iterable)
    for each in [sources] if is_one else sources:
        if isinstance(each, VectorStore):
            retriever = each.as_retriever(search_kwargs={"k": CHUNKS_PER_SEARCH})
            retriever.name = type(each).__name__
            retrievers.append(retriever)
        elif _has(each, "name", "search") and isinstance(each.name, str):
            providers.append(each)
        elif isinstance(each, Runnable) and not isinstance(each, BaseTool | BaseLanguageModel):
            retrievers.append(each)
        else:
            raise SettingsError(
                "`sources` takes LangChain retrievers and vector stores, and instances with a "
                "`name` and an async `search`. Name a built-in provider in Settings(search=...), "
                "and give texts as ResearchContext(documents=...)."
            )
    return providers, retrievers


def _checked_documents(documents: Any) -> list[GivenDocument]:
    given = documents.items() if isinstance(documents, Mapping) else documents
    checked: list[GivenDocument] = []
    names: set[str] = set()
    for each in given if isinstance(given, Iterable) else [given]:
        match each:
            case (str(name), bytes() | bytearray() | memoryview() as data) if name.strip():
                if name in names:
                    raise SettingsError(f"Two of the `documents` are named {name}.")
                names.add(name)
                checked.append((name, bytes(data)))
            case _ if isinstance(getattr(each, "page_content", None), str):
                checked.append(each)
            case _:
                raise SettingsError(
                    '`documents` takes a list of LangChain Documents and of ("name.pdf", bytes) '
                    "pairs. Give paths in Settings(docs=...)."
                )
    return checked


def _has(instance: object, *attributes: str) -> bool:
    return not isinstance(instance, type) and all(hasattr(instance, each) for each in attributes)
