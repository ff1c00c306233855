import pytest

from models.errors import UnreadableError
from tests.documents.office_samples import ODF, odt
from tests.documents.samples import read, texts


def style(name, settings):
    inner = f"<style:text-properties {settings}/>"
    return f'<style:style style:family="text" style:name="{name}">{inner}</style:style>'


def span(name, text):
    return f'<text:span text:style-name="{name}">{text}</text:span>'


def cell(text="", settings=""):
    return f"<table:table-cell {settings}><text:p>{text}</text:p></table:table-cell>"


def table(*rows, settings=""):
    inner = "".join(f"<table:table-row {settings}>{row}</table:table-row>" for row in rows)
    return f"<table:table>{inner}</table:table>"


def test_text_as_it_is_seen():
    styles = style("up", 'style:text-position="super 58%"') + style("gone", 'text:display="none"')
    styles += style("cut", 'style:text-line-through-style="solid"')
    body = (
        "<text:tracked-changes><text:changed-region><text:deletion><text:p>Old.</text:p>"
        "</text:deletion></text:changed-region></text:tracked-changes>"
        f'<text:p>It is<text:s text:c="999999999"/>{span("cut", "not ")}9 m{span("up", "2")}'
        f"{span('gone', ' or so')}<text:note><text:note-citation>1</text:note-citation>"
        "<text:note-body><text:p>Indoors.</text:p></text:note-body></text:note>.</text:p>"
    )
    document = read(odt(body, styles), "a.odt")
    assert texts(document) == ["It is 9 m².", "Indoors."]
    assert document.unread == ["left out: deleted text, struck-through text, hidden text"]


def test_headings_and_lists_are_numbered():
    levels = (
        '<text:level text:level="1" style:num-format="1" style:num-suffix="."/>'
        '<text:level text:level="2" style:num-format="a" text:display-levels="2"/>'
    )
    styles = f"<text:outline-style>{levels}</text:outline-style>"
    styles += f'<text:list-style style:name="L">{levels}</text:list-style>'
    entry = "<text:list-item><text:p>{}</text:p>{}</text:list-item>".format
    body = (
        '<text:h text:outline-level="1">Work</text:h><text:list text:style-name="L">'
        + entry("Dig", f"<text:list>{entry('Deep', '')}</text:list>")
        + '</text:list><text:list text:style-name="L" text:continue-numbering="true">'
        + f"{entry('Sow', '')}</text:list>"
    )
    [passage] = read(odt(body, styles), "a.odt").passages
    assert (passage.heading, passage.text) == ("1. Work", "1. Dig\n\n1.a Deep\n\n2. Sow")


def test_merged_cells():
    covered = "<table:covered-table-cell/>"
    body = table(
        cell("Site") + cell("Cost", 'table:number-columns-spanned="2"') + covered,
        covered + cell("Low") + cell("High"),
        cell("Vik") + cell("1", 'table:number-columns-repeated="2"'),
    )
    assert texts(read(odt(body), "a.odt")) == ["Site | Cost Low | Cost High\nVik | 1 | 1"]


def test_formulas_comments_and_headers():
    body = (
        '<text:p>Add <draw:frame><draw:object href="./F"/></draw:frame> '
        '<office:annotation office:name="c"><creator>Jo</creator><text:p>Less.</text:p>'
        '</office:annotation>cup<office:annotation-end office:name="c"/>.</text:p>'
    )
    parts = {
        "F/content.xml": "<math><mfrac><mn>2</mn><mn>3</mn></mfrac>"
        "<annotation>x</annotation></math>",
        "styles.xml": f"<office:x {ODF}><office:master-styles><style:master-page><style:header>"
        "<text:p>Card 7</text:p></style:header></style:master-page>"
        "</office:master-styles></office:x>",
    }
    assert [(p.place, p.text) for p in read(odt(body, **parts), "a.odt").passages] == [
        (None, "Add 2/3 cup."),
        ("header", "Card 7"),
        ("comments", "Comment by Jo on “cup”: Less."),
    ]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (odt(table(cell("a"), settings='table:number-rows-repeated="999999999"')), "too large"),
        (odt(table(cell("a", 'table:number-columns-repeated="999999999"'))), "too large"),
        (odt("", mimetype="application/vnd.oasis.opendocument.spreadsheet"), "save it as XLSX"),
        (odt("", **{"META-INF/manifest.xml": "<m><f><encryption-data/></f></m>"}), "encrypted"),
    ],
    ids=["rows", "columns", "spreadsheet", "locked"],
)
def test_refusals(data, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(data, "a.odt")
