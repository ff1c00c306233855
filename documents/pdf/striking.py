"""Text that is struck through.

Its letters are first read as `STRUCK`, and taken out only when the lines have been formed. So they
keep their room, which would otherwise pass for the gap between two cells or paragraphs.
"""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from documents.marks import cut, join, stripped
from documents.pdf.spans import Line, PdfSpan, Rule, Word

STRUCK = "\x03"
_KEPT = re.compile(f"[^{STRUCK}]+")
_OVERHANG = 0.6  # in units of the type size; a space at the end may be struck too


def is_at_mid_height(rule: Rule, baseline: float, size: float) -> bool:
    return 0.15 < (baseline - rule.at) / size < 0.55


def strikes_among(rules: Sequence[Rule], spans: Sequence[PdfSpan]) -> Iterator[Rule]:
    """Those that begin and end with words they run through, as no rule of a table or chart does."""
    baseline = attrgetter("y")
    spans = sorted(spans, key=baseline)
    largest = max((span.size for span in spans), default=0)
    for rule in rules:
        first, last = (bisect(spans, rule.at + each, key=baseline) for each in (0, largest * 0.55))
        if crossed := [span for span in spans[first:last] if _crosses(rule, span)]:
            left = min(span.left - span.size * _OVERHANG for span in crossed)
            right = max(span.right + span.size * _OVERHANG for span in crossed)
            if left < rule.start and rule.end < right:
                yield rule


def without_struck(lines: list[Line]) -> Iterator[Line]:
    """A line of prose that is all struck stays, empty, so that its paragraph goes on."""
    for line in lines:
        spans = [_without_struck(span) if STRUCK in span.text else span for span in line]
        if kept := spans if len(spans) == 1 else [span for span in spans if span.text]:
            yield kept


def _crosses(rule: Rule, span: PdfSpan) -> bool:
    shared = min(rule.end, span.right) - max(rule.start, span.left)
    return shared > span.size * 0.2 and is_at_mid_height(rule, span.y, span.size)


def _without_struck(span: PdfSpan) -> PdfSpan:
    words = [each._replace(text=text) for each in span.words if (text := _kept(each.text))]
    return replace(span, text=_kept(span.text), words=words or [Word("", span.left, span.right)])


def _kept(text: str) -> str:
    return stripped(join(cut(text, *found.span()) for found in _KEPT.finditer(text)))
