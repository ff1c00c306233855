"""The lines of a passage that are worth quoting, with enough around them to stand alone."""

import re
from itertools import accumulate, dropwhile, takewhile

from agents.extractive.lines import QuotableLine
from agents.extractive.matches import Matches
from models.evidence import HEADING_SEPARATOR, Passage
from text.sentences import ends_sentence

_MOST_ROWS = 10
# "4.12 Gates" and "Article 4: Gates", but not "Section 4.12 applies".
_OPENING_NUMBER = re.compile(
    r"(?:[^\W\d]+\.? |§ ?|\(|第)?(\d+(?:\.\d+)*)(?![.,]?\d)(?:[.):条條章節节]|\s+[^a-z\s]|$)"
)


def lines_to_quote(matches: Matches, at: int, words: int) -> list[QuotableLine]:
    """The best line, and as much as fits into `words` of what it needs or what adds to it."""
    lines, in_context = matches.lines(at), matches.held_by_context(at)
    values = [matches.share(line.held - in_context) for line in lines]
    if matches.passages[at].kind == "table":
        return _rows(lines, values)
    if not any(values):  # only the heading has the terms, so the answer starts right under it
        return opening_lines(lines, words)
    merits = [(value, len(line.held)) for value, line in zip(values, lines, strict=True)]
    best = merits.index(max(merits))
    chosen: set[int] = set()

    def take(*places: int) -> None:
        for place in places:
            length = sum(lines[each].words for each in chosen | {place})
            if chosen and length > words:
                return
            chosen.add(place)

    take(best, *_completing(lines, best))
    for place in sorted(range(len(lines)), key=lambda place: -values[place]):
        said = in_context.union(*(lines[each].held for each in chosen))
        if lines[place].held - said or merits[place] == merits[best]:
            take(place, *_completing(lines, place))
    for place in sorted(chosen, key=lambda place: place != best):
        own = [n for n, line in enumerate(lines) if line.paragraph == lines[place].paragraph]
        take(*(n for n in own if n == place - 1))
        take(*(n for n in own if n > place))
        take(*(n for n in reversed(own) if n < place))
    chosen.update(*(_leading_in(matches.passages[at], lines, place) for place in chosen))
    return [lines[place] for place in sorted(chosen)]


def opening_lines(lines: list[QuotableLine], words: int) -> list[QuotableLine]:
    totals = accumulate(line.words for line in lines)
    return lines[: max(sum(total <= words for total in totals), 1)]


def numbered_part(passage: Passage, lines: list[QuotableLine], number: str) -> list[QuotableLine]:
    """The lines of the section or clause with this number, if they are in the passage."""

    def number_of(text: str) -> str:
        found = _OPENING_NUMBER.match(text)
        return found[1] if found else ""

    if number in map(number_of, passage.heading.split(HEADING_SEPARATOR)):
        return lines
    firsts = {line.paragraph: number_of(line.text) for line in reversed(lines)}
    rest = dropwhile(lambda line: firsts[line.paragraph] != number, lines)
    return [
        *takewhile(
            lambda line: f"{firsts[line.paragraph] or number}.".startswith(f"{number}."), rest
        )
    ]


def _completing(lines: list[QuotableLine], place: int) -> list[int]:
    """What follows a line that says little alone: a label's value, a lead-in's list, an answer."""
    text = lines[place].text
    if ends_sentence(text) and not text.endswith(("?", "？")):
        return []
    if not text.endswith((":", "：")):
        has_its_value = re.search(r"[:：]\s*\S", text)
        return [] if has_its_value else [*range(place + 1, len(lines))][:1]
    return [*range(place + 1, len(lines))]


def _leading_in(passage: Passage, lines: list[QuotableLine], place: int) -> list[int]:
    """The line that opens an item's list, which may be "Myths:", or the label over a paragraph."""
    own = lines[place].paragraph
    earlier = [n for n in range(place) if lines[n].paragraph < own]
    if own in passage.set_off:
        return [n for n in earlier if lines[n].paragraph not in passage.set_off][-1:]
    return [n for n in earlier[-1:] if not ends_sentence(lines[n].text)]


def _rows(rows: list[QuotableLine], values: list[float]) -> list[QuotableLine]:
    """Each under the row that names its group, as "Current assets" does."""
    best = max(values)
    kept: dict[QuotableLine, None] = {}
    group: tuple[QuotableLine, float] | None = None
    for row, value in zip(rows, values, strict=True):
        names_a_group = len(row.cells) > 1 and not any(row.cells[1:])
        group = (row, value) if names_a_group else group
        if value == best or (group and group[1] == best):
            kept |= dict.fromkeys([group[0], row] if group else [row])
    return [*kept][:_MOST_ROWS]
