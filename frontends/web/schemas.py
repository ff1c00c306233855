"""What the API takes and gives. No field of a request can name a path, a model or a command."""

import re
from typing import Annotated

from fastapi import UploadFile
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from agents.templates import LONGEST_TEMPLATE
from evidence.verify.verification import MOST_TEXT_BYTES
from models.evidence import Passage
from models.plan import Pause, Reply
from models.result import RunResult
from models.run import RunSummary
from models.settings import Depth
from models.state import Query
from runs.acceptance import LONGEST_NAME, LONGEST_NOTE
from runs.versions import LONGEST_MARKDOWN

MB = 1_000_000
MOST_FILES = 100
MOST_UPLOAD_BYTES = 100 * MB
MOST_JSON_BYTES = 4 * MB

# A browser sends each line break of a form as CR LF.
_Lines = AfterValidator(lambda text: re.sub(r"\r\n?", "\n", text))
_Names = Annotated[list[Annotated[str, StringConstraints(max_length=253)]], Field(max_length=100)]


class RequestBody(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Caps(RequestBody):
    """Caps on a whole run: research actions, US dollars, tokens and seconds."""

    max_iter: int | None = Field(default=None, ge=1)
    max_cost: float | None = Field(default=None, gt=0)
    max_tokens: int | None = Field(default=None, ge=1)
    max_time: float | None = Field(default=None, gt=0)


class NewRun(Caps):
    """What is left out is as the server has it. A cap may be lowered, but not raised."""

    query: Annotated[Query, _Lines]
    files: list[UploadFile] = Field([], description="Without `search`, only these are read.")
    depth: Depth | None = None
    search: _Names = Field([], description="From the server's `sources`, in fallback order.")
    include_domains: _Names = []
    exclude_domains: _Names = []
    template: str | None = Field(None, max_length=40, description="One of `templates`.")
    outline: Annotated[str, StringConstraints(max_length=LONGEST_TEMPLATE), _Lines] | None = Field(
        None, description="Markdown headings, in place of a template."
    )
    language: str | None = Field(None, max_length=40)
    words: int | None = Field(None, ge=20, le=20_000)
    approve: bool | None = Field(None, description="Wait for answers and for a plan's approval.")


def _usable(reply: Reply) -> Reply:
    if reply.plan and not reply.plan.tasks:
        raise ValueError("The plan needs at least one task.")
    reply.model_dump_json()  # raises ValueError for half a surrogate pair, which cannot be stored
    return reply


UsableReply = Annotated[Reply, AfterValidator(_usable)]


class FollowUp(RequestBody):
    query: Query


class RevisionRequest(RequestBody):
    """One of the two."""

    instruction: Query | None = None
    markdown: str | None = Field(
        None, min_length=1, max_length=LONGEST_MARKDOWN, description="The report, as edited."
    )


class AcceptanceRequest(RequestBody):
    by: str = Field(min_length=1, max_length=LONGEST_NAME)
    note: str = Field(min_length=1, max_length=LONGEST_NOTE)


class Verification(RequestBody):
    text: str = Field(min_length=1, max_length=MOST_TEXT_BYTES, description="Markdown or text.")


class RunDetails(RunSummary):
    """An interrupted run has a `result` if an error stopped it: the brief so far, or the cause."""

    active: bool = Field(description="It is being carried out, or is queued.")
    pause: Pause | None = None
    result: RunResult | None = None


class SourceText(BaseModel):
    """A citation's `source_id` and `passage_id` are ids here."""

    id: str
    url: str
    title: str
    passages: list[Passage]


class Limits(BaseModel):
    runs_at_once: int
    files: int = MOST_FILES
    upload_bytes: int = MOST_UPLOAD_BYTES


class Offer(BaseModel):
    """What this server lets a request choose, and what it chooses otherwise."""

    model: str | None = Field(description='"none" without one; null if workers choose it.')
    depth: Depth
    sources: list[str]
    default_sources: list[str]
    has_documents: bool = Field(description="Every run also reads documents on the server.")
    templates: list[str]
    file_types: list[str]
    formats: list[str]
    caps: Caps
    limits: Limits


class Refusal(BaseModel):
    detail: str
    message: str | None = Field(None, description="If `detail` names a field or option: without.")
