"""What the sentence around a figure says of it: which year it is for, and which way it went."""

import re
from functools import lru_cache
from itertools import pairwise

from evidence.figures.figure import Figure
from evidence.figures.parsing import find_figures
from evidence.figures.vocabulary import ABOUT, ABOVE, BELOW, BELOW_ZERO, FALL, MONTHS, RISE

_MOST_ON_A_SIDE = 400  # characters
_SENTENCE_END = re.compile(r"(?<![A-Z])[.!?](?= [A-Z(\"“])|\n|。")
_YEAR = re.compile(
    r"(?<![\d$€£.])(?<!\d,)((?:19|20)\d\d)(?![\d%]|[.,]\d| ?[mb]illion| thousand)"
    r"|\b(?:FY|F|[QH]\d) ?'?(\d\d)\b",
    re.IGNORECASE,
)
_DAY_OF_YEAR = re.compile(
    rf"(?:\b\d\d? )?\b(?:{'|'.join(MONTHS)})\b\.?(?: \d\d?\b)?,? ?(?=\d{{4}}\b)", re.IGNORECASE
)
_JOINED_YEARS = re.compile(r"(?:,|-|/| |and|to|through|or|fiscal|years?|FY|the|ended)*", re.I)
_COMPARISON = r"from|compared|versus|vs|against|than|over|since|relative|after|following"
_CLAUSE_END = re.compile(
    rf"[;()]|,(?!\d)|\b(?:and|but|while|whereas|to|{_COMPARISON})\b", re.IGNORECASE
)
_COMPARES = re.compile(rf"\b(?:{_COMPARISON})\b", re.IGNORECASE)
_OTHER_TIME = re.compile(
    r"\b(?:(?:prior|previous|preceding|last|next|following)[ -](?:fiscal )?(?:year|period|quarter)"
    r"|(?:years?|quarter)[ -](?:earlier|before|ago|later|prior)|previously)\b",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r"\d")
_DIRECTION = re.compile(rf"(?<![a-z-])(?:(?P<rise>{RISE})|(?P<fall>{FALL}))(?![a-z-])", re.I)
_HEDGED = rf"(?:(?:{ABOUT}|{ABOVE}|{BELOW}|only|just|a further) ?)*(?:US)?[-+]?"
_THEN_FIGURE = re.compile(rf"(?: \w+ly)?(?: of|:)? ?{_HEDGED}", re.IGNORECASE)
_BY = re.compile(rf"\b(?:by|um) {_HEDGED}$", re.IGNORECASE)
_WAS = re.compile(rf"\b(?:was|is|were|came to|amounted to|equals|equall?ed) {_HEDGED}$", re.I)
_IN_SOMETHING_OF = re.compile(rf" in (?:(?!to |and |from |with )[a-z-]+ ){{1,7}}of {_HEDGED}", re.I)
_TO = re.compile(rf"\bto {_HEDGED}$", re.IGNORECASE)
_BASELINE = re.compile(rf"\b(?:from|against|versus|vs\.?|compared (?:with|to)) {_HEDGED}$", re.I)
_NOUN = re.compile(r"^(?:the|its|their|\w+'s) (?:[\w-]+ ){0,2}$", re.IGNORECASE)
_EITHER_WAY = re.compile(r"(?:in|de)crease ?(?:/|or)? ?\(?(?:in|de)crease\)?", re.IGNORECASE)
_NEGATIVE = re.compile(rf"(?<![a-z])(?:{FALL}|{BELOW_ZERO})(?![a-z])", re.IGNORECASE)


@lru_cache(maxsize=16384)
def sentence_around(figure: Figure) -> tuple[str, str]:
    """The figure's sentence, before and after it."""
    before = figure.context[max(0, figure.start - _MOST_ON_A_SIDE) : figure.start]
    after = figure.context[figure.end : figure.end + _MOST_ON_A_SIDE]
    return _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]


def sentence_of(figure: Figure) -> str:
    return figure.text.join(sentence_around(figure))


@lru_cache(maxsize=4096)
def years_in(text: str) -> tuple[int, ...]:
    return tuple(dict.fromkeys(map(_year, _YEAR.finditer(text))))


@lru_cache(maxsize=16384)
def years_of(figure: Figure) -> frozenset[int]:
    """The years that the figure may be for. None, where the sentence leaves it open."""
    before, after = (_DAY_OF_YEAR.sub("", each) for each in sentence_around(figure))
    if "respectively" in after:
        return _respective_years(figure, before, after.partition("respectively")[0])
    clauses = _clauses(f"{before}\0{after}")
    own = next(each for each in clauses if "\0" in each)
    if years_in(own) and not _OTHER_TIME.search(own):
        return frozenset(years_in(own))
    if _COMPARES.match(own) or _OTHER_TIME.search(own):
        return frozenset()
    # A year that stands beside another amount, or is compared with, is not this figure's.
    free = [each for each in clauses if each is not own and years_in(each)]
    free = [each for each in free if not _AMOUNT.search(_YEAR.sub("", each))]
    is_compared = all(_COMPARES.match(each) and len(years_in(each)) == 1 for each in free)
    is_during = all(each.lower().startswith("over") for each in free)
    if is_compared and not (is_during and not _DIRECTION.search(before + after)):
        return frozenset()
    return frozenset(years_in(" ".join(free)))


@lru_cache(maxsize=16384)
def direction_of(figure: Figure) -> int:
    """1 or -1 if the figure is said to be a rise or a fall. In "fell to 5%" it is neither."""
    if (
        figure.text.isdigit()
        and re.match(r" [A-Z]", figure.context[figure.end : figure.end + 2])
        and not figure.unit.dimension
    ):
        return 0  # part of a name, as in "lower 350 GT sales"
    before, after = (_EITHER_WAY.sub("change", each) for each in sentence_around(figure))
    earlier = list(_DIRECTION.finditer(before))
    if re.search(r"(?<![\d%])(?<![\d%] )\+$", before):
        return 1
    if earlier and _THEN_FIGURE.fullmatch(before, earlier[-1].end()):
        return _sign(earlier[-1])
    following = _DIRECTION.match(re.sub(r"^ (?:year-o\w+-year |annual |net )?", "", after))
    if following and not re.match(r" (?:up|down) (?:from|to|by|\W?\d)", after):
        return _sign(following)
    if not earlier or ";" in before[earlier[-1].end() :]:
        return 0
    between = before[earlier[-1].end() :]
    if _BY.search(between) and not re.search(r"\b(?:offset|driven|caused|helped|led)\b", between):
        return _sign(earlier[-1])
    if _IN_SOMETHING_OF.fullmatch(between) and re.search(
        r"\b(?:an?|the) $", before[: earlier[-1].start()]
    ):
        return _sign(earlier[-1])
    is_subject = _NOUN.match(before[: earlier[0].start()]) and _WAS.search(before)
    if is_subject and len(earlier) == 1 and not figure.negative:
        return _sign(earlier[0])
    # "Sales fell from 120 to 90, or 25%"
    restated = re.search(rf"(?:, or|\(|, a change of) ?{_HEDGED}$", between)
    return _sign(earlier[-1]) if restated and figure.is_percentage and "%" not in between else 0


def direction_to(figure: Figure) -> int:
    """1 or -1 if something is said to have risen or fallen to the figure."""
    before, _ = sentence_around(figure)
    earlier = list(_DIRECTION.finditer(before))
    if not earlier or not _TO.search(before):
        return 0
    between = before[earlier[-1].end() :]
    is_limit = earlier[-1][0].lower() == "up" and between.startswith(" to")
    return (
        0 if is_limit or re.search(r";|\b(?:and|but|while|due)\b", between) else _sign(earlier[-1])
    )


def compares_with_later(figure: Figure) -> bool:
    """As "2021 was 5% lower than 2022" does, which tells of a rise."""
    subject, _, base = sentence_of(figure).partition(" than ")
    return bool(years_in(subject)) and min(years_in(base), default=0) > max(years_in(subject))


def is_baseline(figure: Figure) -> bool:
    """As the 4% is in "5% in 2022, up from 4%"."""
    return bool(_BASELINE.search(sentence_around(figure)[0]))


def sounds_negative(text: str) -> bool:
    return bool(_NEGATIVE.search(text))


def _respective_years(figure: Figure, before: str, after: str) -> frozenset[int]:
    """In "5 and 6 in 2021 and 2022, respectively", by its place among the amounts of its kind."""
    years = years_in(f"{before} {after}")
    earlier, later = (
        [e for e in find_figures(text) if e.is_amount and e.unit == figure.unit]
        for text in (before, after)
    )
    is_paired = len(earlier) + 1 + len(later) == len(years)
    return frozenset([years[len(earlier)]] if is_paired else years)


def _year(match: re.Match[str]) -> int:
    return int(match[1] or f"20{match[2]}")


def _sign(direction: re.Match[str]) -> int:
    return 1 if direction["rise"] else -1


def _clauses(sentence: str) -> list[str]:
    """Each starts with what sets it off. "2021 and 2022" stays together."""
    years = list(_YEAR.finditer(sentence))
    runs = [
        range(first.end(), second.start())
        for first, second in pairwise(years)
        if _JOINED_YEARS.fullmatch(sentence, first.end(), second.start())
    ]
    cuts = [0]
    for found in _CLAUSE_END.finditer(sentence):
        goes_on = found[0] == "to" and sentence[cuts[-1] : found.start()] in (
            "compared ",
            "relative ",
        )
        is_label = sentence[found.start() - 5 : found.start()].strip().isdigit() and found[0] == "("
        if not (goes_on or is_label or any(found.start() in run for run in runs)):
            cuts.append(found.start())
    return [sentence[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]
