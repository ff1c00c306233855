import io
import sys

import docx
import lxml.html
import pytest

from formats import charts
from formats.amounts import read_amounts
from formats.chart_data import plot_of
from formats.export import render
from formats.html import report_fragment
from formats.markdown import to_markdown
from models.report import Chart
from tests.formats.samples import block, cite, claim, report, result_of


def table(header, *rows, kind="bar", flagged=None):
    claims = [
        claim("Row", cite(1, "q", page=7), cells=row, verdict=(flagged or {}).get(at, "supported"))
        for at, row in enumerate(rows)
    ]
    return block("table", *claims, columns=header, chart=Chart(kind=kind))


def values(drawn):
    return [[point.amount.value for point in panel.points] for panel in plot_of(drawn, "en").panels]


SALES = table(["Yard", "Sales"], ["Cork", "$1.2 billion"], ["Brest", "-$900 million"])


@pytest.mark.parametrize(
    ("cells", "language", "expected"),
    [
        (["1,749", "(5,053)", "−2.5%", "$(4)", "€3bn"], "en", [1749, -5053, -2.5, -4, 3e9]),
        (["1.749", "2,5 %", "1 200 €"], "de", [1749, 2.5, 1200]),
        (["1,749", "12,300.5"], "de", [1749, 12300.5]),
        (["5 m", "$5m"], "en", [5, 5e6]),
        (["3-5", "3 to 5", "<5", "3.40.1", "2024-01-02", "5 (loss)", "n/a", ""], "en", [None] * 8),
    ],
)
def test_a_cell_is_read_as_one_number_or_not_at_all(cells, language, expected):
    assert [each and each.value for each in read_amounts(cells, language)] == expected


@pytest.mark.parametrize("verdict", ["unsupported", "unverifiable", "unchecked", None])
def test_a_row_that_did_not_pass_is_never_drawn(verdict):
    drawn = table(["Yard", "Boats"], ["A", "1"], ["B", "777"], ["C", "3"], flagged={1: verdict})
    [figure] = lxml.html.fromstring(report_fragment(report(drawn))).find_class("chart")
    assert values(drawn) == [[1, 3]]
    assert "B" not in figure.xpath(".//text/text()")
    assert "Some cells are not drawn." in figure.text_content()


def test_units_never_share_an_axis():
    mixed = table(["", "A", "B"], ["Sales", "$2 billion", "$900 million"], ["Margin", "5%", "7%"])
    headed = table(["", "Sales ($m)", "Margin (%)"], ["A", "2000", "5"], ["B", "900", "7"])
    assert values(mixed) == [[2e9, 9e8], [5, 7]]
    assert values(headed) == [[2000, 900], [5, 7]]
    assert plot_of(table(["", "Price"], ["A", "$5"], ["B", "€7"]), "en") is None


def test_years_across_the_top_become_a_lines_axis():
    [panel] = plot_of(table(["", "2023", "2024"], ["Cork", "4", "5"], kind="line"), "en").panels
    assert (panel.categories, panel.series) == (["2023", "2024"], ["Cork"])


def test_a_chart_has_its_sources_and_alternative_text():
    described = "Sales, Cork: $1.2 billion; Sales, Brest: -$900 million"
    [figure] = lxml.html.fromstring(report_fragment(report(SALES))).find_class("chart")
    assert figure.xpath(".//svg/@aria-label") == [described]
    assert figure.find("figcaption").text_content().endswith("[1, p. 7]")
    word = docx.Document(io.BytesIO(render(result_of(report(SALES)), ".docx")))
    assert word.element.xpath("//wp:docPr/@descr") == [described]
    assert b"/Alt" in render(result_of(report(SALES)), ".pdf")
    assert "Chart" not in to_markdown(report(SALES))


@pytest.mark.parametrize("kind", ["bar", "line"])
def test_labels_stay_text(kind):
    names = ["<script>x()</script>", r"$\frac{a$", "_热泵 مصر"]
    drawn = table(["", names[2]], [names[0], "1"], [names[1], "2"], kind=kind)
    page = lxml.html.fromstring(report_fragment(report(drawn)))
    assert set(names) <= set(page.xpath("//svg//text/text()"))
    assert not page.xpath("//script | //style | //@style")


def test_without_the_extra_the_table_stands_and_the_user_is_told_once(monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    charts._is_installed.cache_clear()
    try:
        html, _, _ = (render(result_of(report(SALES, SALES)), e) for e in ("html", "docx", "pdf"))
    finally:
        charts._is_installed.cache_clear()
    assert b"Brest" in html
    assert b"<figure" not in html
    assert caplog.text.count('pip install ".[charts]"') == 1
