"""Asks how much the caps have room for, before planning and before each phase."""

from agents.research_size import PlanSize, ResearchSize, Sizer, first_actions, material_of
from llm.charges import Amount
from llm.forecast import Forecast
from models.evidence import Finding
from models.plan import WorkerTask
from models.report import CAP_REASONS, StopReason
from models.state import AgentState
from nodes.context import Run
from nodes.postponing import postpone_the_rest, share_out

EXTRA_PHASES = 3  # of a round, for work that had to wait
SIZED_DOWN = "The plan was sized down to fit"


async def size_plan(state: AgentState, run: Run, most_tasks: int, attempt: int = 1) -> PlanSize:
    whole = PlanSize(tasks=most_tasks)
    if not run.models:
        return whole
    key = f"plan {state.planning_iteration} {len(state.guidance)} {attempt}"
    return await run.models.sized(key, whole, lambda f: _sizer(state, run, f).plan(most_tasks))


async def size_research(
    state: AgentState, run: Run, most_actions: int, *, may_stop: bool = False
) -> ResearchSize:
    """For the phases that remain, or with none for one more search."""
    assert state.plan
    phases = state.plan.phases[state.current_phase_index :]
    tasks = [each for phase in phases for each in phase.worker_tasks]
    tasks = tasks or [WorkerTask(task_id="", name="")]
    whole = _usual_size(state, run, most_actions)
    if not run.models:
        await run.budget.hold_back(Amount())  # a brief costs nothing to write
        return whole

    def decide(forecast: Forecast) -> ResearchSize:
        return _sizer(state, run, forecast).research(
            tasks, len(phases) or 1, most_actions, may_stop=may_stop
        )

    # After an outage the phases are rearranged, so an index alone can come up twice.
    ids = " ".join(phase.phase_id for phase in state.plan.phases)
    key = f"research {state.planning_iteration} {ids} {state.current_phase_index} {may_stop}"
    size = await run.models.sized(key, whole, decide)
    # Whole files, a list's rows and earlier evidence are in no forecast, so keep the usual share.
    is_forecast = not (state.earlier or run.settings.lists_rows or any(e.read_whole for e in tasks))
    if run.budget.has_spending_cap and is_forecast:
        await run.budget.hold_back(size.for_writing)
    return size if size.cap else whole


def _usual_size(state: AgentState, run: Run, most_actions: int) -> ResearchSize:
    assert state.plan
    phases = state.plan.phases[state.current_phase_index :][:1]
    searches = sum(len(each.queries) or 1 for phase in phases for each in phase.worker_tasks)
    passages = run.researcher.passages_per_action(searches or 1)
    return ResearchSize(searches=most_actions, passages=passages, reads=True)


def fit_phase(state: AgentState, run: Run, size: ResearchSize) -> dict[str, int]:
    """The actions that each task can afford, by its id. Empty if the caps have room for all."""
    if not size.cap:
        return {}
    usual = _usual_size(state, run, size.searches).passages
    if size.passages < usual and not state.current_phase_index:
        note_sized_down(state, size.cap, f"{size.passages} passages of each search, not {usual}")
    shares = share_out(state, size.searches)
    postpone_the_rest(state, shares)
    return shares


async def stop_at_the_caps(state: AgentState, run: Run, most_actions: int) -> None:
    """After a phase. If more was wanted and no search more would fit, research ends here."""
    assert state.plan
    index = state.current_phase_index
    waiting = [each for phase in state.plan.phases[index:] for each in phase.worker_tasks]
    if not state.stop_reason and (waiting or state.sized_down_by):
        size = await size_research(state, run, most_actions, may_stop=True)
        if not size.searches:
            state.stop_reason = size.cap
        elif waiting and index >= run.settings.effort.phases + EXTRA_PHASES:
            state.stop_reason = size.cap  # with none, the next phase takes all that waits
    if waiting and state.stop_reason in CAP_REASONS:
        searches = sum(map(first_actions, waiting))
        more = f"{searches} more search{'es' * (searches > 1)}"
        note_sized_down(state, state.stop_reason, f"{more} had no room")


def note_sized_down(state: AgentState, cap: StopReason, what: str) -> None:
    """The report's account has one line for all that a cap took from the plan."""
    state.sized_down_by = cap
    opening = f"{SIZED_DOWN} --{cap.replace('_', '-')}: "
    earlier = next((each for each in state.errors if each.startswith(opening)), "")
    line = f"{earlier.removesuffix('.')}; {what}." if earlier else f"{opening}{what}."
    state.errors = [*(each for each in state.errors if each != earlier), line]


def _own_findings(state: AgentState) -> list[Finding]:
    return state.evidence.findings[len(state.earlier.evidence.findings) if state.earlier else 0 :]


def _sizer(state: AgentState, run: Run, forecast: Forecast) -> Sizer:
    library = run.library
    return Sizer(
        forecast,
        run.settings,
        library.web.search_usd if library.web and library.uses_web else 0,
        run.researcher.passages_per_action,
        material_of(_own_findings(state), state.evidence),
        bool(state.plan_history and state.plan_history[0].short_answer),
    )
