"""What a worker sees at each step, what it decides, and what it hands back."""

from datetime import date

from pydantic import BaseModel, JsonValue

from models.evidence import Evidence, Finding, Passage, Problem, Reading, Source
from models.plan import WorkerTask
from models.report import StopReason

QUERY_TOOL = "query_tables"


class Action(BaseModel):
    """One use of a tool."""

    tool: str
    arguments: dict[str, JsonValue] = {}

    @classmethod
    def search(cls, query: str) -> "Action":
        return cls(tool="search_and_fetch", arguments={"query": query})

    @classmethod
    def read_whole(cls, source: str) -> "Action":
        return cls(tool="read_whole", arguments={"name": source})

    @classmethod
    def query(cls, sql: str) -> "Action":
        return cls(tool=QUERY_TOOL, arguments={"sql": sql})


class UnfinishedAction(BaseModel):
    """An action that an outage, the model or a cap kept from giving all that it could."""

    task_id: str
    action: Action
    problems: list[Problem] = []  # those that may be temporary
    is_lost: bool = False  # the problems left it without a single page
    model_failed: bool = False  # while reading the action's results
    reviewed: list[str] = []  # ids of the sources that it brought and that need no second reading

    @property
    def search_failed(self) -> bool:
        return any(each.kind != "unread" for each in self.problems)

    @property
    def lacks_only_pages(self) -> bool:
        lacks_more = self.is_lost or self.search_failed or self.model_failed
        return bool(self.problems and self.reviewed) and not lacks_more


class Assignment(BaseModel):
    """A task with all that its worker may know and spend."""

    question: str
    today: date
    task: WorkerTask
    background: Evidence = Evidence()  # from earlier phases and rounds
    urls: list[str] = []  # pages that the user asked to have read first
    left_out: list[str] = []  # the names of tasks that the user removed
    allowance: int  # actions
    affordable: int | None = None  # those of them that the caps have room for now, if not all
    passages: int = 12  # how many of one action's passages the worker is shown
    reads: bool = True  # false if the caps leave room only for the writer to read passages
    again: list[UnfinishedAction] = []  # of an earlier attempt; they replace the planner's choices
    searched: list[str] = []  # with `again`, the queries that are not to be made a second time


class WorkerResult(BaseModel):
    """A worker's own additions to the run. A failure is a result too."""

    evidence: Evidence = Evidence()
    actions: list[Action] = []
    unfinished: list[UnfinishedAction] = []
    postponed: list[Action] = []  # wanted, but not affordable
    found: list[str] = []
    read: list[str] = []
    problems: list[Problem] = []
    error: str = ""
    lost: int = 0  # actions that a crashed worker may have taken
    stop_reason: StopReason = ""


class WorkerState(BaseModel):
    """The state of the worker subgraph. A step sees only new passages, never the whole history."""

    assignment: Assignment
    result: WorkerResult = WorkerResult()
    pending: list[Action] = []
    readings: list[tuple[Action, Reading]] = []  # of this step
    steps: int = 0
    passages: list[Passage] = []  # of this step, best first
    sources: dict[str, Source] = {}
    seen: dict[str, Passage] = {}  # in this and earlier steps, in the order of their labels
    leads: list[str] = []  # addresses that could be fetched next, and notes on failed actions
    late: list[str] = []  # addresses of pages that its searches left loading
    arrived: list[str] = []  # those of them that the next step reads
    actions_left: int = 0  # zero on the last step


class Review(BaseModel):
    """What the new passages establish, and where to look next. No action means done."""

    findings: list[Finding] = []
    actions: list[Action] = []
    shortfall: str = ""  # why some of the passages went unread
