"""The numbers in a text, however they are written: 1,200, 1.200, 1 200 or 1.2 thousand."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from evidence.figures.figure import Figure
from evidence.figures.patterns import ALPHABETIC, SCALE_WORD, one_of
from evidence.figures.vocabulary import (
    ABOUT,
    ABOVE,
    BELOW,
    CARDINALS,
    HAN_DIGITS,
    LOOSE_NUMBERS,
    PERCENT,
    SCALE_LETTERS,
    SCALES,
    SHARES,
    UNITS,
    Unit,
)
from text.scripts import CJK

_LETTER = rf"[^\W\d_{CJK}]"
_CURRENCY = r"[$€£¥₹]|\b(?:usd|eur|gbp|jpy|cny|rmb|inr)"
_CARDINAL = one_of(CARDINALS)
_FIGURE = re.compile(
    rf"""(?:\b|(?![a-z ]))  # only for speed: none begins inside a word
    (?:(?P<currency>{_CURRENCY}|百分之)\ ?)?
    (?: (?P<digits>\d{{1,3}}(?:[ ']\d{{3}}(?!\d)){{1,6}}(?:[.,]\d{{1,20}})?
          | \d{{1,30}}(?:[.,]\d{{1,30}}){{0,8}} | (?<![\w.)])\.\d{{1,20}})
        (?:\ ?[x×]\ ?10\^(?P<power>-?\d{{1,2}}))?
      | \b(?P<spelled>(?:{_CARDINAL}|a(?=\ {SCALE_WORD}))
          (?:(?<=ty)[ -]{_CARDINAL}|\ hundred\b|(?<=hundred)(?:\ and)?\ {_CARDINAL}
            |\ thousand(?:\ and)?\ {_CARDINAL}){{0,8}})
      | (?P<han>[{"".join(HAN_DIGITS)}十][{"".join(HAN_DIGITS)}十百千]{{0,8}}) )
    (?:[ -]?(?P<scale>{SCALE_WORD})\.?
      | (?P<letter>[kmbt]|(?(currency)(?:\ ?mm|\ [kmb])|(?!)))\b)?
    (?:[ -]?(?:de\ |d')?(?P<unit>{one_of(UNITS.keys() - {"in"})}|in(?=\ \(|\))))?""",
    re.VERBOSE | re.IGNORECASE,
)
_HEDGE = re.compile(
    rf"(?<!{ALPHABETIC})(?:(?P<about>{ABOUT})|(?P<above>{ABOVE})|(?P<below>{BELOW}))"
    r" ?(?:us)?$",
    re.IGNORECASE,
)
_RANGE = re.compile(r" ?(?:-|to|and|or|bis|und|à|et|a|y|至|到|~) ?", re.IGNORECASE)
_NAME_BEFORE = re.compile(rf"({_LETTER}+)-?$")
# What numbers a standard or a part of a text, as in "ISO 9001". A currency's code does not.
_DESIGNATION = re.compile(
    r"\b(?:(?!CHF|[SND][EOK]K|[A-Z]{2}D |BRL|MXN|ZAR|KRW|PLN|CZK|HUF|TRY|RUB)[A-Z]{3,5}"
    r"|Article|Item|Level|Rule|Section|Topic) $"
)
_WORD_BEFORE = re.compile(rf"({_LETTER}+)[ -]?$")
_WORD_AFTER = re.compile(rf"(?:st|nd|rd|th)?[ -]?({_LETTER}+|[{CJK}])")
# Not the dash of a range, a compound or a list.
_MINUS = re.compile(r"(?:(?<![\d%\n]) |[(\[=:~]|^)-(?:US)?$|\b(?:minus|negative) $")
_ENGLISH_SCALES = {"thousand", "million", "billion", "trillion", "bn", "mn", *SCALE_LETTERS}
_NEARBY = 30  # characters


def find_figures(text: str, context: str = "") -> list[Figure]:
    """The figures of a normalised text, in order. `context` has its blanked parts too."""
    matches = list(_FIGURE.finditer(text))
    figures = [_figure(match, context or text) for match in matches]
    for place, (first, second) in reversed(list(enumerate(pairwise(matches)))):
        if _RANGE.fullmatch(text, first.end(), second.start()):
            figures[place] = _as_start_of_range(figures[place], figures[place + 1])
    return figures


def loose_figures(text: str) -> Iterator[Figure]:
    """Words such as "third", "dozen" and "half", which may stand behind a claim's figure."""
    for word in dict.fromkeys(re.findall(r"\w+", text.lower())):
        if word in LOOSE_NUMBERS:
            yield Figure(word, (Decimal(LOOSE_NUMBERS[word]),), "word")
        if word in SHARES:
            yield Figure(word, (Decimal(SHARES[word]),), "word", PERCENT)


def _figure(match: re.Match[str], context: str) -> Figure:
    lead = match.string[max(0, match.start() - _NEARBY) : match.start()]
    currency, letter = (match["currency"] or "").lower(), (match["letter"] or "")[-1:].lower()
    name = currency.replace("百分之", "%") or (match["unit"] or "").lower()
    unit = UNITS.get(name, Unit())
    scale = SCALES.get((match["scale"] or "").lower()) or SCALE_LETTERS.get(letter, 0)
    scale += int(match["power"] or 0)
    digits = match["digits"]
    if digits:
        written = _readings(digits, fractional=bool(scale) or unit == PERCENT)
        if (match["scale"] or letter).lower() in _ENGLISH_SCALES:  # 1,234 million is no 1.234
            written = written[:1]
    else:
        written = [Decimal(_spelled(match["spelled"]) if match["spelled"] else _han(match["han"]))]
    values = [value.scaleb(scale) for value in written]
    hedge, before = _HEDGE.search(lead), _WORD_BEFORE.search(lead)
    after = _WORD_AFTER.match(match.string, match.end())
    figure = Figure(
        match[0].rstrip("."),
        tuple(values + (written if letter and not currency else [])),
        unit=unit,
        scale=scale,
        hedge=next((h for h in ("about", "above", "below") if hedge and hedge[h]), ""),
        before=before[1] if before else "",
        after=after[1].lower() if after else "",
        negative=bool(_MINUS.search(lead)),
        context=context,
        start=match.start(),
        end=match.end(),
    )
    if not digits:
        is_amount = name in ("%", "percent", "per cent") or (scale > 2 and not match["han"])
        return replace(figure, kind="number" if is_amount or currency else "word")
    is_named = _NAME_BEFORE.search(lead) or (match[0].isdigit() and _DESIGNATION.search(lead))
    if is_named and not currency and not figure.is_year and not name:
        figure = replace(figure, kind="label")
    if re.match("[A-Z]", match.string[match.end() : match.end() + 1]) and match[0] == digits:
        figure = replace(figure, kind="label", before=figure.after) if len(digits) == 1 else figure
    if letter and not currency and match.string.startswith("'s", match.end()):  # as in "3M's"
        figure = replace(figure, kind="label", before=letter)
    if form := re.fullmatch(
        r"\d\d?-([A-Z])\b.?", match.string[match.start() : match.start() + len(digits) + 3]
    ):
        figure = replace(figure, kind="label", before=form[1])  # the name of a form, as "10-K"
    pieces = re.split("[ ']" if written else "[ '.,]", digits)
    if len(pieces) == 1:
        return figure
    parts = (replace(figure, text=each, values=tuple(_readings(each))) for each in pieces if each)
    return replace(figure, parts=tuple(parts))


def _readings(digits: str, *, fractional: bool = False) -> list[Decimal]:
    """Every number the digits may mean. Of 1.234 only the language could tell."""
    digits = re.sub("[ ']", "", digits)
    readings = []
    for group, point in (",.", ".,"):
        grouped = rf"(?!0)\d{{1,3}}(?:[{group}]\d{{2}})*(?:[{group}]\d{{3}})+"
        if re.fullmatch(rf"(?:{grouped}|\d*)(?:[{point}]\d+)?", digits):
            readings.append(Decimal(digits.replace(group, "").replace(point, ".")))
    if len(set(readings)) == 2 and not fractional and ("," in digits or digits.endswith("00")):
        return [max(readings)]
    return list(dict.fromkeys(readings))


def _spelled(text: str) -> int:
    total = part = 0
    for word in re.findall(r"\w+", text.lower()):
        if word == "hundred":
            part *= 100
        elif word == "thousand":
            total, part = total + part * 1000, 0
        else:
            part += 1 if word == "a" else CARDINALS.get(word, 0)
    return total + part


def _han(text: str) -> int:
    total = digits = 0
    for character in text:
        if character in HAN_DIGITS:
            digits = digits * 10 + HAN_DIGITS[character]
        else:
            total, digits = total + (digits or 1) * 10 ** ("十百千".index(character) + 1), 0
    return total + digits


def _as_start_of_range(start: Figure, end: Figure) -> Figure:
    """In "10 to 12 million euros", the 10 is millions of euros too."""
    if start.scale or start.is_year or start.unit not in (Unit(), end.unit):
        return start
    scaled = tuple(value.scaleb(end.scale) for value in start.values if end.scale)
    return replace(start, values=start.values + scaled, unit=end.unit, after=end.after)
