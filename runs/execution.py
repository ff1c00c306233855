"""One stretch of a stored run: from where it stands to its result, a pause or an interruption."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack, aclosing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from environment.secrets import redact
from models.errors import RunError
from models.events import Emit, Event, Notice, Paused, RunStarted
from models.model_spec import default_model
from models.plan import Pause
from models.result import RunResult
from models.run import RunRecord, RunStatus
from models.settings import MEMORY, NO_MODEL, Settings
from models.state import AgentState
from nodes.compiled import ResearchGraph
from nodes.research_agent import create_research_graph
from nodes.synthesis import write_brief
from retrieval.memory import Memory
from runs.host import Host
from runs.recorder import Recorder
from runs.upload_reading import newly_read
from runs.uploads import unpacked, workspace
from runs.verification_run import carry_out_verification
from sources.library import Resources
from sources.web.shared import SharedWeb
from store.batches import OF_A_FOLDER
from store.checkpoints import Checkpoints
from store.errors import StoreError
from store.lease import ColumnValues, RunLease
from store.memory import MemoryIndex
from store.stored_journal import StoredJournal
from store.stored_settings import change_settings
from store.uploads import RunUploads, Upload, pack_uploads


class Ending(NamedTuple):
    status: RunStatus
    changes: ColumnValues
    events: Sequence[Event] = ()


class Execution:
    """However `carry_out` ends, no worker is left running and the run's status says why."""

    def __init__(self, host: Host, lease: RunLease, record: RunRecord, listener: Emit) -> None:
        self._host = host
        self._lease = lease
        self._record = record
        self._recorder = Recorder(lease, record, listener)
        self._journal = StoredJournal(lease)
        self._config: RunnableConfig = {"configurable": {"thread_id": record.run_id}}

    async def carry_out(self) -> None:
        work = asyncio.create_task(self._work())
        watch = asyncio.create_task(self._recorder.record_until_stopped())
        try:
            await asyncio.wait([work, watch], return_when=asyncio.FIRST_COMPLETED)
        finally:
            await self._wind_up(work, watch)

    async def _wind_up(self, work: asyncio.Task[Ending], watch: asyncio.Task[None]) -> None:
        work.cancel()
        watch.cancel()
        ending, watched = await asyncio.gather(work, watch, return_exceptions=True)
        if isinstance(ending, Ending):
            await self._recorder.save(ending.status, ending.changes, *ending.events)
            return
        error = next((each for each in (ending, watched) if isinstance(each, Exception)), None)
        result = None
        if error and not isinstance(error, StoreError):  # which a worker should try again
            result = failure(self._record, self._cause(error))
        with suppress(StoreError):  # a run that nobody holds counts as interrupted anyway
            await self._recorder.save("interrupted", {"result": result})
        if error:
            raise error

    async def _work(self) -> Ending:
        database = self._lease.database
        await database.set_up(database.backend.set_up_checkpoints)
        if names := ", ".join(self._lease.unknown_settings):
            notice = f"This version does not know the run's settings {names}, and ignores them."
            self._recorder.emit(Notice(message=notice))
        if self._lease.verifies:
            files = await self._uploads()
            result = await carry_out_verification(
                self._host, self._lease, self._record.settings, files, self._recorder.emit
            )
            return Ending(result.status, {"result": result, "usage": result.usage})
        # The process that created the run may not have had the retriever.
        await self._pin(self._host.with_search_pinned(self._record.settings))
        async with AsyncExitStack() as stack:
            settings, resources = await self._equip(stack)
            graph = create_research_graph(
                settings,
                models=self._host.models,
                tools=self._host.tools,
                sources=self._host.sources,
                readers=self._host.readers,
                embeddings=self._host.embeddings,
                checkpointer=Checkpoints(self._lease),
            )
            try:
                await self._advance(graph, resources)
            except StoreError:
                raise
            except RunError as error:
                return await self._stopped_by(error, graph, settings)
        snapshot = await graph.aget_state(self._config)
        if snapshot.interrupts:
            pause = Pause.model_validate(snapshot.interrupts[0].value)
            return Ending("waiting", {"pause": pause, "reply": None}, [Paused(pause=pause)])
        state = AgentState.model_validate(snapshot.values)
        result = RunResult.of(state)
        plan = None
        for each in state.plan_history:
            plan = each.after(plan)
        outcome = {"result": result, "usage": state.usage, "plan": plan}
        return Ending(result.status, {**outcome, "evidence": state.evidence})

    async def _equip(self, stack: AsyncExitStack) -> tuple[Settings, Resources]:
        host, run_id = self._host, self._record.run_id
        settings = self._record.settings
        index_folder: Path | None = host.home / "index"
        if self._lease.batch_key.endswith(OF_A_FOLDER):
            index_folder = None  # in a shared index, each row would slow all that follow
        uploads: dict[str, str] = {}
        readings: Path | None = None
        if files := await self._uploads():
            on_disk = unpacked(files, workspace(host.home, run_id))
            folder, readings = await stack.enter_async_context(on_disk)
            uploads = {name: (folder / name).as_uri() for name in files}
            named = [folder / name for name in sorted(files)]  # a folder's JSON is passed over
            settings = settings.model_copy(update={"docs": [*settings.docs, *named]})
            index_folder = None  # a lasting index would keep their text after `delete`
        memory = None
        if MEMORY in settings.search:
            memory = Memory(MemoryIndex(self._lease.database, run_id))
            await memory.refresh()
        # Runs at once share the providers' limits and the connections, even with no page cache.
        host.shared_web = host.shared_web or SharedWeb(cache_characters=0)
        return settings, Resources(
            journal=self._journal,
            index_folder=index_folder,
            memory=memory,
            shared_web=host.shared_web,
            uploads=[*uploads.values()],
            already_read=[uploads[name] for name, file in files.items() if file.is_read],
            readings=readings,
        )

    async def _uploads(self) -> dict[str, Upload]:
        stored = RunUploads(self._lease.database, self._record.run_id)
        files = await stored.read()
        options = self._host.reading_options(self._record.settings)
        if files and (read := await newly_read(files, options, self._recorder.emit)):
            packed = await asyncio.to_thread(pack_uploads, read)
            await self._lease.write(lambda c: stored.put(c, packed))
            files |= read
        return files

    async def _advance(self, graph: ResearchGraph, resources: Resources) -> None:
        reply, snapshot = self._lease.reply, await graph.aget_state(self._config)
        start: Any = None
        if reply and snapshot.interrupts:
            # A reply without the id stays in the checkpoint, and a resume would use it again.
            start = Command(resume={snapshot.interrupts[0].id: reply.model_dump(mode="json")})
        elif snapshot.created_at is None:
            start = self._first_state().model_dump(mode="json", exclude_unset=True)
        resources.only_writing_left = snapshot.next == ("synthesis",)
        events: Any = graph.astream(
            start, self._config, stream_mode="custom", context=resources, durability="sync"
        )
        async with aclosing(events):
            async for event in events:
                if isinstance(event, RunStarted) and self._record.settings.model is None:
                    await self._pin_model(event)
                self._recorder.emit(event)

    async def _pin_model(self, started: RunStarted) -> None:
        """Left to the first process that carries the run out, since that one has the keys."""
        model = NO_MODEL if started.model == NO_MODEL else default_model(self._host.variables)
        await self._pin(self._record.settings.model_copy(update={"model": model}))

    async def _pin(self, settings: Settings) -> None:
        if settings != self._record.settings:
            await self._lease.write(lambda c: change_settings(c, self._record.run_id, settings))
            self._record = self._record.model_copy(update={"settings": settings})

    def _first_state(self) -> AgentState:
        lease = self._lease
        return AgentState(
            query=self._record.query, run_id=lease.run_id, today=lease.today, earlier=lease.earlier
        )

    async def _stopped_by(
        self, error: RunError, graph: ResearchGraph, settings: Settings
    ) -> Ending:
        """The brief is written beside the checkpoint, which stays unfinished for a resume."""
        cause = self._cause(error)
        values = (await graph.aget_state(self._config)).values
        state = AgentState.model_validate(values) if values else self._first_state()
        state.usage = self._recorder.usage
        state = await write_brief(state, settings, self._journal, error, cause)
        changes = {"result": RunResult.of(state), "evidence": state.evidence}
        return Ending("interrupted", changes, [Notice(message=cause)])

    def _cause(self, error: Exception) -> str:
        return redact(str(error) or type(error).__name__, self._host.variables)


def failure(record: RunRecord, cause: str) -> RunResult:
    """A failed result, or the brief of an earlier stretch if there is one, with the new cause."""
    empty = RunResult(run_id=record.run_id, query=record.query, status="failed", usage=record.usage)
    return (record.result or empty).model_copy(update={"errors": [cause]})
