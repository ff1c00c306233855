"""Runs that are stored as they go, so that they can be resumed, followed up and saved again."""

import asyncio
import builtins
from collections.abc import AsyncGenerator, Coroutine, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from documents.options import Reader
from environment.variables import read_variables, research_home
from models.errors import NoReportError, SettingsError
from models.events import Emit, Event, Paused, ignore_event
from models.plan import Reply
from models.run import RunRecord, RunSummary
from models.settings import Settings
from models.usage import Role
from models.versions import Revision, SourceCheck
from runs.cancelling import cancel_and_wait
from runs.creating import follow_up_of, new_run
from runs.host import Host
from runs.retry import retry_of
from runs.uploads import discard, workspace
from runs.versions import add_version, finished_report, requested_revision
from store.lease import RunLease, delete_run, locked
from store.opening import open_database
from store.runs import RunStore
from text.normalising import fold

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.tools import BaseTool

    from llm.endpoint import ChatModel
    from nodes.choices import OwnSources


class Runs:
    """Use as `async with Runs() as runs`. Leaving the block interrupts what is still running.

    Runs are kept in `home`, else in `RESEARCH_DATABASE_URL`, else in `RESEARCH_HOME`. `models`,
    `tools`, `sources`, `readers` and `embeddings` are those of `create_research_graph`; give them
    again when resuming. Any unique start of a run id stands for the run.
    """

    def __init__(
        self,
        home: Path | str | None = None,
        *,
        models: "ChatModel | Mapping[Role, ChatModel] | None" = None,
        tools: Sequence["BaseTool"] = (),
        sources: "OwnSources" = (),
        readers: Sequence[Reader] = (),
        embeddings: "Embeddings | None" = None,
    ) -> None:
        variables = read_variables()
        folder = Path(home).expanduser() if home else research_home(variables)
        self._host = Host(folder.absolute(), variables, models, tools, sources, readers, embeddings)
        self._database_url = None if home else variables.get("RESEARCH_DATABASE_URL")
        self._opened: RunStore | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        self._opened = RunStore(await open_database(self._host.home, self._database_url))
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await cancel_and_wait(*self._tasks)
        finally:
            database, self._opened = self._store.database, None
            web, self._host.shared_web = self._host.shared_web, None
            await database.close()
            if web:
                await web.aclose()

    async def create(self, query: str, *, settings: Settings | None = None) -> str:
        """Stores a new run and returns its id. Nothing is spent until it is run."""
        return await self._store.add(await new_run(query, settings, self._host))

    async def follow_up(self, run_id: str, query: str, *, settings: Settings | None = None) -> str:
        """Like `create`, for a run that starts from another's evidence, models and sources."""
        earlier = await self.get(run_id)
        run = await follow_up_of(self._store, earlier, query, settings, self._host)
        return await self._store.add(run)

    async def revise(
        self,
        run_id: str,
        instruction: str | None = None,
        *,
        markdown: str | None = None,
        settings: Settings | None = None,
    ) -> str:
        """Like `create`, for the version that an instruction or the edited `markdown` makes."""
        earlier = await self.get(run_id)
        revision = requested_revision(earlier, instruction, markdown, self._host.variables)
        return await add_version(self._store, earlier, revision, settings, self._host.variables)

    async def refresh(self, run_id: str, *, settings: Settings | None = None) -> str:
        """Like `create`, for a version that reads the sources again and looks for newer ones."""
        earlier = await self.get(run_id)
        revision = Revision(kind="refresh", previous_version=earlier.run_id)
        return await add_version(self._store, earlier, revision, settings, self._host.variables)

    async def retry(self, run_id: str, *, settings: Settings | None = None) -> str:
        """Like `create`, for a version that does only what failed, or what a cap cut."""
        run = await retry_of(self._store, await self.get(run_id), settings, self._host.variables)
        return await self._store.add(run)

    async def check_sources(self, run_id: str, *, settings: Settings | None = None) -> SourceCheck:
        """Which claims no longer stand, and which sources cannot be read. Nothing is stored."""
        from runs.source_check import check_sources

        return await check_sources(await self.get(run_id), settings, self._store, self._host)

    async def accept(
        self,
        run_id: str,
        claim_id: str,
        *,
        note: str = "",
        by: str | None = None,
        undo: bool = False,
    ) -> RunRecord:
        """Records who stands by a flagged claim, and why. `by` defaults to the login name."""
        from runs.acceptance import new_acceptance, record_acceptance

        finished_report(record := await self.get(run_id))
        acceptance = None if undo else new_acceptance(note, by, self._host.variables)
        await self._store.change_result(
            record.run_id, lambda result: record_acceptance(result, claim_id, acceptance)
        )
        return await self.get(record.run_id)

    async def stream(
        self, run_id: str, *, reply: Reply | None = None
    ) -> AsyncGenerator[Event, None]:
        """Starts or resumes the run. The events end with its result, or with `Paused`."""
        events: asyncio.Queue[Event | None] = asyncio.Queue()
        task = self._spawn(self._reply_and_carry_out(run_id, reply, events.put_nowait))
        task.add_done_callback(lambda _: events.put_nowait(None))
        try:
            while event := await events.get():
                if isinstance(event, Paused):  # free the run first: the caller may reply at once
                    await asyncio.wait([task])
                yield event
            await task
        finally:
            await cancel_and_wait(task)

    async def run(self, run_id: str, *, reply: Reply | None = None) -> RunRecord:
        """`stream` without the events."""
        await self._spawn(self._reply_and_carry_out(run_id, reply, ignore_event))
        return await self.get(run_id)

    async def get(self, run_id: str) -> RunRecord:
        return await self._store.record(await self._store.find(run_id))

    async def list(self, *, search: str = "") -> builtins.list[RunSummary]:
        """The runs whose question or id holds every word of `search`, newest first.

        Case and accents are ignored. The rows of batches are listed only by a search.
        """
        words = fold(search).split()
        return [
            run
            for run in await self._store.summaries(of_batches=bool(words))
            if all(word in fold(f"{run.run_id} {run.query}") for word in words)
        ]

    async def export(self, run_id: str, path: Path | str) -> None:
        """Saves the report in the format of the file's extension."""
        from formats.export import save_result

        record = await self.get(run_id)
        if record.result is None:
            raise NoReportError(f"Run {record.run_id} has no report yet. Resume it first.")
        cited = [source.id for source in record.result.sources]
        documents = await self._store.documents(record.run_id, cited)
        result = record.result
        await asyncio.to_thread(lambda: save_result(result, Path(path).expanduser(), documents))

    async def delete(self, run_id: str, *, from_index: bool = False) -> None:
        """Removes the run and all that was stored for it. A running one must be stopped first.

        `from_index` also takes the files of its `docs` out of the index that runs share.
        """
        run_id = await self._store.find(run_id)
        async with locked(self._store.database, run_id):
            if from_index:  # first, since a deleted run could not say which files were its own
                from retrieval.index_clearing import clear_from_index

                docs = (await self._store.record(run_id)).settings.docs
                await asyncio.to_thread(clear_from_index, self._host.home / "index", docs)
            await delete_run(self._store.database, run_id)
            await discard(workspace(self._host.home, run_id))

    @property
    def _store(self) -> RunStore:
        if self._opened is None:
            raise SettingsError("The runs are not open. Use: async with Runs() as runs")
        return self._opened

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _reply_and_carry_out(self, run_id: str, reply: Reply | None, listener: Emit) -> None:
        """A new run whose settings are refused is deleted, since its caller gets the error."""
        record = await self.get(run_id)
        if reply:
            await self._store.leave_reply(record.run_id, reply)
        try:
            await self._carry_out(record.run_id, listener)
        except SettingsError:
            if record.status == "created" and _never_began(await self.get(record.run_id)):
                await self.delete(record.run_id)
            raise

    async def _carry_out(self, run_id: str, listener: Emit) -> None:
        database = self._store.database
        async with locked(database, run_id):
            record = await self._store.record(run_id)
            lease = RunLease(database, run_id)
            if await lease.take():
                from runs.execution import Execution

                await Execution(self._host, lease, record, listener).carry_out()
            elif record.pause:
                listener(Paused(pause=record.pause))


def store_of(runs: Runs) -> RunStore:
    """For our own front ends. Not public."""
    return runs._store


def _never_began(record: RunRecord) -> bool:
    return record.plan is None and not record.usage.model_calls
