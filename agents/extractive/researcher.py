"""The researcher that needs no model. It is also the stand-in when a model fails."""

import asyncio
from collections.abc import Container, Iterable, Mapping

from agents.extractive.brief import compose_brief, compose_summary
from agents.extractive.lines import QuotableLine, quotable_lines
from agents.extractive.matches import Matches
from agents.extractive.question import (
    as_query,
    parts_of,
    subject_to_summarise,
    without_framing,
)
from agents.extractive.quotations import opening_lines
from agents.extractive.selection import Selection
from agents.extractive.summary import excerpts, sources_to_summarise
from formats.parts import Wording
from models.evidence import Finding, Passage, Source
from models.plan import EvaluationResult, ExecutionPhase, ExecutionPlan, WorkerTask
from models.report import Report
from models.settings import Settings
from models.state import AgentState
from models.worker import Action, Review, WorkerState
from sources.library import Library

PASSAGES_PER_ACTION = 40
PASSAGES_COMPARED_BY_MEANING = 60
CHARACTERS_COMPARED_BY_MEANING = 200_000  # files that have no more are compared whole
FINDINGS_PER_STEP = 15
FINDING_WORDS = 50
NAMES_PER_QUERY = 8


class ExtractiveResearcher:
    def __init__(self, settings: Settings, library: Library | None) -> None:
        self._settings = settings
        self._searches_cost_requests = bool(library and (library.uses_web or library.retrievers))
        self._files = library.files if library else None
        self._meaning = library.meaning if library else None

    def passages_per_action(self, searches: int) -> int:
        return PASSAGES_COMPARED_BY_MEANING if self._meaning else PASSAGES_PER_ACTION

    async def clarify(self, state: AgentState) -> list[str]:
        return []

    async def plan(self, state: AgentState, max_tasks: int) -> ExecutionPlan:
        parts = state.identified_gaps or _parts(state)
        tasks = [self._task(f"t{n}", part, state) for n, part in enumerate(parts[:max_tasks], 1)]
        summary = "Search for the question, then for the names in the best passages."
        phase = ExecutionPhase(phase_id="p1", name="Search", worker_tasks=tasks)
        return ExecutionPlan(summary=summary, phases=[phase])

    async def review(self, worker: WorkerState) -> Review:
        task, known = worker.assignment.task, worker.result.evidence.passages
        if _is_summary(task):
            typical = await asyncio.to_thread(
                excerpts, worker.passages, self._settings.effort.quoted_words
            )
            quoted = [
                (each, opening_lines(quotable_lines(each), FINDING_WORDS), 1.0) for each in typical
            ]
            return Review(findings=[_finding(task, *each) for each in quoted])
        passages = [*known.values(), *worker.passages]
        selection = await self._select(task.name, passages, worker.sources)
        if not selection.coverage:  # a model's name for a task may be a mere label
            selection = await self._select(worker.assignment.question, passages, worker.sources)
        return await asyncio.to_thread(self._review, selection, worker)

    async def evaluate(self, state: AgentState) -> EvaluationResult:
        """Scores the share of the question's words that the best passages hold, and no more."""
        if any(map(_is_summary, state.tasks)):
            return EvaluationResult(is_complete=True, completeness_score=1)
        scores = {each.matches.question: each.coverage for each in await self._selections(state)}
        threshold = self._settings.completeness_threshold
        gaps = [part for part, score in scores.items() if score < threshold]
        least = min(1, *scores.values())
        return EvaluationResult(is_complete=not gaps, completeness_score=least, gaps=gaps)

    async def write(self, state: AgentState, report: Report) -> Report:
        wording, words = Wording(report.language), self._settings.effort.quoted_words
        evidence = state.evidence
        if any(map(_is_summary, state.tasks)):
            typical = excerpts(evidence.passages.values(), words)
            blocks = compose_summary(typical, evidence.sources, wording, words)
        else:
            blocks = await asyncio.to_thread(
                compose_brief, await self._selections(state), wording, words
            )
        return report.model_copy(update={"kind": "brief", "blocks": blocks})

    def _task(self, task_id: str, part: str, state: AgentState) -> WorkerTask:
        files = [*self._files.sources.values()] if self._files else []
        whole = sources_to_summarise(part, files)
        if whole or (whole is not None and (self._settings.urls or "://" in part)):
            names = [] if whole == files else [each.name for each in whole]
            return WorkerTask(
                task_id=task_id, name=part, sources=names, read_whole=True, needs_web_search=False
            )
        queries = [part if self._searches_cost_requests else without_framing(part), *state.guidance]
        is_small = 0 < sum(each.characters for each in files) <= CHARACTERS_COMPARED_BY_MEANING
        return WorkerTask(
            task_id=task_id,
            name=part,
            queries=[*dict.fromkeys(map(as_query, queries))],
            # No search by words would find what stands in another language.
            read_whole=bool(self._meaning) and is_small and subject_to_summarise(part) is None,
        )

    async def _select(
        self,
        question: str,
        passages: Iterable[Passage],
        sources: Mapping[str, Source],
        chosen_by_model: Container[str] = (),
    ) -> Selection:
        own = [*{passage.id: passage for passage in passages}.values()]
        files = None if self._searches_cost_requests else self._files
        weights = await files.weigh(without_framing(question)) if files else None
        closeness = await self._meaning.closeness(question, own) if self._meaning else {}
        return await asyncio.to_thread(
            lambda: Selection(Matches(question, own, sources, weights, closeness), chosen_by_model)
        )

    async def _selections(self, state: AgentState) -> list[Selection]:
        evidence = state.evidence
        earlier = state.earlier.evidence.findings if state.earlier else []
        unscored = (each for each in evidence.findings if not each.score and each not in earlier)
        chosen_by_model = {passage_id for finding in unscored for passage_id in finding.passage_ids}

        async def select(questions: Iterable[str]) -> list[Selection]:
            passages = evidence.passages.values()
            return [
                await self._select(q, passages, evidence.sources, chosen_by_model)
                for q in questions
            ]

        selections = await select(_parts(state))
        if any(each.answer or each.others for each in selections):
            return selections
        # A model's tasks may have found what the question's own words don't reach.
        return await select(task.name for task in state.tasks) or selections

    def _review(self, selection: Selection, worker: WorkerState) -> Review:
        matches, known = selection.matches, worker.result.evidence.passages
        chosen = [*selection.answer, *selection.others]
        # The next best are kept too: whether the best stands out is judged against them.
        kept = dict.fromkeys([*chosen, *matches.scores] if chosen else [])
        findings = [
            _finding(
                worker.assignment.task,
                matches.passages[at],
                selection.quote(at, FINDING_WORDS),
                matches.scores.get(at) or selection.coverage,
            )
            for at in [*kept][: max(FINDINGS_PER_STEP, len(selection.answer))]
            if matches.passages[at].id not in known
        ]
        actions = [
            each
            for each in self._next_searches(selection, worker)
            if each not in worker.result.actions
        ]
        most = 1 if self._searches_cost_requests else worker.actions_left
        return Review(findings=findings, actions=actions[:most])

    def _next_searches(self, selection: Selection, worker: WorkerState) -> list[Action]:
        if not (selection.chain_search and worker.actions_left):
            return []
        if self._searches_cost_requests:
            is_done = selection.coverage >= self._settings.completeness_threshold
            return [] if is_done else [*map(Action.search, selection.chain_search.next_queries(2))]
        queries = selection.chain_search.next_queries(NAMES_PER_QUERY)
        return [*map(Action.search, queries)]


def _parts(state: AgentState) -> list[str]:
    return parts_of(state.query, state.earlier.query if state.earlier else "")


def _is_summary(task: WorkerTask) -> bool:
    return task.read_whole and subject_to_summarise(task.name) is not None


def _finding(
    task: WorkerTask, passage: Passage, lines: list[QuotableLine], score: float
) -> Finding:
    statement = " ".join(line.text for line in lines)
    return Finding(task_id=task.task_id, statement=statement, passage_ids=[passage.id], score=score)
