"""The researcher that needs no model. It is also the stand-in when a model fails."""

import asyncio

from agents.extractive.analysis import analyse_passages
from agents.extractive.brief import compose
from agents.extractive.hops import next_queries
from agents.extractive.question import as_query, deed_in, names_in, parts_of, sides_of
from agents.extractive.quotations import quotation
from agents.extractive.selection import Selection
from models.evidence import Finding
from models.plan import EvaluationResult, ExecutionPhase, ExecutionPlan, WorkerTask
from models.report import Report
from models.settings import Settings
from models.state import AgentState
from models.worker import Action, Review, WorkerState
from sources.library import Library

PASSAGES_PER_ACTION = 40
FINDINGS_PER_STEP = 15
NAMES_SEARCHED = 4
NAMES_PER_QUERY = 8
FINDING_WORDS = 50


class ExtractiveResearcher:
    def __init__(self, settings: Settings, library: Library | None) -> None:
        self._settings = settings
        self._sparing = library is not None and library.uses_web

    def passages_per_action(self, searches: int) -> int:
        return PASSAGES_PER_ACTION

    async def clarify(self, state: AgentState) -> list[str]:
        return []

    async def plan(self, state: AgentState, max_tasks: int) -> ExecutionPlan:
        parts = state.identified_gaps or _parts(state)
        tasks = [
            WorkerTask(
                task_id=f"t{number}", name=part, queries=self._first_queries(part, state.guidance)
            )
            for number, part in enumerate(parts[:max_tasks], 1)
        ]
        summary = "Search for the question, then for the names in the best passages."
        phase = ExecutionPhase(phase_id="p1", name="Search", worker_tasks=tasks)
        return ExecutionPlan(summary=summary, phases=[phase])

    async def review(self, worker: WorkerState) -> Review:
        return await asyncio.to_thread(self._review, worker)

    async def evaluate(self, state: AgentState) -> EvaluationResult:
        """Scores the share of the question's words that the best passages hold, and no more."""
        scores = await asyncio.to_thread(_coverage, state)
        threshold = self._settings.completeness_threshold
        gaps = [part for part, score in scores.items() if score < threshold]
        least = min(1, *scores.values())
        return EvaluationResult(is_complete=not gaps, completeness_score=least, gaps=gaps)

    async def write(self, state: AgentState, report: Report) -> Report:
        language, settings = report.language, self._settings
        blocks = await asyncio.to_thread(lambda: compose(_selections(state), language, settings))
        return report.model_copy(update={"kind": "brief", "blocks": blocks})

    def _first_queries(self, part: str, guidance: list[str]) -> list[str]:
        others = sides_of(part) or ([] if self._sparing else names_in(part)[:NAMES_SEARCHED])
        if not self._sparing and (deed := deed_in(part)):
            verb, thing = deed
            others.append(f'"{thing} was {verb}"')  # as the answer is likely to be worded
        return [*dict.fromkeys(map(as_query, [part, *others, *guidance]))]

    def _review(self, worker: WorkerState) -> Review:
        task, known = worker.assignment.task, worker.result.evidence.passages
        candidates = analyse_passages([*known.values(), *worker.passages], worker.sources)
        selection = Selection(task.name, candidates)
        if not selection.answer:  # a model's name for a task may be a mere label
            selection = Selection(worker.assignment.question, candidates)
        # Later steps may tie in a passage that is not yet worth quoting, so more are kept.
        chosen = dict.fromkeys([*selection.answer, *selection.others, *selection.ranking])
        findings = [
            Finding(
                task_id=task.task_id,
                statement=" ".join(
                    line.text for line in quotation(candidate, selection.worth, FINDING_WORDS)
                ),
                passage_ids=[candidate.passage.id],
                score=selection.ranking.get(candidate) or selection.scorer.coverage([candidate]),
            )
            for candidate in [*chosen][:FINDINGS_PER_STEP]
            if candidate.passage.id not in known
        ]
        return Review(findings=findings, actions=self._next_actions(selection, worker))

    def _next_actions(self, selection: Selection, worker: WorkerState) -> list[Action]:
        if not (selection.chain_search and worker.actions_left):
            return []
        if selection.is_direct and worker.steps > 1:
            return []
        if self._sparing and selection.coverage >= self._settings.completeness_threshold:
            return []
        queries = next_queries(selection.chain_search, 2 if self._sparing else NAMES_PER_QUERY)
        new = [each for each in map(Action.search, queries) if each not in worker.result.actions]
        return new[: 1 if self._sparing else worker.actions_left]


def _parts(state: AgentState) -> list[str]:
    return parts_of(state.query, state.earlier.query if state.earlier else "")


def _selections(state: AgentState) -> list[Selection]:
    candidates = analyse_passages(state.evidence.passages.values(), state.evidence.sources)
    earlier = state.earlier.evidence.findings if state.earlier else []
    unscored = (each for each in state.evidence.findings if not each.score and each not in earlier)
    vouched = {passage_id for finding in unscored for passage_id in finding.passage_ids}
    for candidate in candidates:
        candidate.is_vouched = candidate.passage.id in vouched
    selections = [Selection(part, candidates) for part in _parts(state)]
    if any(each.answer for each in selections):
        return selections
    # A model's tasks may have found what the question's own words don't reach.
    return [Selection(task.name, candidates) for task in state.tasks] or selections


def _coverage(state: AgentState) -> dict[str, float]:
    return {each.scorer.question: each.coverage for each in _selections(state)}
