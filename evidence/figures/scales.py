"""Whether a table counts in thousands, millions or billions."""

import re
from collections.abc import Iterable
from functools import lru_cache

from evidence.figures.amounts import rounds_to, significant_digits
from evidence.figures.figure import Figure
from evidence.figures.normalising import normalise_for_figures
from evidence.figures.parsing import find_figures
from evidence.figures.patterns import one_of
from evidence.figures.vocabulary import SCALE_LETTERS, SCALES
from models.evidence import Passage

USUAL_SCALES = (3, 6, 9)
NEARBY_PASSAGES = 8

_CURRENCY = r"(?:[$€£¥₹]|\b(?:usd|eur|gbp|chf|sek|nok|dkk|rmb|jpy|inr|aud|cad))"
_WORDS = one_of(name for name, power in SCALES.items() if power > 2)
_UNITS = re.compile(
    rf"""(?<![\d.,])(?<!\d[ -])(?<!\d\)\ )(?<![a-z])(?P<word>{_WORDS})
      (?!\ of\ (?!{_CURRENCY}|u\.?s|dollars|euros|shares|pounds|\w+\ dollars))
    | {_CURRENCY}\ ?'?(?P<letter>[kmb])[nm]?\b
    | \b(?P<prefix>[kmt])(?:€|eur\b|usd\b|sek\b|chf\b)
    | (?<![\d.,])(?<!\d['\ ])(?P<zeros>000)(?:'?s)?(?![\d,])""",
    re.VERBOSE | re.IGNORECASE,
)
_SAYS_UNITS = re.compile(rf"(?:\bin |\(|{_CURRENCY} ?'?)(?:{_CURRENCY} ?)?(?:{_WORDS}|000)", re.I)
_FEWEST_DIGITS = 3  # of a figure that shows the scale by standing in both prose and table


@lru_cache(maxsize=4096)
def scales_in(label: str) -> tuple[int, ...]:
    """The powers of ten that a caption, heading, column or row names. "$5 million" names none."""
    return tuple(dict.fromkeys(map(_power, _UNITS.finditer(normalise_for_figures(label)))))


def own_scales(passage: Passage) -> tuple[int, ...]:
    """What a table says for all its cells: in its caption, its corner or its heading."""
    if not passage.table:
        return ()
    table = passage.table
    corner = table.columns[0] if table.columns else ""
    return scales_in(table.caption) or scales_in(corner) or scales_in(passage.heading)


def borrowed_scales(
    table: Passage, others: Iterable[Passage]
) -> tuple[tuple[int, ...], Passage | None]:
    """The scale that the nearest passage gives for a table that names none, and that passage."""
    near = [
        each
        for each in others
        if each.source_id == table.source_id
        and 0 < abs(each.position - table.position) <= NEARBY_PASSAGES
        if not each.table or (is_same_table(each, table) and each.position < table.position)
    ]
    near.sort(
        key=lambda each: (each.position > table.position, abs(each.position - table.position))
    )
    for each in near:
        text = normalise_for_figures(each.text)
        said = [text[found.start() : found.end() + 12] for found in _SAYS_UNITS.finditer(text)]
        if scales := scales_in(each.text if each.table else " ; ".join(said)):
            return scales, each
    for each in near:
        if not each.table and (scales := _shown_by_repeating(table.text, each.text)):
            return scales, each
    return (), None


def is_same_table(a: Passage, b: Passage) -> bool:
    if not a.table or not b.table or (a.source_id, a.heading) != (b.source_id, b.heading):
        return False
    return (a.table.caption, a.table.columns) == (b.table.caption, b.table.columns)


def scale_name(power: int) -> str:
    return {3: "thousands", 6: "millions", 9: "billions"}.get(power, f"units of {10**power:,}")


def _shown_by_repeating(table: str, prose: str) -> tuple[int, ...]:
    """As "$85.1 million" shows that a table with 85,123 is in thousands."""
    shown = (
        power
        for figure in _amounts(prose)
        if figure.scale and not figure.hedge and significant_digits(figure) >= _FEWEST_DIGITS
        for power in (0, *USUAL_SCALES)
        if rounds_to(figure, (cell.values[0].scaleb(power) for cell in _amounts(table)))
    )
    return tuple(dict.fromkeys(shown))


@lru_cache(maxsize=256)
def _amounts(text: str) -> list[Figure]:
    return [each for each in find_figures(normalise_for_figures(text)) if each.is_amount]


def _power(match: re.Match[str]) -> int:
    if match["word"]:
        return SCALES.get(match["word"].lower(), 0)
    letter = (match["letter"] or match["prefix"] or "k").lower()
    return SCALE_LETTERS["k" if letter == "t" else letter]  # TEUR is thousands of euros
