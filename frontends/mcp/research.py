"""The MCP tools that start and follow work. An assistant's model reads their docstrings."""

import asyncio
import itertools
import time
from collections.abc import Collection
from functools import partial
from typing import Annotated, get_args

from mcp.server.mcpserver import Context
from pydantic import Field

from frontends.mcp.outcome import (
    OutcomeStatus,
    RunOutcome,
    SourceCheckAnswer,
    describe_progress,
    outcome_of,
)
from frontends.mcp.verifications import ID_PREFIX, Verifications
from frontends.progress import Progress
from models.errors import SettingsError
from models.settings import Depth, Settings
from runs.dispatch import Dispatcher
from runs.versions import OF_ONE_QUESTION

_SECONDS_BETWEEN_LOOKS = 0.25
_MOST_SECONDS_OF_SILENCE = 5
_DEPTHS: tuple[Depth, ...] = get_args(Depth)
# A run stored with other values of these was not started under this server's rules.
_RESTRICTIONS = {"max_iter", "max_cost", "max_tokens", "max_time", "max_rounds"}
_RESTRICTIONS |= {"docs", "search", "urls", "include_domains", "exclude_domains", "since"}
_RESTRICTIONS |= {"mcp_config", "allow_hosts", "approve"}

QuestionArgument = Annotated[
    str, Field(description="Complete in itself, since the researcher sees none of this chat.")
]
RunIdArgument = Annotated[str, Field(description="The run_id that an earlier call returned.")]


class ResearchTools:
    def __init__(self, runs: Dispatcher, settings: Settings, deepest: Depth, wait: float) -> None:
        self._runs, self._settings, self._deepest, self._wait = runs, settings, deepest, wait
        self._verifications = Verifications()

    async def aclose(self) -> None:
        await self._verifications.aclose()

    async def start_research(
        self,
        context: Context,
        question: QuestionArgument,
        depth: Annotated[
            Depth | None,
            Field(description="quick for a fact or an overview; deep only if the user asks."),
        ] = None,
    ) -> RunOutcome:
        """Research a question in many sources and write a cited, checked report.

        Returns the report if it is ready soon, or else a run_id to pass to check_research.
        The report is in the language of the question.
        """
        depth = depth or self._settings.depth
        if self._is_too_deep(depth):
            raise SettingsError(f"This server goes no deeper than {self._deepest}.")
        settings = self._settings.model_copy(update={"depth": depth})
        return await self._start(context, await self._runs.create(question, settings=settings))

    async def check_research(self, context: Context, run_id: RunIdArgument) -> RunOutcome:
        """Wait a while for a run or verification. Returns its progress, or its report once done.

        It does the waiting for you, so call it again at once while the status is running.
        """
        run_id = await self._find(run_id)
        deadline, steps = time.monotonic() + self._wait, itertools.count(1)
        progress = Progress(is_verification=bool(await self._runs.store.verified_upload(run_id)))
        seen, reported, reported_at = 0, "", 0.0
        while (outcome := await self._outcome(run_id)).status == "running":
            if run_id in self._verifications:
                outcome.progress = "Checking claims against their sources"
            else:
                for number, event in await self._runs.store.events(run_id, seen):
                    seen = number
                    progress.apply(event)
                outcome.progress, outcome.cost_usd = (
                    describe_progress(progress),
                    progress.usage.cost_usd,
                )
            now = time.monotonic()
            if outcome.progress != reported or now - reported_at > _MOST_SECONDS_OF_SILENCE:
                reported, reported_at = outcome.progress, now
                await context.report_progress(next(steps), message=f"Run {run_id}: {reported}")
            if now >= deadline:
                break
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        return outcome

    async def get_report(
        self,
        run_id: RunIdArgument,
        with_quotes: Annotated[
            bool, Field(description="Add every claim with the passages behind it. This is long.")
        ] = False,
    ) -> RunOutcome:
        """Return the report of a finished run or verification, also one from an earlier chat."""
        return await self._outcome(await self._find(run_id), all_claims=with_quotes)

    async def ask_follow_up(
        self, context: Context, run_id: RunIdArgument, question: QuestionArgument
    ) -> RunOutcome:
        """Answer a further question from a finished run's evidence, researching only what it lacks.

        Cheaper than start_research on the same subject. The answer has a run_id of its own.
        """
        settings = await self._settings_after(run_id)
        return await self._start(
            context, await self._runs.follow_up(run_id, question, settings=settings)
        )

    async def revise_report(
        self,
        context: Context,
        run_id: RunIdArgument,
        instruction: Annotated[
            str | None, Field(description="What to change, such as a section to drop or expand.")
        ] = None,
        markdown: Annotated[
            str | None, Field(description="In place of an instruction: the whole report, edited.")
        ] = None,
    ) -> RunOutcome:
        """Change a finished report. Only what changes is researched, written and checked again.

        The new version has a run_id of its own, and the earlier one stays as it is.
        """
        settings = await self._settings_after(run_id, without=OF_ONE_QUESTION)
        new = await self._runs.revise(run_id, instruction, markdown=markdown, settings=settings)
        return await self._start(context, new)

    async def refresh_report(self, context: Context, run_id: RunIdArgument) -> RunOutcome:
        """Bring a finished report up to date, from its own sources and from newer ones.

        The new version opens with what changed, and has a run_id of its own.
        """
        settings = await self._settings_after(run_id, without=OF_ONE_QUESTION)
        return await self._start(context, await self._runs.refresh(run_id, settings=settings))

    async def check_sources(self, run_id: RunIdArgument) -> SourceCheckAnswer:
        """Say which claims of a finished report no longer stand in their sources. It is free.

        A source that cannot be read is listed apart, and is no sign of a change.
        """
        settings = await self._settings_after(run_id, without=OF_ONE_QUESTION)
        check = await self._runs.check_sources(run_id, settings=settings)
        return SourceCheckAnswer(**dict(check))

    async def verify_report(
        self,
        context: Context,
        text: Annotated[
            str, Field(description="The report itself as Markdown, with its links or references.")
        ],
    ) -> RunOutcome:
        """Check any report, your own draft included, against the sources it cites.

        Each claim gets a verdict: quoted (verbatim in the source), supported, unchecked (its
        figures and names match, but no model judged it), unsupported, or unverifiable (its source
        could not be read). A long check returns a run_id to pass to check_research.
        """
        from evidence.verify.run import verify_text

        run_id = self._verifications.start(partial(verify_text, text, settings=self._settings))
        return await self.check_research(context, run_id)

    async def verify_against_documents(
        self,
        context: Context,
        text: Annotated[str, Field(description="Markdown or plain text. It needs no citations.")],
    ) -> RunOutcome:
        """Check any text, such as your own answer, against the user's documents alone.

        Each sentence is matched to the passages that bear on it, or to the file that it cites as
        [name.pdf]. The verdicts are those of verify_report.
        """
        from evidence.verify.run import verify_against_docs

        run_id = self._verifications.start(partial(verify_against_docs, text, self._settings))
        return await self.check_research(context, run_id)

    async def stop_research(self, run_id: RunIdArgument) -> RunOutcome:
        """Stop a run or verification, so that nothing more is spent. A run can be resumed."""
        run_id = await self._find(run_id)
        if run_id in self._verifications:
            await self._verifications.stop(run_id)
        else:
            await self._runs.stop(run_id)
        return await self._outcome(run_id)

    async def resume_research(self, context: Context, run_id: RunIdArgument) -> RunOutcome:
        """Go on with an interrupted run from where it stopped. Finished work is not repeated."""
        run = await self._runs.get(await self._find_run(run_id))
        ours = all(
            getattr(run.settings, name) == getattr(self._settings, name) for name in _RESTRICTIONS
        )
        if run.resumable and (self._is_too_deep(run.settings.depth) or not ours):
            raise SettingsError(
                "That run has other caps or sources than this server. "
                f"The user can go on with it in a terminal: research resume {run.run_id}"
            )
        return await self._start(context, run.run_id)

    async def _settings_after(self, run_id: str, without: Collection[str] = ()) -> Settings:
        """Every field but `without` is set, so no cap, file or server of the run is inherited."""
        earlier = await self._runs.get(await self._find_run(run_id))
        if await self._runs.is_active(earlier.run_id):
            raise SettingsError("That run is not finished. Wait for it with check_research.")
        depth = min(earlier.settings.depth, self._deepest, key=_DEPTHS.index)
        return Settings.model_validate(
            self._settings.model_dump(exclude=set(without)) | {"depth": depth}
        )

    async def _start(self, context: Context, run_id: str) -> RunOutcome:
        await self._runs.start(run_id)
        return await self.check_research(context, run_id)

    async def _find(self, run_id: str) -> str:
        if run_id in self._verifications:
            return run_id
        return await self._find_run(run_id)

    async def _find_run(self, run_id: str) -> str:
        if run_id in self._verifications:
            raise SettingsError("A verification cannot be followed up, revised or resumed.")
        if run_id.startswith(ID_PREFIX):
            raise SettingsError("A verification is not stored. Call verify_report again.")
        return await self._runs.store.find(run_id)

    async def _outcome(self, run_id: str, *, all_claims: bool = False) -> RunOutcome:
        if run_id in self._verifications:
            return self._verifications.outcome(run_id, all_claims=all_claims)
        if await self._runs.is_active(run_id):
            return outcome_of(run_id, "running")
        run = await self._runs.get(run_id)
        status: OutcomeStatus = (
            run.status if run.status in ("completed", "failed") else "interrupted"
        )
        return outcome_of(run_id, status, run.result, all_claims=all_claims)

    def _is_too_deep(self, depth: Depth) -> bool:
        return _DEPTHS.index(depth) > _DEPTHS.index(self._deepest)
