"""Data only: state, plan, evidence, report, settings and events."""

from models.plan import EvaluationResult, ExecutionPhase, ExecutionPlan, WorkerTask
from models.settings import Settings
from models.state import AgentState

__all__ = [
    "AgentState",
    "EvaluationResult",
    "ExecutionPhase",
    "ExecutionPlan",
    "Settings",
    "WorkerTask",
]
