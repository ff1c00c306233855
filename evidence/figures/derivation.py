"""Simple arithmetic that leads to a figure for which a claim shows none.

With enough trials, any number is matched by chance. So the likeliest are tried first, and a figure
with few digits gets fewer of them.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import chain

from evidence.figures.amounts import rounding_margin, rounds_to, significant_digits
from evidence.figures.cells import FigureCell
from evidence.figures.figure import Figure
from evidence.figures.given import GivenFigure
from evidence.figures.operations import Derivation
from evidence.figures.scales import USUAL_SCALES
from evidence.figures.sentences import sentence_of, years_in
from evidence.figures.series import Operand, Series, named_series
from evidence.figures.trials import TrialMaker
from evidence.figures.vocabulary import FALL, RISE

# Beyond the likeliest, trials are limited by the figure's `_steps`: to 43 for 43.8.
_TRIALS_PER_STEP = Decimal("0.1")
_MOST_SHOWN = 8
_MOST_TRIALS = 400
_CUES = {
    "change": rf"{RISE}|{FALL}|chang\w+|differ\w+|than|exceed\w*|gap|mov\w+|var\w+|improv\w+|swung"
    r"|compared|versus|vs|widen\w+|narrow\w+|minus|less|excluding|net of",
    "mean": r"averag\w+|mean",
    "sum": r"total\w*|sum\w*|combined|together|aggregate|cumulative\w*|add\w+|both|plus|across",
    "share": r"ratio|proportion|share|fraction|portion|times|margin|per|account\w+|represent\w*"
    r"|made up|percent(?:age)? of|intensity|return on|\dx|relative|divided|contribut\w+",
}
_CUE_PATTERNS = {name: re.compile(rf"\b(?:{cue})\b", re.I) for name, cue in _CUES.items()}
_OF = re.compile(r"(?:%|percent|cent) of\b|\w ?/ ?[a-z]|\dx\b|-to-", re.IGNORECASE)


def derive(
    figure: Figure,
    shown: Sequence[Figure],
    cells: Sequence[FigureCell],
    prose: Sequence[Figure],
    *,
    is_given: bool = False,
) -> Derivation | None:
    """From the claim's other figures, `shown`, or from the rows and sentences that it names.

    A figure that `is_given` somewhere is derived only as the claim's own words say.
    """
    claim = sentence_of(figure)
    # A margin is a share of sales, which the claim need not name.
    named = f"{claim} total net sales revenue profit income" if "margin" in claim.lower() else claim
    series = named_series(" ; ".join([named, *_rows_of(shown, cells)]), cells, prose)
    cues = _cues(figure, series)
    if not cues and not is_given:
        series = [each for each in series if each.cell]
        cues = set(_CUES) if len(years_in(claim)) > 1 or shown else {"share", "sum"}
    maker = TrialMaker(figure, cues | ({"list"} if " and " in claim and not is_given else set()))
    operands = [Operand.of(GivenFigure(each)) for each in shown[:_MOST_SHOWN]]
    runs = chain([(True, maker.of_shown(operands))], maker.of_series(series, cells))
    allowed = 0 if is_given else _TRIALS_PER_STEP * _steps(figure)
    tried: set[Decimal] = set()
    for is_likeliest, trials in runs:
        if len(tried) > _MOST_TRIALS:
            break
        if not is_likeliest and len(tried) >= allowed:
            continue
        for trial in (each for each in trials if _has_kind_of(figure, each)):
            tried.add(abs(trial.value))
            if (is_likeliest or len(tried) <= allowed) and _gives(trial, figure):
                return trial
    return None


def _steps(figure: Figure) -> Decimal:
    """The figure in units of its last digit: 438 for 43.8, and 5 for "about 50"."""
    value = figure.values[0]
    return (
        value / rounding_margin(value)
        if figure.hedge
        else value.scaleb(-int(value.as_tuple().exponent))
    )


def _rows_of(shown: Sequence[Figure], cells: Sequence[FigureCell]) -> set[str]:
    """A claim that gives a row's figure has named that row, by whatever words."""
    exact = {each.values[0].scaleb(-each.scale) for each in shown if significant_digits(each) > 3}
    return {cell.row for cell in cells if abs(cell.value) in exact}


def _cues(figure: Figure, series: Sequence[Series]) -> set[str]:
    """The operations that the claim speaks of. The "total" of "Total assets" is none."""
    claim = sentence_of(figure)
    for cell in (each.cell for each in series if each.cell and each.is_whole):
        label = r"\W+".join(re.findall(r"\w+", cell.row.partition("(")[0]))
        if " " in cell.row:
            claim = re.sub(rf"\b{label}\b", "it", claim, count=1, flags=re.IGNORECASE)
    cues = {name for name, cue in _CUE_PATTERNS.items() if cue.search(claim)}
    cues |= {"share"} if _OF.search(claim) else set()
    return cues | ({"change"} if figure.unit.dimension == "points" else set())


def _has_kind_of(figure: Figure, trial: Derivation) -> bool:
    """A ratio is no sum of money, and only percentages add up to a percentage."""
    if trial.is_ratio:
        return figure.is_percentage or not (figure.scale or figure.unit.dimension)
    percents = [each.given.figure.is_percentage for each in trial.operands]
    if figure.is_percentage:
        cells = [each.given.cell for each in trial.operands]
        return all(p or (c and c.may_be_percent) for p, c in zip(percents, cells, strict=True))
    return not any(percents) or (all(percents) and not figure.scale and not figure.unit.dimension)


def _gives(trial: Derivation, figure: Figure) -> bool:
    if figure.is_percentage:
        values = [abs(trial.value).scaleb(2 * trial.is_ratio) / figure.unit.size]
    else:
        shifts = (0,) if trial.is_ratio else (0, *_scales(trial))
        values = [abs(trial.value).scaleb(shift) for shift in shifts]
    return any(value in values for value in figure.values) or rounds_to(figure, values)


def _scales(trial: Derivation) -> Sequence[int]:
    """What its result may count in: anything, unless its cells' tables say."""
    cells = [None if each.given.figure.scale else each.given.cell for each in trial.operands]
    stated = [cell.scales if cell and cell.is_scale_certain else () for cell in cells]
    return [scale for each in stated for scale in each] if all(stated) else USUAL_SCALES
