"""Sizes the writing to what research has left of the caps."""

import math
from collections.abc import Iterable, Iterator

from pydantic import BaseModel

from agents import costs
from agents.costs import BYTES_PER_USUAL_TOKEN, PASSAGE, Material, tokens_of
from agents.research_size import (
    FEWEST_IN_ALL,
    LONGEST_ONE_CALL_WORDS,
    SHORT_ANSWER_WORDS,
    material_of,
)
from agents.writing.pending import PendingSection
from agents.writing.report_builder import ReportBuilder
from llm.forecast import Forecast, needed
from models.report import Draft, StopReason
from text.words import count_words

_WORDS_STEP = 25
# Shares of the length that the findings call for.
_ENOUGH_LENGTH = 0.8
_LEAST_LENGTH = 0.6  # a shorter report would not cite them
_EDITED_WORDS = 50  # that an editor is likely to change, and the judge then reads


class WritingSize(BaseModel):
    words: int
    findings: int  # the first so many are shown
    by_sections: bool
    cap: StopReason = ""  # that cost findings, or words that they call for


class _Choice(BaseModel):
    yes: bool


async def size_writing(builder: ReportBuilder, words: int, *, by_sections: bool) -> WritingSize:
    """At most what is asked for. The report admits it if that costs it anything."""
    whole = WritingSize(words=words, findings=len(builder.findings), by_sections=by_sections)
    size = await builder.models.sized("writing", whole, lambda f: _largest(builder, whole, f))
    if size.cap:
        cuts = [f"{size.words} words, not {words}"] * (size.words < words)
        cuts += [f"{size.findings} of {whole.findings} findings"] * (size.findings < whole.findings)
        cap = size.cap.replace("_", "-")
        builder.errors.append(f"The report was sized down to fit --{cap}: {'; '.join(cuts)}.")
        builder.report.account.stop_reason = size.cap
    return size


async def affords_editing(
    builder: ReportBuilder, sections: Iterable[PendingSection], prompt_bytes: int, reply_limit: int
) -> bool:
    """Whether enough would be left to check what has not been checked yet."""
    drafts = [line for each in sections for line in each.to_check if isinstance(line, Draft)]
    passages = builder.state.evidence.passages
    cited = {each for draft in drafts for each in draft.passage_ids if each in passages}
    words = sum(count_words(draft.text) for draft in drafts) + _EDITED_WORDS

    def decide(forecast: Forecast) -> _Choice:
        sent = prompt_bytes / BYTES_PER_USUAL_TOKEN
        steps = [
            forecast.calls("writer", 1, sent, reply_limit / 5, reply_limit),
            costs.checking(forecast, tokens_of(passages[each] for each in cited), words),
        ]
        return _Choice(yes=not forecast.cap_passed_by(needed(steps)))

    return (await builder.models.sized("editing", _Choice(yes=True), decide)).yes


def _largest(builder: ReportBuilder, whole: WritingSize, forecast: Forecast) -> WritingSize:
    cap: StopReason = ""
    for size, material in _best_first(builder, whole):
        steps = costs.writing(forecast, material, size.words, by_sections=size.by_sections)
        if not (passed := forecast.cap_passed_by(needed(steps))):
            break
        cap = passed
    else:  # its prompt is cut to what is left when it is sent
        shortest = min(SHORT_ANSWER_WORDS, whole.words)
        size = WritingSize(words=shortest, findings=whole.findings, by_sections=False)
    called_for = material_of(builder.findings, builder.state.evidence).words * _ENOUGH_LENGTH
    enough = whole.words if builder.settings.words else min(called_for, whole.words)
    is_cut = size.findings < whole.findings or size.words < enough
    return size.model_copy(update={"cap": cap if is_cut else ""})


def _best_first(
    builder: ReportBuilder, whole: WritingSize
) -> Iterator[tuple[WritingSize, Material]]:
    """By sections, then in one call, and then from fewer findings."""

    def lengths(count: int, least: float, *, by_sections: bool) -> Iterator[WritingSize]:
        least = min(max(least, SHORT_ANSWER_WORDS), whole.words)
        for words in range(whole.words, math.ceil(least) - 1, -_WORDS_STEP):
            yield WritingSize(words=words, findings=count, by_sections=by_sections)

    if whole.by_sections and whole.words > LONGEST_ONE_CALL_WORDS:
        material = material_of(builder.findings, builder.state.evidence)
        least = max(min(material.words, whole.words) * _LEAST_LENGTH, LONGEST_ONE_CALL_WORDS + 1)
        least = whole.words if builder.settings.words else least
        yield from ((each, material) for each in lengths(whole.findings, least, by_sections=True))
    count = whole.findings
    while count:
        material = material_of(builder.findings[:count], builder.state.evidence)
        least = min(material.words, whole.words) * _LEAST_LENGTH
        yield from ((each, material) for each in lengths(count, least, by_sections=False))
        if material.shown <= FEWEST_IN_ALL * PASSAGE:
            return
        count = count * 19 // 20
