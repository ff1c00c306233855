"""The figures that a chart was last drawn from."""

from collections.abc import Iterator
from contextlib import suppress

from lxml.etree import _Element as Element

from documents.blocks import Table
from documents.office.package import integer
from documents.tables.cells import CellAllowance
from documents.tables.number_formats import as_shown, typed_number


def chart_tables(chart: Element, allowance: CellAllowance) -> Iterator[Table]:
    """A table for each run of series with the same categories, under the titles of the chart."""
    titles = ("".join(t.text or "" for t in e.iter("{*}t", "{*}v")) for e in chart.iter("{*}title"))
    caption = "\n".join(filter(None, titles))
    groups: list[tuple[dict[int, str], list[tuple[str, dict[int, str]]]]] = []
    for series in chart.iterfind("{*}chart/{*}plotArea/*/{*}ser"):
        categories = _points(series, "cat") or _points(series, "xVal")
        name = " ".join(each.text or "" for each in series.iterfind("{*}tx//{*}v"))
        if values := _points(series, "val") or _points(series, "yVal"):
            if not groups or groups[-1][0] != categories:
                groups.append((categories, []))
            groups[-1][1].append((name, values))
    for categories, columns in groups:
        places = sorted({place for _, values in columns for place in values})
        allowance.spend(len(places) * len(columns), sum(len(values) for _, values in columns))
        rows = [[categories.get(at, ""), *(v.get(at, "") for _, v in columns)] for at in places]
        yield Table([["", *(name for name, _ in columns)]], rows, caption)


def _points(series: Element, kind: str) -> dict[int, str]:
    """Categories can have levels, where an outer one is stored only at its first point."""
    if (data := series.find(f"{{*}}{kind}")) is None:
        return {}
    number_format = data.findtext(".//{*}formatCode")
    levels = [
        {
            integer(point.get("idx")): _shown(point.findtext("{*}v") or "", number_format)
            for point in level.iter("{*}pt")
        }
        for level in data.findall(".//{*}lvl")[:4] or [data]
    ]
    points = levels[0]
    for level in levels[1:]:
        group = ""
        for place in sorted(points):
            group = level.get(place, group)
            points[place] = f"{group} {points[place]}"
    return points


def _shown(value: str, number_format: str | None) -> str:
    if number_format:
        with suppress(ValueError):
            return as_shown(typed_number(value, number_format))
    return value
