"""Citations as they stand in the text: [1], [1, p. 52], [2, slide 3], or [1–6, 9] for many."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import groupby

from formats.inline import PAGE_NAME, PAGE_WORD, Span
from formats.parts import Wording
from models.report import Citation

LONGEST_RANGE = 30

_MOST_APART = 4  # sources of one claim that each get a marker of their own
_MOST_PAGES = 6


def markers(
    citations: Sequence[Citation], words: Wording, retracted: Container[int], *, warns: bool
) -> list[Span]:
    """With `warns`, a source that could not be read is marked so."""
    numbers = sorted({each.source for each in citations})
    unread = {each.source for each in citations if each.unread and warns}
    sound = [each for each in numbers if each not in unread and each not in retracted]
    spans = []
    if len(sound) > _MOST_APART:
        spans.append(Span(f"[{', '.join(_ranges(sound))}]", "citation", " ".join(map(str, sound))))
        numbers = [each for each in numbers if each not in sound]
    for number in numbers:
        where = _where([each for each in citations if each.source == number], words)
        spans.append(Span(f"[{number}{where}]", "citation", str(number)))
        if number in retracted:
            spans.append(Span(f"[⚠ {words['retracted']}]", "mark"))
        if number in unread:
            spans.append(Span(f"[? {words['unread']}]", "unjudged"))
    return spans


def printed_page(citation: Citation) -> str:
    """The label on the page, unless it is too odd to be read back, or else the file's page."""
    label = citation.page_label or ""
    return label if re.fullmatch(PAGE_NAME, label) else str(citation.page)


def _where(citations: Sequence[Citation], words: Wording) -> str:
    # The page of an attachment means nothing without its name, which the list of sources gives.
    paged = (each for each in citations if each.page is not None and not each.place)
    names = [*dict.fromkeys(map(printed_page, sorted(paged, key=lambda each: each.page or 0)))]
    key = "pages" if len(names) > 1 else "page"
    if not names:
        slides = (re.fullmatch(r"slide (\d+)", each.place or "") for each in citations)
        key, names = "slide", sorted({each[1] for each in slides if each}, key=int)
    if not 0 < len(names) <= _MOST_PAGES:
        return ""
    word = words[key] if re.fullmatch(PAGE_WORD, words[key]) else Wording("en")[key]
    return f", {word} {', '.join(names)}"


def _ranges(numbers: Sequence[int]) -> Iterator[str]:
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        for start in range(0, len(run), LONGEST_RANGE):
            part = run[start : start + LONGEST_RANGE]
            yield from [f"{part[0]}–{part[-1]}"] if len(part) > 2 else part
