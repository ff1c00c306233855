"""What a repair may not do to a claim, even though the result would pass."""

from evidence.facts import ClaimFacts
from evidence.figures.amounts import agrees
from evidence.figures.figure import Figure
from evidence.figures.labels import filler_stems, stems_of
from evidence.figures.scales import scales_in


def loses_information(original: str, repair: str) -> bool:
    """Whether the repair drops a unit or a scale, every figure, or the subject."""
    before, after = ClaimFacts.of(original), ClaimFacts.of(repair)
    if before.amounts and not after.amounts:
        return True
    lost = [a for a in before.amounts if not any(_is_same(a, b) for b in after.amounts)]
    new = [b for b in after.amounts if not any(_is_same(a, b) for a in before.amounts)]
    if lost and any(all(_is_barer(each, old, repair) for old in lost) for each in new):
        return True
    subject = set(stems_of(original)) - filler_stems()
    return 3 * len(subject.intersection(stems_of(repair))) < len(subject)


def _is_same(a: Figure, b: Figure) -> bool:
    return agrees(a, b) and a.unit.dimension == b.unit.dimension


def _is_barer(new: Figure, old: Figure, repair: str) -> bool:
    """As "$739" is than "$739 million". "$739,000" is another amount, and written in full."""
    is_in_full = bool(old.scale) and new.values[0] >= 100 * old.values[0].scaleb(-old.scale)
    drops_scale = old.scale and not new.scale and not is_in_full and not scales_in(repair)
    return bool(drops_scale or (old.unit.dimension and not new.unit.dimension))
