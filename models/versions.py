"""How one version of a report comes from another, and what is different in it."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel

from models.evidence import Problem

RevisionKind = Literal["instruction", "edit", "refresh", "retry"]


class Revision(BaseModel):
    """What makes a run a version of an earlier one."""

    kind: RevisionKind
    previous_version: str  # a run id
    text: str = ""  # the instruction, or the user's edited Markdown
    news_since: datetime | None = None  # a file that is older holds no news
    may_search: bool = True  # false if its settings leave neither files nor an engine


class SectionEdit(BaseModel):
    """One thing to do to a report. Sections are numbered as in the previous version."""

    action: Literal["rewrite", "rename", "drop", "add", "move"]
    section: int
    after: int | None = None
    heading: str = ""
    request: str = ""
    words: int = 0
    sums_up: bool = False  # so it is written after the sections that it draws on


class ReportEdits(BaseModel):
    """What an instruction comes to. Whatever is empty stays as it was."""

    edits: list[SectionEdit] = []
    title: str = ""
    language: str = ""


class ChangedPassage(BaseModel):
    """A cited passage, and what stands in its place: "" if nothing does."""

    url: str
    old: str
    new: str


class SentenceChange(BaseModel):
    """An added sentence has no `before`, and a removed one no `after`."""

    id: str  # in this version, or in the previous one if it was removed
    section: str
    before: str = ""
    after: str = ""
    passages: list[ChangedPassage] = []  # those whose change led to this one


class Changes(BaseModel):
    """What is different from the previous version."""

    kind: RevisionKind
    previous_version: str
    previous_date: date
    instruction: str = ""
    sentences: list[SentenceChange] = []
    unread: list[Problem] = []  # cited sources that could not be read again


class StaleClaim(BaseModel):
    id: str
    text: str
    passages: list[ChangedPassage]


class SourceCheck(BaseModel):
    """What a report's sources say now. One that cannot be read makes no claim stale."""

    run_id: str
    sources: int
    stale: list[StaleClaim] = []
    unread: list[Problem] = []

    @property
    def is_current(self) -> bool:
        return not (self.stale or self.unread)
