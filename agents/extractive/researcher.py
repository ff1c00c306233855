"""The researcher that needs no model. It is also the stand-in when a model fails."""

import asyncio

from agents.extractive.brief import compose
from agents.extractive.chains import Pool, clues_from
from agents.extractive.hops import next_queries
from agents.extractive.question import as_query, names_in, parts_of, sides_of
from agents.extractive.quotations import quotation
from models.evidence import Finding
from models.plan import EvaluationResult, ExecutionPhase, ExecutionPlan, WorkerTask
from models.report import Report
from models.settings import Settings
from models.state import AgentState
from models.worker import Action, Review, WorkerState
from sources.library import Library

FINDINGS_PER_STEP = 15
FINDING_WORDS = 50


class ExtractiveResearcher:
    passages_per_action = 24

    def __init__(self, settings: Settings, library: Library | None) -> None:
        self._settings = settings
        self._sparing = library is not None and library.uses_web

    async def clarify(self, state: AgentState) -> list[str]:
        return []

    async def plan(self, state: AgentState, max_tasks: int) -> ExecutionPlan:
        parts = state.identified_gaps or _parts(state)
        tasks = [
            WorkerTask(task_id=f"t{number}", name=part, queries=self._first_queries(part))
            for number, part in enumerate(parts[:max_tasks], 1)
        ]
        summary = "Search for the question, then for the names in the best passages."
        phase = ExecutionPhase(phase_id="p1", name="Search", worker_tasks=tasks)
        return ExecutionPlan(summary=summary, phases=[phase])

    async def review(self, worker: WorkerState) -> Review:
        return await asyncio.to_thread(self._review, worker)

    async def evaluate(self, state: AgentState) -> EvaluationResult:
        pools = await asyncio.to_thread(_pools, state)
        scores = [pool.coverage(pool.chains[0].clues if pool.chains else []) for pool in pools]
        threshold = self._settings.completeness_threshold
        gaps = [pool.question for pool, n in zip(pools, scores, strict=True) if n < threshold]
        score = max(0, min(1, sum(scores) / len(scores)))
        return EvaluationResult(is_complete=not gaps, completeness_score=score, gaps=gaps)

    async def write(self, state: AgentState, report: Report) -> Report:
        words = self._settings.effort.words
        blocks = await asyncio.to_thread(lambda: compose(_pools(state), report.language, words))
        return report.model_copy(update={"kind": "brief", "blocks": blocks})

    def _first_queries(self, part: str) -> list[str]:
        others = sides_of(part) or ([] if self._sparing else names_in(part)[:4])
        return [*dict.fromkeys(map(as_query, [part, *others]))]

    def _review(self, worker: WorkerState) -> Review:
        task, known = worker.assignment.task, worker.result.evidence
        clues = clues_from([*known.passages.values(), *worker.passages], worker.sources)
        pool = Pool(task.name, clues)
        findings = [
            Finding(
                task_id=task.task_id,
                statement=" ".join(quotation(clue.passage.text, pool.weights, FINDING_WORDS)),
                passage_ids=[clue.passage.id],
                score=score,
            )
            for clue, score in [*pool.scores.items()][:FINDINGS_PER_STEP]
            if clue.passage.id not in known.passages
        ]
        actions = [Action.search(query) for query in next_queries(pool)]
        actions = [action for action in actions if action not in worker.result.actions]
        return Review(
            findings=findings, actions=actions[: 1 if self._sparing else worker.actions_left]
        )


def _parts(state: AgentState) -> list[str]:
    return parts_of(state.query, state.earlier.query if state.earlier else "")


def _pools(state: AgentState) -> list[Pool]:
    clues = clues_from(state.evidence.passages.values(), state.evidence.sources)
    return [Pool(part, clues) for part in _parts(state)]
