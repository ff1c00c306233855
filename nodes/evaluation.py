"""Evaluation: the researcher scores the findings, and code decides whether to go round again."""

from models.errors import RunError
from models.events import Evaluated
from models.plan import EvaluationResult
from models.report import CAP_REASONS, StopReason
from models.settings import NO_MODEL, Settings
from models.state import AgentState
from nodes.context import Run
from nodes.planning import actions_left
from nodes.unfinished import has_met_outage, what_failed


async def evaluation(state: AgentState, run: Run) -> AgentState:
    if run.owes_retry and has_met_outage(state) and not state.stop_reason:
        return state.model_copy(update={"stop_reason": "outage", "status": "planning"})
    stalled = bool(state.evaluation) and len(state.evidence.passages) == state.passages_evaluated
    if not stalled:
        state.evaluation = await _evaluate(state, run)
        state.passages_evaluated = len(state.evidence.passages)
        run.emit(Evaluated(evaluation=state.evaluation))
    assert state.evaluation
    state.identified_gaps = state.evaluation.gaps
    state.stop_reason = state.stop_reason or _why_stop(state, run, stalled=stalled)
    if state.must_plan and not state.stop_reason:
        state.identified_gaps = [*dict.fromkeys([*state.identified_gaps, state.query])]
    state.ready_for_synthesis = bool(state.stop_reason)
    # A resume gets back the actions that failed, but no money, tokens or time.
    is_short_of_actions = state.stop_reason == "max_iter" and not state.evidence.findings
    may_be_outage = is_short_of_actions or state.stop_reason not in ("", *CAP_REASONS)
    if may_be_outage and _is_outage(state, run):
        state.stop_reason = "outage"
        if not (state.evidence.findings or state.revision):
            raise RunError(what_failed(state))
    state.status = "synthesizing" if state.ready_for_synthesis else "planning"
    return state


def skips_evaluator(settings: Settings, model: str) -> bool:
    """A quick run could not act on a model's verdict, so it doesn't wait for one."""
    return settings.depth == "quick" and settings.effort.rounds == 1 and model != NO_MODEL


def _is_outage(state: AgentState, run: Run) -> bool:
    """Whether it would be wrong to say that there was no more to find.

    A page that is down beside others that were read does not overturn the evaluator's verdict.
    """
    state.failed_calls = state.failed_calls + run.take_failed_calls()
    is_empty_handed = state.stop_reason == "nothing_new" or not state.evidence.findings
    return any(call.may_pass for call in state.failed_calls) or any(
        each.search_failed or each.is_lost or (each.problems and is_empty_handed)
        for each in state.unfinished
    )


async def _evaluate(state: AgentState, run: Run) -> EvaluationResult:
    skipped = skips_evaluator(run.settings, run.model_name)
    if skipped or state.revision or state.stop_reason or not state.evidence.findings:
        return _by_tasks(state)
    verdict, error, state.stop_reason = await run.decide(
        "The evaluation", lambda agent: agent.evaluate(state)
    )
    if error:
        state.errors.append(error)
    return verdict


def _by_tasks(state: AgentState) -> EvaluationResult:
    """The share of the tasks that found anything."""
    answered = {task.name for task in state.tasks if task.output}
    gaps = [task.name for task in state.tasks if task.name not in answered]
    if not state.tasks and not state.evidence.findings:
        return EvaluationResult(
            is_complete=False, completeness_score=0, gaps=[state.query], judged=False
        )
    score = 1 - len(gaps) / max(len(state.tasks), 1)
    unfound = {point for task in state.tasks if not task.output for point in task.covers}
    unfound.difference_update(point for task in state.tasks if task.output for point in task.covers)
    points = [number for number, point in enumerate(state.must_cover, 1) if point in unfound]
    return EvaluationResult(
        is_complete=not gaps, completeness_score=score, gaps=gaps, open_points=points, judged=False
    )


def _why_stop(state: AgentState, run: Run, *, stalled: bool) -> StopReason:
    assert state.evaluation
    effort = run.settings.effort
    if state.must_plan:
        return run.budget.research_cap_reached()
    if state.revision:  # it researches once, for what it lacks
        return "max_rounds"
    is_enough = state.evaluation.completeness_score >= run.settings.completeness_threshold
    if is_enough and not state.evaluation.judged and _lacked_actions(state, run):
        return "max_iter"  # the score is only of the tasks that there was room for
    if is_enough and not run.settings.lists_rows:  # which goes on while it finds new rows
        return "complete"
    if stalled or not state.identified_gaps:
        return "nothing_new"
    if actions_left(state, effort, first_round=False) <= 0:
        return "max_iter"
    if state.planning_iteration >= effort.rounds:
        return "max_rounds"
    return run.budget.research_cap_reached()


def _lacked_actions(state: AgentState, run: Run) -> bool:
    """Whether --max-iter kept a task out of the plan, or a planned search from being made."""
    not_taken = any(not (each.problems or each.model_failed) for each in state.unfinished)
    is_spent = actions_left(state, run.settings.effort, first_round=False) <= 0
    return bool(run.settings.max_iter and is_spent and (state.sized_down_by or not_taken))
