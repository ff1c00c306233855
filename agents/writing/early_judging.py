"""Has the judge see a draft's first sentences while the writer is still at the rest."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from agents.writing.pending import PendingSection
from agents.writing.report_builder import ReportBuilder
from evidence.judging import FEWEST_FOR_AN_EARLY_CALL
from models.report import Draft

Reply = TypeVar("Reply")

_SENTENCES_PER_TRY = 5  # code settles some, so a call may not be full at the first


class EarlyJudging(Generic[Reply]):
    """An `on_part`. The draft's check makes the same calls, and so finds them answered."""

    def __init__(
        self, builder: ReportBuilder, sections_of: Callable[[Reply], Sequence[PendingSection]]
    ) -> None:
        self._builder, self._sections_of = builder, sections_of
        self._needed = FEWEST_FOR_AN_EARLY_CALL

    def __call__(self, part: Reply) -> None:
        lines = (line for section in self._sections_of(part) for line in section.to_check)
        drafts = [line for line in lines if isinstance(line, Draft)]
        if (cited := sum(bool(each.passage_ids) for each in drafts)) >= self._needed:
            self._needed = cited + _SENTENCES_PER_TRY
            self._builder.checker.judge_early(drafts)
