"""The claims of a report from which a heading or an uncited sentence may follow."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from evidence.claims import Claim
from text.terms import terms

STANDING = ("quoted", "supported", "unchecked")  # the verdicts of claims that have not failed

_NEAREST = 3  # on each side
_MOST_ALIKE = 6
_MOST_UNDER_A_HEADING = 16
_FIRST_UNDER_A_HEADING = 3
_COMMON = 100  # claims; a term that more of them hold picks out none


class Premises:
    """Only claims that had not failed when this was made."""

    def __init__(self, claims: Sequence[Claim]) -> None:
        self._claims = claims
        self._standing = [at for at, claim in enumerate(claims) if claim.verdict in STANDING]

    def of(self, place: int, *, in_full: bool) -> list[Claim]:
        """In the report's order. A conclusion may sum up what stands far above it.

        Most headings only name a subject, so they get just a few unless `in_full`.
        """
        first = bisect(self._standing, place)
        alike = self._alike(self._claims[place].text)
        if self._claims[place].heading_level:
            under = self._standing[first : bisect(self._standing, self._section_end(place))]
            most = _MOST_UNDER_A_HEADING if in_full else _FIRST_UNDER_A_HEADING
            chosen = sorted(under, key=lambda at: -alike[at])[:most]
        else:
            chosen = self._standing[max(first - _NEAREST, 0) : first + _NEAREST]
            chosen += (at for at, _ in alike.most_common(_MOST_ALIKE))
        return [self._claims[at] for at in sorted(set(chosen))]

    def _section_end(self, heading: int) -> int:
        level, later = self._claims[heading].heading_level, range(heading + 1, len(self._claims))
        ends = (at for at in later if 0 < self._claims[at].heading_level <= level)
        return next(ends, len(self._claims)) - 1

    def _alike(self, text: str) -> Counter[int]:
        holders: Iterable[list[int]] = (self._holders[term] for term in dict.fromkeys(terms(text)))
        return Counter(at for places in holders if len(places) <= _COMMON for at in places)

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for at in self._standing:
            for term in set(terms(self._claims[at].text)):
                holders[term].append(at)
        return holders
