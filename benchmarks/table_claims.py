"""True and false claims about the tables of annual reports, in several wordings.

They are made with none of the product's parsers, so what those overlook is still claimed.
"""

import re
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

YEAR = re.compile(r"(?<!\d)20[012]\d(?!\d)")
NUMBER = re.compile(r"[$£€]?\s*(\(|-)?\s*[$£€]?\s*(\d[\d,]*(?:\.\d+)?)\s*\)?\s*(%)?\)?")
SCALES = ["thousand", "million", "billion"]
QUESTION = re.compile(r"(?:what|how much) (is|was|are|were) (the .+?)\s*\?\s*", re.IGNORECASE)

CELL = [
    "{Row} was {x} in {year}.",
    "In {year}, the company reported {row} of {x}.",
    "For fiscal {year}, {row} came to {x}.",
    "{Row} stood at {x} for the year {year}.",
    "The {year} figure for {row} is {x}.",
    "According to the annual report, {row} totalled {x} in FY{year}.",
    "It booked {x} of {row} during {year}.",
    "{Row} ({year}): {x}.",
]
CHANGE = [
    "{Row} {moved} by {x} from {old} to {new}.",
    "Between {old} and {new}, {row} {moved} {x}.",
    "In {new}, {row} was {x} {side} than in {old}.",
    "The {move} in {row} from {old} to {new} was {x}.",
    "{Row} showed a {x} {move} in {new} compared with {old}.",
    "{Row} {moved} from {a} in {old} to {b} in {new}, a change of {x}.",
]
SUM = [
    "{Row} for {old} and {new} together came to {x}.",
    "Across {old} and {new}, {row} totalled {x}.",
]
MEAN = [
    "{Row} averaged {x} over {old} and {new}.",
    "The average of {row} for {old} and {new} was {x}.",
]
SHARE = [
    "{Row} made up {x} of {whole} in {new}.",
    "In {new}, {row} as a share of {whole} was {x}.",
]
RISES = {"moved": ["rose", "increased", "grew"], "move": ["rise", "increase"], "side": ["higher"]}
FALLS = {"moved": ["fell", "decreased", "dropped"], "move": ["fall", "decline"], "side": ["lower"]}


class Case(NamedTuple):
    kind: str
    text: str
    calculation: str = ""


class Row(NamedTuple):
    label: str
    values: dict[int, Decimal]
    is_percent: bool


def cases(entry, rng):
    yield from asked(entry, rng)
    rows, scale = rows_of(entry["table"]), scale_of(entry)
    for row in rng.sample(rows, min(len(rows), 3)):
        own_scale = "" if row.is_percent or re.search("(?i)per |share|number", row.label) else scale
        yield from about_a_cell(row, rows, own_scale, rng)
        if not row.is_percent and min(row.values.values()) > 0:
            yield from calculated(row, rows, own_scale, rng)


def rows_of(table):
    """The rows with a label of their own, of a table that has one column for each year."""
    at = next((at for at, row in enumerate(table[:4]) if len(years_of(row)) > 1), 0)
    years = years_of(table[at])
    if len(years) < 2 or len(set(years.values())) < len(years):
        return []
    rows, labels = [], [label_of(row[0]).lower() for row in table]
    for row in table[at + 1 :]:
        label = label_of(row[0])
        cells = {year: NUMBER.fullmatch(row[n].strip()) for n, year in years.items()}
        if (
            re.fullmatch(r"\D{4,}", label)
            and labels.count(label.lower()) == 1
            and all(cells.values())
        ):
            values = {year: value_of(cell) for year, cell in cells.items()}
            rows.append(Row(label, values, any(cell[3] for cell in cells.values())))
    return rows


def years_of(row):
    found = {n: YEAR.findall(cell) for n, cell in enumerate(row) if n}
    return {n: int(each[0]) for n, each in found.items() if len(each) == 1}


def value_of(cell):
    return Decimal(cell[2].replace(",", "")) * (-1 if cell[1] else 1)


def label_of(cell):
    return " ".join(
        re.sub(r"\((?:note )?\w{1,2}\)|(?<=[a-z])\d$", "", cell, flags=re.I).split()
    ).strip(" :.-–")


def scale_of(entry):
    """The scale that the table's annotators gave, if they gave just one."""
    scales = {each["scale"] for each in entry["questions"]}.intersection(SCALES)
    return scales.pop() if len(scales) == 1 else ""


def written(value, scale, is_percent=False):
    sign = "-" if value < 0 else ""
    if is_percent:
        return f"{value:,f}%"
    return f"{sign}${abs(value):,f} {scale}" if scale else f"{value:,f}"


def worded(wordings, row, rng, **parts):
    label = row.label
    lower = label if label[1].isupper() else label[0].lower() + label[1:]
    return rng.choice(wordings).format(Row=label[0].upper() + label[1:], row=lower, **parts)


def about_a_cell(row, rows, scale, rng):
    year, other_year = rng.sample(sorted(row.values), 2)
    value = row.values[year]

    def claim(x):
        return worded(CELL, row, rng, year=year, x=x)

    yield Case("true cell", claim(written(value, scale, row.is_percent)))
    if scale in SCALES[:2] and value >= 1000:
        larger = SCALES[SCALES.index(scale) + 1]
        yield Case("true cell", claim(written(rounded(value / 1000, 1), larger)))
    if abs(row.values[other_year]) != abs(value):
        yield Case("wrong year", claim(written(row.values[other_year], scale, row.is_percent)))
    others = [
        e for e in rows if e.is_percent == row.is_percent and abs(e.values[year]) != abs(value)
    ]
    if others:
        yield Case(
            "wrong row", claim(written(rng.choice(others).values[year], scale, row.is_percent))
        )
    if scale and value:
        yield Case(
            "wrong scale", claim(written(value, rng.choice([e for e in SCALES if e != scale])))
        )


def calculated(row, rows, scale, rng):
    years = sorted(row.values)
    at = rng.randrange(len(years) - 1)
    old, new = years[at : at + 2]
    a, b = row.values[old], row.values[new]
    parts = {"old": old, "new": new, "a": written(a, scale), "b": written(b, scale)}
    results = [(SUM, a + b, False), (MEAN, rounded((a + b) / 2, 2), False)]
    if a != b:
        results += [(CHANGE, abs(b - a), False), (CHANGE, rounded(abs(b - a) / a * 100, 1), True)]
    totals = [e for e in rows if e.label.lower().startswith("total ") and e.values[new] > b]
    if totals:
        parts["whole"] = totals[0].label.lower()
        results.append((SHARE, rounded(b / totals[0].values[new] * 100, 1), True))
    for wordings, result, is_percent in results:
        ways = (RISES, FALLS) if b > a else (FALLS, RISES)
        right, wrong = ({key: rng.choice(words) for key, words in way.items()} for way in ways)
        x, off = (written(each, scale, is_percent) for each in (result, altered(result, rng)))
        yield Case("true calculation", worded(wordings, row, rng, x=x, **parts, **right))
        yield Case("wrong result", worded(wordings, row, rng, x=off, **parts, **right))
        if wordings is CHANGE and result:
            yield Case("wrong direction", worded(wordings, row, rng, x=x, **parts, **wrong))


def asked(entry, rng):
    """The annotators' own questions as statements. Many need more than one step."""
    for each in entry["questions"]:
        question = QUESTION.fullmatch(each["question"])
        if question and each["answer_type"] == "arithmetic":
            answer, scale = Decimal(str(each["answer"])), each["scale"]
            for kind, value in (("true", answer), ("wrong", altered(answer, rng))):
                x = f"{value:,f}" + {"percent": "%", "": ""}.get(scale, f" {scale}")
                text = f"T{question[2][1:]} {question[1].lower()} {x}."
                yield Case(f"{kind} answer to a question", text, each["derivation"])


def rounded(value, places):
    return value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


def altered(value, rng):
    """Between 3% and 40% off, and by two in the last digit at least."""
    step = Decimal(1).scaleb(value.as_tuple().exponent)
    shift = max(abs(value) * rng.randint(3, 40) / 100, 2 * step)
    return (value + (rng.choice([-1, 1]) if shift < abs(value) else 1) * shift).quantize(step)
