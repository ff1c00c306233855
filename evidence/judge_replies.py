"""What a model answers when it judges or repairs claims."""

from typing import Annotated, Literal, get_args

from pydantic import BaseModel, BeforeValidator
from pydantic.json_schema import SkipJsonSchema

from evidence.figures.calculation import Calculations, as_texts
from evidence.markup import clean

JudgeVerdict = Literal["supported", "partial", "unsupported", "no_fact"]


def _usable_entries(entries: object) -> object:
    """A weak model's one bad entry must not cost the others."""
    if not isinstance(entries, list):
        return entries
    named = (
        entry | {"verdict": str(entry.get("verdict")).strip().lower().replace(" ", "_")}
        for entry in entries
        if isinstance(entry, dict) and str(entry.get("claim")).isdecimal()
    )
    return [
        entry
        | {key: str(entry.get(key) or "") for key in ("gap", "neutral_heading")}
        | {"calculations": as_texts(entry.get("calculations"))}
        for entry in named
        if entry["verdict"] in get_args(JudgeVerdict)
    ]


class Judgement(BaseModel):
    claim: int
    gap: str = ""  # before the verdict, so that the model looks first and decides second
    verdict: JudgeVerdict
    neutral_heading: SkipJsonSchema[str] = ""
    calculations: SkipJsonSchema[list[str]] = []

    @property
    def fails(self) -> bool:
        return self.verdict in ("partial", "unsupported")

    @property
    def reason(self) -> str:
        return clean(self.gap, known=lambda _: False).text


class HeadingJudgement(Judgement):
    # A shape of its own, or models would write an empty heading after every verdict.
    neutral_heading: str


class ComputedJudgement(Judgement):
    calculations: list[str]


class Judgements(BaseModel):
    judgements: Annotated[
        list[Judgement | HeadingJudgement | ComputedJudgement], BeforeValidator(_usable_entries)
    ]


class Repair(BaseModel):
    claim: int
    passages: list[str] = []
    text: str = ""
    cells: list[str] = []
    calculations: Calculations = []
    calculation: SkipJsonSchema[str | None] = None


class Repairs(BaseModel):
    repairs: list[Repair]
