"""Opens a batch. Whatever can be refused is refused here, before anything is spent."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path

from environment.variables import Variables, read_variables, research_home
from models.errors import SettingsError
from models.events import Emit
from models.model_spec import default_model
from models.settings import NO_SEARCH, Settings
from runs.batch.attempts import batch_key, with_caps
from runs.batch.budget import BatchBudget
from runs.batch.schedule import Schedule
from runs.dispatch import InProcess
from runs.dispatcher_choice import open_dispatcher
from runs.pinning import pin_settings
from store.batches import OF_A_FOLDER
from store.errors import RunBusyError
from store.lease import locked
from store.memory import MemoryIndex

USUAL_CONCURRENCY = 4
ANSWER_WORDS = 150


@asynccontextmanager
async def open_batch(
    path: Path,
    chosen: Settings,
    budgets: Sequence[BatchBudget],
    concurrency: int | None,
    emit: Emit,
    *,
    own_sources: bool = False,
) -> AsyncIterator[Schedule]:
    """`path` is the input's, which with the settings names the batch. `emit` is for indexing.

    With `own_sources`, each row has its files or addresses.
    """
    variables = read_variables()
    chosen = _without_shared_sources(chosen) if own_sources else chosen
    is_folder = await asyncio.to_thread(path.is_dir)
    settings = await asyncio.to_thread(for_a_row, chosen, variables, own_files=is_folder)
    async with AsyncExitStack() as stack:
        limit = concurrency or USUAL_CONCURRENCY
        dispatcher = await stack.enter_async_context(open_dispatcher(limit))
        model = settings.model
        if isinstance(dispatcher, InProcess):  # else the keys and the files are the workers'
            caps: dict[str, float] = {budget.cap: budget.allowance() for budget in budgets}
            with _naming_totals(budgets):
                await _open_as_a_run_would(with_caps(settings, caps), dispatcher, variables, emit)
            concurrency, model = limit, model or default_model(variables)
        key = batch_key(path, settings.model_copy(update={"model": model}))
        key += OF_A_FOLDER * is_folder
        try:
            await stack.enter_async_context(locked(dispatcher.store.database, key))
        except RunBusyError:
            raise SettingsError(f"Another command is already working on {path}.") from None
        yield Schedule(dispatcher, key, settings, budgets, concurrency)


def _without_shared_sources(chosen: Settings) -> Settings:
    """Only what was asked for by name is added to a row's own: nothing from the environment."""
    own = {"docs": [], "search": chosen.search or [NO_SEARCH]}
    return chosen.model_copy(update={**own, "urls": chosen.urls, "mcp_config": chosen.mcp_config})


def for_a_row(chosen: Settings, variables: Variables, *, own_files: bool = False) -> Settings:
    """Nobody is there to approve a plan, and an answer should fit a cell.

    With `own_files`, a row is one file, whose fields a quick run finds in three calls.
    """
    depth_is_set = "depth" in chosen.model_fields_set or "RESEARCH_DEPTH" in variables
    if own_files and chosen.output_schema and not (chosen.lists_rows or depth_is_set):
        chosen = chosen.model_copy(update={"depth": "quick"})
    settings = pin_settings(chosen, variables).model_copy(update={"approve": False})
    if settings.template != "report" or "template" in chosen.model_fields_set:
        return settings
    words = settings.words or ANSWER_WORDS
    return settings.model_copy(update={"template": "brief", "words": words})


@contextmanager
def _naming_totals(budgets: Sequence[BatchBudget]) -> Iterator[None]:
    """A row's cap that is refused may be one that the user gave for the whole batch."""
    try:
        yield
    except SettingsError as error:
        cause = str(error)
        for budget in budgets:
            cause = cause if budget.row_cap else cause.replace(budget.row_option, budget.option)
        raise SettingsError(cause) from error


async def _open_as_a_run_would(
    settings: Settings, dispatcher: InProcess, variables: Variables, emit: Emit
) -> None:
    """Opens all that a run opens, which finds wrong settings and indexes the files once."""
    from nodes.choices import GraphConfig
    from nodes.context import RunScope
    from retrieval.memory import Memory
    from sources.library import Resources

    memory = Memory(MemoryIndex(dispatcher.store.database, ""))
    resources = Resources(memory=memory, index_folder=research_home(variables) / "index")
    async with RunScope(GraphConfig(settings), resources, resumable=False) as scope:
        await scope.open("", emit)
