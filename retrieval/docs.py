"""The files that the settings name, for work outside a run."""

from documents.options import ReadingOptions
from environment.variables import Variables, research_home
from models.events import ignore_event
from models.settings import Settings
from retrieval.file_index import FileIndex


async def open_docs(settings: Settings, variables: Variables) -> FileIndex:
    """Through the index that stored runs keep, so that only changed files are read."""
    folder, options = research_home(variables) / "index", ReadingOptions.of(settings, variables)
    return await FileIndex.open(settings.docs, folder=folder, options=options, emit=ignore_event)
