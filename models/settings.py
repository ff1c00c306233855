"""The settings of one run. They are stored with it, so none of them holds a secret."""

from datetime import date
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue

from models.schema import Schema, fields_of, is_list, usable_schema
from models.usage import Role

Depth = Literal["quick", "standard", "deep"]
NO_MODEL = "none"
NO_SEARCH = "none"
MEMORY = "memory"  # in `search`, it stands for the sources of earlier runs
_ROUNDS_OF_A_LIST = 10  # at any depth, since a list ends when a round adds no row
DEFAULT_ENCODINGS = ("utf_8", "utf_16", "cp1252", "gb18030", "cp932", "cp1251")


def _split_commas(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | Path) else value


Names = Annotated[list[str], BeforeValidator(_split_commas)]


class Effort(NamedTuple):
    """How far a run goes."""

    tasks: int
    phases: int
    rounds: int
    actions: int
    results_per_search: int
    worker_steps: int
    words: int
    quoted_words: int  # of a brief, which is made with no model
    characters_read_whole: int  # by one action
    follows_links: bool = False

    @property
    def searches_first(self) -> bool:
        """Whether one action is spent on a search for the planner."""
        return self.worker_steps > 1 and self.actions >= 20


_EFFORTS: dict[Depth, Effort] = {
    "quick": Effort(
        tasks=5, phases=1, rounds=1, actions=50, results_per_search=3, worker_steps=1, words=500,
        quoted_words=500, characters_read_whole=200_000,
    ),
    "standard": Effort(
        tasks=15, phases=3, rounds=2, actions=100, results_per_search=5, worker_steps=3, words=2000,
        quoted_words=1200, characters_read_whole=800_000,
    ),
    "deep": Effort(
        tasks=30, phases=4, rounds=4, actions=300, results_per_search=6, worker_steps=4, words=4500,
        quoted_words=3000, characters_read_whole=2_400_000, follows_links=True,
    ),
}  # fmt: skip


class Settings(BaseModel):
    """A field left unset is taken from `RESEARCH_<FIELD>` in the environment, if that is set."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    model: str | None = None
    planner_model: str | None = None
    worker_model: str | None = None
    evaluator_model: str | None = None
    writer_model: str | None = None
    judge_model: str | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)
    provider: Names = []
    reasoning: bool = False
    context_window: int | None = Field(default=None, ge=2048)
    model_timeout: float | None = Field(default=None, gt=0)
    max_concurrent_calls: int | None = Field(default=None, ge=1)

    depth: Depth = "standard"
    max_rounds: int | None = Field(default=None, ge=1)
    completeness_threshold: float = Field(default=0.8, ge=0, le=1)
    approve: bool = False

    max_iter: int | None = Field(default=None, ge=1)
    max_cost: float | None = Field(default=None, gt=0)
    max_tokens: int | None = Field(default=None, ge=1)
    max_time: float | None = Field(default=None, gt=0)

    docs: Annotated[list[Path], BeforeValidator(_as_list)] = []
    doc_types: Names = []
    search: Names = []
    urls: Annotated[list[str], BeforeValidator(_as_list)] = []
    include_domains: Names = []
    exclude_domains: Names = []
    since: date | None = None
    allow_hosts: Names = []
    fetch_timeout: float = Field(default=20, gt=0)
    encodings: Names = list(DEFAULT_ENCODINGS)
    mcp_config: Path | None = None
    semantic: bool = False  # with no model, passages are also compared by meaning
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"  # its name on Hugging Face, or its folder

    language: str | None = Field(default=None, max_length=40)
    template: str = "report"  # a built-in name, a Markdown file, or an outline itself
    instructions: str | None = None  # for every role: the text, or a file that holds it
    words: int | None = Field(default=None, ge=20, le=20_000)
    # A JSON Schema. A Pydantic model class, or columns as text, is turned into one.
    output_schema: Annotated[dict[str, JsonValue] | None, BeforeValidator(usable_schema)] = None

    @property
    def has_cap(self) -> bool:
        """Whether cost, tokens or time are capped. No work is then started that may go unused."""
        return bool(self.max_cost or self.max_tokens or self.max_time)

    @property
    def effort(self) -> Effort:
        """The depth's limits, unless a setting of their own overrides them."""
        usual = _EFFORTS[self.depth]
        return usual._replace(
            rounds=self.max_rounds or (_ROUNDS_OF_A_LIST if self.lists_rows else usual.rounds),
            actions=self.max_iter or usual.actions,
            words=self.words or usual.words,
            quoted_words=self.words or usual.quoted_words,
        )

    @property
    def wanted_fields(self) -> dict[str, Schema]:
        """The schema of each typed field, by its name."""
        return fields_of(self.output_schema or {})

    @property
    def lists_rows(self) -> bool:
        """Whether the answer is a list of rows, each of which has the `wanted_fields`."""
        return is_list(self.output_schema or {})

    def model_for(self, role: Role) -> str | None:
        own: str | None = getattr(self, f"{role}_model")
        return own or self.model
