"""Sizes research to the caps: the most that can still be searched, read, written up and checked."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import BaseModel

from agents import costs
from agents.costs import Material
from agents.material import passages_of
from llm.charges import Amount
from llm.forecast import Cost, Forecast, Step, needed, total
from models.evidence import Evidence, Finding
from models.plan import WorkerTask
from models.report import StopReason
from models.settings import Settings

FEWEST_PASSAGES = 5  # of one search
FEWEST_IN_ALL = 10  # passages; a report from fewer would save next to nothing
MOST_UNREAD_PASSAGES = 56  # in all, since one writing call reads them
SHORT_ANSWER_WORDS = 150
LONGEST_ONE_CALL_WORDS = 700
_SEARCHES_PER_TASK = 1.6  # a planner gives one or two
_PLANNING_SHARE = 0.25  # of the time
_SMALL_PLAN = 5  # tasks; a still shorter plan is hardly cheaper, or sooner done
_HELD_SHARE = 0.8  # of the writing's forecast, so that reading can go a little over its own


class PlanSize(BaseModel):
    tasks: int
    cap: StopReason = ""  # that made it smaller than the depth's


class ResearchSize(BaseModel):
    """What the rest of a plan may take."""

    searches: int  # or other actions
    passages: int  # of each
    reads: bool  # if not, the passages go to the writer as they are
    cap: StopReason = ""  # that allows no more searches
    for_writing: Amount = Amount()


class _Option(NamedTuple):
    searches: int
    passages: int
    reads: bool


def material_of(findings: Sequence[Finding], evidence: Evidence) -> Material:
    """A finding with a score was chosen by ranking, and not by a model that read it."""
    read = passages_of([each for each in findings if not each.score], evidence)
    known = {each.id for each in read}
    return Material.of(read, [e for e in passages_of(findings, evidence) if e.id not in known])


def first_actions(task: WorkerTask) -> int:
    return len(task.queries) + len(task.sql) or 1


@dataclass(frozen=True)
class Sizer:
    forecast: Forecast
    settings: Settings
    search_usd: float
    usual_passages: Callable[[int], int]  # for a phase of so many searches
    gathered: Material  # by this run so far
    is_short_answer: bool = False

    def plan(self, most_tasks: int) -> PlanSize:
        """As many tasks as are likely to get their searches. Only a later plan may have none."""
        forecast, is_first = self.forecast, not self.gathered.shown
        planning = costs.planning(forecast, min(most_tasks, _SMALL_PLAN), self.gathered.shown / 5)
        work = _Work(
            self, most_tasks, math.ceil(most_tasks * _SEARCHES_PER_TASK), before=[planning]
        )
        size = work.largest(work.first_searches, may_skip_reading=is_first, timed=not is_first)
        tasks = max(math.ceil(size.searches / _SEARCHES_PER_TASK), is_first)
        most_tasks, cap = (tasks, size.cap) if tasks < most_tasks else (most_tasks, "")
        seconds = (self.settings.max_time or math.inf) * _PLANNING_SHARE
        while (
            most_tasks > _SMALL_PLAN
            and costs.planning(forecast, most_tasks).likely.seconds > seconds
        ):
            most_tasks, cap = most_tasks - 1, "max_time"
        return PlanSize(tasks=most_tasks, cap=cap)

    def research(
        self, tasks: Sequence[WorkerTask], phases: int, most_actions: int, *, may_stop: bool
    ) -> ResearchSize:
        """For the tasks that remain. Unless it `may_stop`, one search, whatever the forecast."""
        work = _Work(self, len(tasks), sum(map(first_actions, tasks)), phases)
        # Otherwise a model must read them, to see what to do next or to sum up a whole file.
        only_searches = phases == 1 and all(e.queries and not e.read_whole for e in tasks)
        size = work.largest(most_actions, may_skip_reading=only_searches)
        if size.searches or may_stop:
            return size
        cap, most = size.cap, min(most_actions, work.first_searches)
        if cap == "max_time":  # searches run at once, so fewer would not be sooner done
            size = work.largest(most, may_skip_reading=only_searches, timed=False, hasty=True)
        if not size.searches:
            passages = min(FEWEST_IN_ALL, self.usual_passages(1))
            size = work.sized(_Option(1, passages, not only_searches), cap)
        return size.model_copy(update={"cap": cap})


@dataclass(frozen=True)
class _Work:
    sizer: Sizer
    tasks: int
    first_searches: int  # that the tasks start with; any more are a worker's own choice
    phases: int = 1
    before: Sequence[Step] = ()

    def largest(
        self, most: int, *, may_skip_reading: bool, timed: bool = True, hasty: bool = False
    ) -> ResearchSize:
        """The best option that fits. If `hasty`, workers read only where they must.

        A search's later passages are worth less than its first.
        """

        def cap_passed_by(option: _Option) -> StopReason:
            return self._cap_passed_by(option, timed=timed)

        def worth(option: _Option) -> tuple[float, bool, int]:
            planned = min(option.searches, self.first_searches)
            return planned * math.sqrt(option.passages), option.reads, option.searches

        sizer = self.sizer
        usually_reads = sizer.settings.depth != "quick"
        if sizer.settings.effort.worker_steps == 1:
            most = min(most, self.first_searches)
        whole = _Option(most, self._usual_passages(most), usually_reads)
        if not (hasty or cap_passed_by(whole)):
            return self.sized(whole, "")
        options = [*self._unread(most)] if may_skip_reading or not usually_reads else []
        if usually_reads and not (hasty and options):
            options += self._options(most, reads=True)
        best_first = sorted(options, key=worth, reverse=True)
        best = next((e for e in best_first if not cap_passed_by(e)), whole._replace(searches=0))
        one_more = best._replace(searches=best.searches + 1)
        return self.sized(best, cap_passed_by(one_more) or cap_passed_by(whole))

    def sized(self, option: _Option, cap: StopReason) -> ResearchSize:
        research = total(step.likely for step in self._research(option))
        writing, left = needed(self._writing(option, by_sections=False)), self.sizer.forecast.left
        for_writing = Amount(
            _HELD_SHARE * max(0, min(writing.tokens, left.tokens - research.tokens)),
            _HELD_SHARE * max(0, min(writing.usd, left.usd - research.usd)),
        )
        return ResearchSize(**option._asdict(), cap=cap, for_writing=for_writing)

    def _options(self, most: int, *, reads: bool) -> Iterator[_Option]:
        for searches in range(1, most + 1):
            usual = self._usual_passages(searches)
            fewest = max(FEWEST_PASSAGES, usual // 2, FEWEST_IN_ALL // searches)
            fewest = usual if searches > self.first_searches else min(fewest, usual)
            yield from (_Option(searches, each, reads) for each in range(fewest, usual + 1))

    def _unread(self, most: int) -> Iterator[_Option]:
        room = MOST_UNREAD_PASSAGES - self.sizer.gathered.shown / costs.PASSAGE
        options = self._options(min(most, self.first_searches), reads=False)
        return (each for each in options if each.searches * each.passages <= room)

    def _usual_passages(self, searches: int) -> int:
        return self.sizer.usual_passages(max(1, min(searches, self.first_searches)))

    def _cap_passed_by(self, option: _Option, *, timed: bool) -> StopReason:
        research, forecast = self._research(option), self.sizer.forecast
        cost = needed([*research, *self._writing(option, by_sections=False)])
        if cap := forecast.cap_passed_by(cost._replace(seconds=0)):
            return cap
        if not timed or math.isinf(forecast.left.seconds):
            return ""
        # More evidence takes no longer to gather, so the first is gathered for any report at all.
        is_first = not self.sizer.gathered.shown and option.searches <= self.first_searches
        words = costs.FEWEST_WORDS if is_first else None
        seconds = min(
            needed([*research, *self._writing(option, words, by_sections=each)]).seconds
            for each in (False, self._words(option) > LONGEST_ONE_CALL_WORDS)
        )
        is_late = needed(research).seconds > forecast.research_seconds
        return "max_time" if is_late else forecast.cap_passed_by(Cost(seconds=seconds))

    def _research(self, option: _Option) -> list[Step]:
        first = min(option.searches, self.first_searches)
        steps, busy = [*self.before], min(first, self.tasks)
        turns = [(first / self.phases, busy / self.phases)] * self.phases
        for searches, workers in [*turns, (option.searches - first,) * 2]:
            steps.append(costs.searching(searches, self.sizer.search_usd))
            if option.reads:
                calls = min(math.ceil(workers), self.tasks)
                steps.append(costs.reading(self.sizer.forecast, calls, searches * option.passages))
        return steps

    def _writing(
        self, option: _Option, words: int | None = None, *, by_sections: bool
    ) -> list[Step]:
        material, words = self._material(option), words or self._words(option)
        return costs.writing(self.sizer.forecast, material, words, by_sections=by_sections)

    def _material(self, option: _Option) -> Material:
        passages = option.searches * option.passages
        return self.sizer.gathered.with_passages(passages, reads=option.reads)

    def _words(self, option: _Option) -> int:
        settings = self.sizer.settings
        most = SHORT_ANSWER_WORDS if self.sizer.is_short_answer else settings.effort.words
        return min(settings.words or most, self._material(option).words)
