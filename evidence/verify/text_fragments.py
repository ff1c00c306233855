"""The passages that a link points at with `#:~:text=[prefix-,]start[,end][,-suffix]`."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from urllib.parse import unquote

from evidence.quotations import bare_words
from models.evidence import Document, Passage

_MOST_PASSAGES = 3  # for one range
_MOST_RANGES = 3


class FragmentFinder:
    """Compares words alone, since the page was read in another way than the link's author did."""

    def __init__(self, document: Document) -> None:
        self._passages = document.passages

    def pointed_at(self, address: str) -> list[Passage]:
        directives = address.partition(":~:")[2].split("&")
        ranges = [each.removeprefix("text=") for each in directives if each.startswith("text=")]
        return [passage for each in ranges[:_MOST_RANGES] for passage in self._covered(each)]

    def _covered(self, text_range: str) -> list[Passage]:
        parts = text_range.split(",")
        prefix = parts.pop(0) if len(parts) > 1 and parts[0].endswith("-") else ""
        suffix = parts.pop() if len(parts) > 1 and parts[-1].startswith("-") else ""
        span = self._span(f"{prefix} {parts[0]}", f"{' '.join(parts[1:])} {suffix}")
        if span is None:
            return []
        first, last = (bisect_right(self._ends, place) for place in span)
        covered = self._passages[first : last + 1]
        return covered if len(covered) <= _MOST_PASSAGES else [covered[0], covered[-1]]

    def _span(self, opening: str, closing: str) -> tuple[int, int] | None:
        """The shortest stretch from one to the other, or either if the other is not there."""
        start, end = (bare_words(unquote(each)) for each in (opening, closing))
        text = self._text
        first = text.find(start) if start.strip() else -1
        last = text.find(end, max(first, 0)) if end.strip() else -1
        if first >= 0 and last >= 0:
            return text.rfind(start, first, last + len(start)) + 1, last + len(end) - 2
        place, words = (first, start) if first >= 0 else (last, end)
        return (place + 1, place + len(words) - 2) if place >= 0 else None

    @cached_property
    def _wordings(self) -> list[str]:
        return [bare_words(passage.text).rstrip() for passage in self._passages]

    @cached_property
    def _text(self) -> str:
        return "".join(self._wordings) + " "

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(map(len, self._wordings)))
