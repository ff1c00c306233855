"""What the caps have no room for yet waits, as pending tasks, in a last phase of the plan."""

from collections.abc import Sequence

from agents.research_size import first_actions
from models.plan import ExecutionPhase, WorkerTask
from models.state import AgentState
from models.worker import Action

_WAITING = "Further searches"


def share_out(state: AgentState, searches: int) -> dict[str, int]:
    """Actions by task id. Each task gets one, then those it planned, and then all get more."""
    assert state.plan
    phases = state.plan.phases[state.current_phase_index :]
    tasks = [each for phase in phases for each in phase.worker_tasks]
    turns = sorted(
        (turn >= first_actions(each), turn, place)
        for place, each in enumerate(tasks)
        for turn in range(searches)
    )
    places = [place for _, _, place in turns[:searches]]
    return {each.task_id: places.count(place) for place, each in enumerate(tasks)}


def postpone_the_rest(state: AgentState, shares: dict[str, int]) -> None:
    """Leaves in the current phase only what its tasks have actions for."""
    assert state.plan
    phase = state.plan.phases[state.current_phase_index]
    for task in list(phase.worker_tasks):
        share = shares[task.task_id]
        if not share:
            _waiting(state).worker_tasks.append(task)
            phase.worker_tasks.remove(task)
        elif not task.read_whole and (rest := task.queries[max(share - len(task.sql), 0) :]):
            task.queries = task.queries[: -len(rest)]
            _go_on_later(state, task, rest)


def postpone_actions(state: AgentState, task: WorkerTask, actions: Sequence[Action]) -> None:
    """A worker's wishes, as a task. With no queries, that starts from what was found."""
    wanted = [query for each in actions if isinstance(query := each.arguments.get("query"), str)]
    planned = {*state.searched, *(query for each in state.tasks for query in each.queries)}
    queries = [query for query in dict.fromkeys(wanted) if query not in planned]
    if queries or len(wanted) < len(actions):
        _go_on_later(state, task, queries)


def continues_another(task: WorkerTask, state: AgentState) -> bool:
    """Whether it only makes searches that a finished task had no room for."""
    assert state.plan
    is_waiting = state.plan.phases[state.current_phase_index].name == _WAITING
    finished = {each.name for each in state.plan.tasks if each.status != "pending"}
    return is_waiting and bool(task.queries) and task.name in finished


def _go_on_later(state: AgentState, task: WorkerTask, queries: list[str]) -> None:
    waiting = _waiting(state).worker_tasks
    if same := next((each for each in waiting if each.name == task.name), None):
        same.queries = [*same.queries, *queries]
        return
    task_id = f"t{len(state.tasks) + 1}"
    fresh = {"task_id": task_id, "status": "pending", "output": None, "read_whole": False}
    waiting.append(task.model_copy(update={**fresh, "queries": queries, "sql": []}))


def _waiting(state: AgentState) -> ExecutionPhase:
    assert state.plan
    state.plan_history[-1] = state.plan
    phases = state.plan.phases
    if phases[-1].name != _WAITING or state.current_phase_index == len(phases) - 1:
        phase_id = f"p{sum(len(each.phases) for each in state.plan_history) + 1}"
        phases.append(ExecutionPhase(phase_id=phase_id, name=_WAITING, worker_tasks=[]))
    return phases[-1]
