"""A report as data. Every format is drawn from it, so every format shows the same verdicts."""

from datetime import date, datetime
from itertools import count
from typing import Literal, Self

from pydantic import BaseModel, Field, JsonValue, model_validator

from models.evidence import Problem, Source, content_id
from models.usage import Usage
from models.versions import Changes

Verdict = Literal["quoted", "supported", "unchecked", "unsupported", "unverifiable"]
StopReason = Literal[
    "",
    "complete",
    "max_rounds",
    "nothing_new",
    "max_iter",
    "max_cost",
    "max_tokens",
    "max_time",
    "model_failed",
    "no_evidence",
    "outage",
]
CAP_REASONS: tuple[StopReason, ...] = ("max_iter", "max_cost", "max_tokens", "max_time")
CUT_SHORT: tuple[StopReason, ...] = (*CAP_REASONS, "model_failed", "outage")
FailureKind = Literal["searches", "pages", "model_calls"]
FLAGGED: tuple[Verdict, ...] = ("unsupported", "unverifiable", "unchecked")
_ID_LENGTH = 6


class Assumption(BaseModel):
    """What an estimate takes for granted, such as "yearly growth" at "5%"."""

    name: str
    value: str


class Draft(BaseModel):
    """A sentence or table row as its writer gave it, not yet checked."""

    text: str
    passage_ids: list[str] = []  # may name passages that do not exist
    calculation: str | None = None  # short for one entry of `calculations`
    calculations: list[str] = []  # behind each computed figure, as "(150 - 120) / 120"
    assumptions: list[Assumption] = []
    cells: list[str] = []  # of a table row, whose `text` then reads "column: cell; column: cell"
    cell_passage_ids: list[list[str]] = []  # those of `passage_ids` that each cell names
    context: str = ""  # what a judge needs to understand it, if no earlier sentence says so
    heading_level: int = 0  # 1 for a title; a heading stands before the drafts under it


class CitedCell(BaseModel):
    """A cell of a table that gives one of a claim's figures, or an input of its calculations."""

    row: str
    column: str
    start: int  # of the cell in the citation's `quote`
    end: int


class Citation(BaseModel):
    """The exact passage behind a claim."""

    source: int = 0  # its number in the list of sources, given when the report is assembled
    source_id: str
    passage_id: str
    quote: str
    page: int | None = None
    place: str | None = None
    heading: str = ""  # of the section it stands in
    page_label: str | None = None  # the number printed on the page, where that is not `page`
    ocr: bool = False  # the words were recognised in a picture, and may be misread
    lead_in: str = ""  # the earlier words that its list, quotation or sentence depends on
    unit_line: str = ""  # such as "(Dollars in millions)", said once for the pages that follow
    unread: str = ""  # why the source could not be read; there is then no passage
    cells: list[CitedCell] = []
    columns: list[int] = []  # the cells of the report's row that it backs, from 0; none means all


class Acceptance(BaseModel):
    """A person's decision to stand by a flagged claim. Its verdict stays what it was."""

    by: str
    at: datetime
    note: str


class Sentence(BaseModel):
    """A sentence or table row. With a verdict it is a claim; without, it states no fact.

    `text` holds no citation marker. It is plain text, apart from `code`, **bold** and *italics*.
    """

    text: str
    verdict: Verdict | None = None
    citations: list[Citation] = []
    reason: str = ""  # why it is unsupported or unverifiable
    calculation: str | None = None  # the first of `calculations`
    calculations: list[str] = []
    assumptions: list[Assumption] = []  # with any, it is an estimate
    from_question: list[str] = []  # its figures that the user gave, and no source
    cells: list[str] = []
    independent_sources: int = 0  # mirrors, and parts of one site or work, count once
    unjudged: bool = False  # it has no verdict, and no model judged that it needs none
    id: str = ""  # unique in its report, and the same in each version that keeps its words
    acceptance: Acceptance | None = None


class Chart(BaseModel):
    """A drawing of a table. The first column names the rows, and each of `columns` is a series."""

    kind: Literal["bar", "line"]
    columns: list[int] = []  # counted from 0; none means all but the first


class Block(BaseModel):
    """A heading (one sentence), paragraph, list item, verbatim quotation, table or code.

    A table has a sentence for each row. Code is one sentence, whose text is kept byte for byte:
    it is `quoted` from its citations, or else an illustration, with no verdict and no citation.
    """

    kind: Literal["heading", "paragraph", "bullet", "quote", "table", "code"]
    sentences: list[Sentence]
    level: int = 2  # of a heading
    columns: list[str] = []  # of a table
    chart: Chart | None = None  # of a table
    language: str = ""  # of code, such as "sql"
    is_step: bool = False  # of a list item, which is then numbered

    @classmethod
    def heading(cls, text: str, level: int = 2) -> "Block":
        return cls(kind="heading", sentences=[Sentence(text=text)], level=level)


class Reference(Source):
    """A source that the report cites."""

    number: int
    sketch: list[int] = Field(default=[], exclude=True)
    characters: int = Field(default=0, exclude=True)
    linked_files: list[int] = Field(default=[], exclude=True)


class FieldValue(BaseModel):
    """One typed answer. Where none was found, `value` is None and `reason` says why."""

    value: JsonValue = None
    verdict: Verdict | None = None
    citations: list[Citation] = []
    reason: str = ""
    calculation: str | None = None  # the first of `calculations`
    calculations: list[str] = []
    from_question: list[str] = []
    acceptance: Acceptance | None = None


class Account(BaseModel):
    """How the report came about, as counted by code."""

    question: str
    written_on: date
    model: str = "none"
    usage: Usage = Usage()
    sources_found: int = 0
    sources_read: int = 0
    open_questions: list[str] = []
    changed_sources: list[str] = []  # names of files, or addresses, whose earlier text was dropped
    missing_sources: list[str] = []  # names of files that are quoted from a stored copy
    problems: list[Problem] = []
    errors: list[str] = []
    stop_reason: StopReason = ""
    evaluated: bool = True  # false if "complete" means only that the tasks found something
    failures: dict[FailureKind, int] = {}  # how many of each failed and never succeeded later
    retry_command: str = ""  # does what failed or was cut; only a stored run has one


class Report(BaseModel):
    """A `brief` holds only verbatim quotations; a `verification` is an outside text, checked."""

    kind: Literal["report", "brief", "verification"] = "report"
    title: str
    language: str = "en"
    labels: dict[str, str] = {}  # the fixed wording, for a language we ship none for
    blocks: list[Block] = []
    fields: dict[str, FieldValue] = {}
    rows: list[dict[str, FieldValue]] = []  # of a list, which `blocks` shows as a table
    sources: list[Reference] = []
    account: Account
    changes: Changes | None = None  # from the previous version

    @property
    def sentences(self) -> list[Sentence]:
        return [each for block in self.blocks for each in block.sentences]

    @property
    def claims(self) -> list[Sentence]:
        return [each for each in self.sentences if each.verdict]

    def give_ids(self) -> None:
        """A report stored without ids gets them at each loading, so this must not change."""
        taken = {each.id for each in self.sentences}
        numbers: dict[str, count[int]] = {}
        for sentence in self.sentences:
            while not sentence.id:
                number = next(numbers.setdefault(sentence.text, count()))
                free = content_id(sentence.text, str(number))[:_ID_LENGTH]
                sentence.id = "" if free in taken else free
            taken.add(sentence.id)

    @model_validator(mode="after")
    def _with_ids(self) -> Self:
        self.give_ids()
        return self
