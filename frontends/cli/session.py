"""One stored run at the terminal: its progress, its questions to the user, and its report."""

import argparse
import asyncio
import sys
from contextlib import ExitStack, aclosing, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

from frontends.cli.approval import ask_user
from frontends.cli.interrupts import if_interrupted
from frontends.cli.log import Log
from frontends.cli.output import check_output, default_destination, show_result
from frontends.cli.plan_mirror import PlanMirror
from frontends.cli.terminal import can_redraw, command_line, listed_lines, say
from frontends.progress import Progress
from models.errors import ResearchError, SettingsError
from models.events import SourceRead
from models.plan import Reply
from models.result import RunResult
from models.run import RunRecord
from runs.stored import Runs, store_of
from store.errors import StoreError

if TYPE_CHECKING:
    from frontends.cli.dashboard import Dashboard


class Session:
    def __init__(self, runs: Runs, run_id: str, args: argparse.Namespace) -> None:
        self._runs, self._run_id, self._args = runs, run_id, args
        self._output: Path | None = args.output
        self._progress = Progress()
        self._mirror = PlanMirror(self._progress)

    async def finish(self) -> int:
        """Take the run as far as it goes, deliver what there is, and return the exit code."""
        # The hint repeats -o, since a run that has just ended no longer stores its destination.
        with if_interrupted(lambda: say(self._how_to_resume(self._output))):
            record = await self._runs.get(self._run_id)
            self._run_id = record.run_id  # the user may have typed only its start
            self._args.run_id = record.run_id  # so that a failure printed as JSON names the run
            self._args.query = self._progress.query = record.query
            await self._restore(record)
            if record.status not in ("waiting", "completed", "failed"):
                record = await self._watch(record, None)
            while record.status == "waiting" and (reply := await self._ask(record)):
                record = await self._watch(record, reply)
            code = await self._deliver(record)
            if record.resumable:
                say(self._how_to_resume())
            elif record.result and record.result.retryable:
                command = command_line("resume", self._run_id, "--retry")
                say(f"To do what failed, or what a cap cut: {command}")
            return code

    async def _restore(self, record: RunRecord) -> None:
        """The plan, sources and destination that the run had before it was stopped."""
        store = store_of(self._runs)
        self._progress.plan = record.plan
        self._progress.is_verification = bool(await store.verified_upload(record.run_id))
        events = await store.events(record.run_id)
        self._progress.sources = {each.url for _, each in events if isinstance(each, SourceRead)}
        if not record.resumable:
            return
        if self._output:
            await store.note_destination(record.run_id, self._output.absolute())
        elif remembered := await store.destination(record.run_id):
            check_output(remembered, may_have_fields=True)
            self._output = remembered

    async def _watch(self, record: RunRecord, reply: Reply | None) -> RunRecord:
        self._progress.start_clock(record.usage)
        view = self._view()
        with ExitStack() as stack, if_interrupted(stack.close), if_interrupted(view.close):
            stack.enter_context(redirect_stdout(sys.stderr))  # a user's tool may print
            view.open()
            try:
                async with aclosing(self._runs.stream(self._run_id, reply=reply)) as events:
                    async for event in events:
                        if self._progress.is_news(event):
                            view.show(event)
                            await self._mirror.update(event)
            except SettingsError:
                # A new run whose settings were refused is deleted, so its id must not be shown.
                if not await self._runs.list(search=self._run_id):
                    self._args.run_id = ""
                raise
            except StoreError as error:
                raise StoreError(f"{error}\n{self._how_to_resume()}") from error
            finally:
                view.close()
        return await self._runs.get(self._run_id)

    def _view(self) -> "Dashboard | Log":
        if self._args.verbose or not can_redraw():
            return Log(self._progress)
        from frontends.cli.dashboard import Dashboard

        return Dashboard(self._progress)

    async def _ask(self, record: RunRecord) -> Reply | None:
        return await asyncio.to_thread(ask_user, record.pause) if record.pause else None

    async def _deliver(self, record: RunRecord) -> int:
        result = record.result or RunResult(
            run_id=record.run_id,
            query=record.query,
            status="failed",
            errors=["The run waits for your reply." if record.pause else "The run was stopped."],
            usage=record.usage,
        )
        if result.status == "failed":
            show_result(result, as_json=self._args.json)
            not_yet_shown = [
                error for error in result.errors if error not in self._progress.notices
            ]
            lines = [line for error in not_yet_shown for line in listed_lines(error)]
            say("\n".join([*lines, "No report was written."]))
            return 1
        path = self._output or default_destination(record.query)
        fault = await self._save(path)
        if fault:
            result = result.model_copy(update={"errors": [*result.errors, fault]})
        show_result(result, as_json=self._args.json)
        say(fault or f"Saved to {path} (run {self._run_id})")
        if record.resumable:
            say("The run stopped early, so this is a brief of what it had found.")
        return 1 if fault else 0

    async def _save(self, path: Path) -> str:
        """What went wrong, if anything."""
        try:
            await self._runs.export(self._run_id, path)
        except (ResearchError, OSError) as error:
            again = command_line("export", self._run_id, "-o", path)
            return f"Could not save {path}: {error}\nThe report is stored. To save it: {again}"
        return ""

    def _how_to_resume(self, output: Path | None = None) -> str:
        options = ("-o", output) if output else ()
        return f"To go on with this run: {command_line('resume', self._run_id, *options)}"
