"""The public API. Whatever is not named here may change."""

from typing import TYPE_CHECKING

from documents.options import Reader
from frontends.cli.app import main
from models import (
    AgentState,
    EvaluationResult,
    ExecutionPhase,
    ExecutionPlan,
    Settings,
    WorkerTask,
    events,
)
from models.errors import ResearchError, RunError, SettingsError
from models.plan import Pause, Reply
from models.report import Citation, FieldValue, Reference, Report, Sentence
from models.result import RunResult
from models.run import RunRecord, RunSummary
from models.search import SearchHit, SearchRequest
from models.usage import Usage
from models.versions import SourceCheck
from sources.web.limits import Rate
from sources.web.provider import ProviderBusyError, SearchProvider

if TYPE_CHECKING:
    from evidence.verify.run import verify_report, verify_text
    from frontends.library import export_report
    from nodes.choices import ResearchContext
    from nodes.research_agent import create_research_graph, research_graph
    from runs.stored import Runs
else:

    def __getattr__(name: str) -> object:
        """These load on first use, so that `research --help` needs no LangGraph."""
        match name:
            case "research_graph" | "create_research_graph":
                from nodes import research_agent as module
            case "ResearchContext":
                from nodes import choices as module
            case "Runs":
                from runs import stored as module
            case "export_report":
                from frontends import library as module
            case "verify_report" | "verify_text":
                from evidence.verify import run as module
            case _:
                raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(module, name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "AgentState",
    "Citation",
    "EvaluationResult",
    "ExecutionPhase",
    "ExecutionPlan",
    "FieldValue",
    "Pause",
    "ProviderBusyError",
    "Rate",
    "Reader",
    "Reference",
    "Reply",
    "Report",
    "ResearchContext",
    "ResearchError",
    "RunError",
    "RunRecord",
    "RunResult",
    "RunSummary",
    "Runs",
    "SearchHit",
    "SearchProvider",
    "SearchRequest",
    "Sentence",
    "Settings",
    "SettingsError",
    "SourceCheck",
    "Usage",
    "WorkerTask",
    "create_research_graph",
    "events",
    "export_report",
    "main",
    "research_graph",
    "verify_report",
    "verify_text",
]
