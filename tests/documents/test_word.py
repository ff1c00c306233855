import pytest

from models.errors import UnreadableError
from tests.documents.office_samples import docx, paragraph, run, strict
from tests.documents.samples import read, texts

RAISED, LOWERED = (f'<w:vertAlign w:val="{each}script"/>' for each in ("super", "sub"))


def lines(body, **related):
    return [
        line
        for text in texts(read(docx(body, **related), "a.docx"))
        for line in text.split("\n")
        if line
    ]


def level(at, pattern, style="decimal", more=""):
    return (
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>{more}'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
    )


def lists(*levels):
    """Lists 1 and 2 share their count, and list 3 starts it again at 7."""
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    return f'<w:abstractNum w:abstractNumId="0">{"".join(levels)}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{n}"><w:abstractNumId w:val="0"/>{restart * (n == 3)}</w:num>'
        for n in (1, 2, 3)
    )


def item(depth, list_id=1, text="x", more=""):
    listed = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'
    return paragraph(text, settings=listed + more)


def style(name, inner):
    return f'<w:style w:styleId="{name}"><w:name w:val="{name}"/>{inner}</w:style>'


def styled(name, *runs):
    return paragraph(*runs, settings=f'<w:pStyle w:val="{name}"/>')


def table(*rows):
    def cell(text, settings=""):
        return f"<w:tc><w:tcPr>{settings}</w:tcPr>{paragraph(text)}</w:tc>"

    cells = ("".join(cell(*[c] if isinstance(c, str) else c) for c in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{each}</w:tr>" for each in cells) + "</w:tbl>"


CLAUSES = [level(0, "%1."), level(1, "%1.%2"), level(2, "(%3)", "lowerLetter")]
LEGAL = [level(0, "Article %1", "upperRoman"), level(1, "%1.%2", "decimalZero", "<w:isLgl/>")]
UNBROKEN = [level(0, "%1."), level(1, "%2)", "lowerRoman", '<w:lvlRestart w:val="0"/>')]


@pytest.mark.parametrize(
    ("levels", "items", "numbers"),
    [
        (
            CLAUSES,
            [(0,), (1,), (2,), (2,), (1,), (2,), (0,), (1,)],
            "1. 1.1 (a) (b) 1.2 (a) 2. 2.1",
        ),
        (CLAUSES, [(0, 1), (0, 2), (0, 3), (1, 3), (0, 3), (0, 0)], "1. 2. 7. 7.1 8."),
        (CLAUSES, [(1,), (0,)], "1.1 2."),
        (LEGAL, [(0,), (0,), (1,)], "Article I Article II 2.01"),
        (UNBROKEN, [(0,), (1,), (0,), (1,)], "1. i) 2. ii)"),
        ([level(0, "第%1条", "japaneseCounting")], [(0,), (0,)], "第一条 第二条"),
        ([level(0, "\uf0b7", "bullet")], [(0,)], ""),
    ],
)
def test_automatic_numbers(levels, items, numbers):
    found = lines("".join(item(*each) for each in items), numbering=lists(*levels))
    assert " ".join(found).replace("x", "").split() == numbers.split()


def test_styles_number_headings_and_clauses():
    listed = '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>'
    styles = style("heading 1", listed) + style("heading 2", listed)
    styles += style(
        "Part", '<w:basedOn w:val="heading 1"/><w:pPr><w:outlineLvl w:val="0"/></w:pPr>'
    )
    levels = level(0, "%1"), level(1, "%1.%2", more='<w:pStyle w:val="heading 2"/>')
    body = styled("heading 1", "Goods") + styled("Part", "Rent")
    body += styled("heading 2", "Rent is due on the first of May.")
    [passage] = read(docx(body, styles=styles, numbering=lists(*levels)), "a.docx").passages
    assert (passage.heading, passage.text) == ("2 Rent", "2.1 Rent is due on the first of May.")


def test_a_deleted_clause_takes_no_number():
    gone = item(
        0,
        text="<w:del><w:r><w:delText>Old</w:delText></w:r></w:del>",
        more="<w:rPr><w:del/></w:rPr>",
    )
    assert lines(item(0) + gone + item(0), numbering=lists(*CLAUSES)) == ["1. x", "2. x"]


def test_superscripts_subscripts_and_symbols():
    by_style = '<w:rStyle w:val="up"/>'
    body = paragraph("10", run("-", RAISED), run("6", by_style), " mol CO", run("2", LOWERED))
    body += paragraph(
        "5",
        run("th", RAISED),
        " dose ",
        '<w:r><w:sym w:font="Symbol" w:char="F0A3"/></w:r>',
        " 2 ",
        run("m", '<w:rFonts w:ascii="Symbol"/>'),
        "g",
    )
    styles = style("up", f"<w:rPr>{RAISED}</w:rPr>")
    assert lines(body, styles=styles) == ["10⁻⁶ mol CO₂", "5th dose ≤ 2 μg"]


def math(kind, **parts):
    inner = (f"<m:{k}>{v if '<' in v else term(v)}</m:{k}>" for k, v in parts.items())
    return f"<m:{kind}>{''.join(inner)}</m:{kind}>"


def term(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


@pytest.mark.parametrize(
    ("equation", "text"),
    [
        (term("1") + math("f", num="1", den="2"), "1 1/2"),
        (math("f", num="a+b", den=math("sSup", e="c", sup="2")), "(a+b)/c²"),
        (math("f", num="1", den="2a"), "1/(2a)"),
        (math("sSup", e=math("d", e="1+r"), sup="t"), "(1+r)^(t)"),
        (math("rad", deg="3", e="x+1"), "³√(x+1)"),
        (math("nary", sub="0", sup="9", e=math("sSub", e="x", sub="i")), "∫₀⁹ x_i"),
    ],
)
def test_equations(equation, text):
    assert lines(paragraph("So ", f"<m:oMath>{equation}</m:oMath>", ".")) == [f"So {text}."]


def test_what_no_longer_stands_is_left_out_and_named():
    styles = style("cut", "<w:rPr><w:strike/></w:rPr>") + style("old", '<w:basedOn w:val="cut"/>')
    note = '<w:r><w:footnoteReference w:id="4"/></w:r>'
    body = paragraph(
        "Dogs are ", run("not ", "<w:dstrike/>"), run("ever ", "<w:vanish/>"), "let in."
    )
    body += styled("old", "Cats are not. ", run("Birds are.", '<w:strike w:val="0"/>'))
    body += paragraph(f"<w:del>{note}</w:del><w:moveFrom>{run('Fish are.')}</w:moveFrom>")
    body += table(["Goats"]).replace("<w:tr>", "<w:tr><w:trPr><w:del/></w:trPr>")
    notes = f'<w:footnote w:id="4">{paragraph("Nor mice.")}</w:footnote>'
    document = read(docx(body, styles=styles, footnotes=notes), "a.docx")
    assert texts(document) == ["Dogs are let in.\n\nBirds are."]
    assert document.unread == ["left out: struck-through text, hidden text, deleted text"]


def test_a_field_gives_its_result_and_a_form_its_values():
    def field(*inner, start=""):
        kinds = [
            f'<w:r><w:fldChar w:fldCharType="{k}">{start}</w:fldChar></w:r>'
            for k in ("begin", "separate", "end")
        ]
        return (
            kinds[0]
            + "<w:r><w:instrText>IF</w:instrText></w:r>"
            + inner[0]
            + kinds[1]
            + inner[1]
            + kinds[2]
        )

    box = "<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>"
    prompt = f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{run('Enter a date')}</w:sdt>"
    body = paragraph(
        field("", "", start=box), " Paid ", field(field("", run("1")), run("in full")), prompt
    )
    assert lines(body) == ["☒ Paid in full"]


def test_headers_footers_and_comments_have_their_own_places():
    on = '<w:commentRangeStart w:id="1"/>', "12 days", '<w:commentRangeEnd w:id="1"/>'
    section = (
        '<w:sectPr><w:headerReference w:type="default" r:id="header"/>'
        '<w:headerReference w:type="first" r:id="header2"/><w:footerReference r:id="footer"/>'
        "</w:sectPr>"
    )
    data = docx(
        paragraph("Leave is ", *on, ".") + section,
        header=paragraph("File 88-C"),
        header2=paragraph("Switched off"),
        footer=paragraph("Page 1 of 3") + paragraph("Staff only"),
        comments=f'<w:comment w:id="1" w:author="Ines">{paragraph("Make it 15.")}</w:comment>',
    )
    assert [(p.place, p.text) for p in read(data, "a.docx").passages] == [
        (None, "Leave is 12 days."),
        ("header", "File 88-C"),
        ("footer", "Staff only"),
        ("comments", "Comment by Ines on “12 days”: Make it 15."),
    ]


def test_a_text_box_is_read_once_and_apart_from_its_paragraph():
    box = f"<w:txbxContent>{paragraph('Boxed.')}</w:txbxContent>"
    twice = (
        f"<w:r><mc:AlternateContent><mc:Choice><w:drawing>{box}</w:drawing></mc:Choice>"
        f"<mc:Fallback><w:pict>{box}</w:pict></mc:Fallback></mc:AlternateContent></w:r>"
    )
    assert lines(paragraph("One ", twice, "sentence.")) == ["One sentence.", "Boxed."]


def test_merged_cells():
    down, across = '<w:vMerge w:val="restart"/>', '<w:gridSpan w:val="{}"/>'.format
    body = table(
        [("Catch (tonnes)", across(4))],
        [("Port", down), ("Fish", down), ("2040", across(2))],
        [("", "<w:vMerge/>"), ("", "<w:vMerge/>"), "May", "June"],
        [("Vik", down), "Cod", "4", "5"],
        [("", "<w:vMerge/>"), "Ling", "6", "7"],
    )
    assert lines(body) == [
        "Catch (tonnes)",
        "Port | Fish | 2040 May | 2040 June",
        "Vik | Cod | 4 | 5",
        "Vik | Ling | 6 | 7",
    ]


def test_a_currency_sign_joins_its_figure():
    body = table(["", ("2040", '<w:gridSpan w:val="2"/>')], ["Sales", "$", "90"], ["Tax", "", "9"])
    assert lines(body) == ["| 2040", "Sales | $90", "Tax | 9"]


def test_a_comment_at_a_point_is_on_its_paragraph():
    body = paragraph("Leave is short.", '<w:r><w:commentReference w:id="1"/></w:r>')
    comments = f'<w:comment w:id="1">{paragraph("Why?")}</w:comment>'
    assert lines(body, comments=comments)[-1] == "Comment on “Leave is short”: Why?"


def test_a_form_has_no_header():
    [passage] = read(docx(table(["Name:", "Ada"], ["Town:", "Vik"])), "a.docx").passages
    assert (passage.table.columns, len(passage.table.rows)) == ([], 2)


def test_strict():
    assert texts(read(strict(docx(paragraph("Plain words."))), "a.docx")) == ["Plain words."]


def test_styles_that_are_based_on_each_other_end():
    styles = style("a", '<w:basedOn w:val="b"/>') + style("b", '<w:basedOn w:val="a"/>')
    assert lines(styled("a", "Words."), styles=styles) == ["Words."]


@pytest.mark.parametrize(
    "make",
    [lambda: table([("a", '<w:gridSpan w:val="2000000000"/>')]), lambda: "<w:p/>" * 3_000_001],
)
def test_a_small_file_that_asks_for_much_is_refused(make):
    with pytest.raises(UnreadableError, match="too large"):
        read(docx(make()), "a.docx")


def test_an_exponent_that_is_moved_up_is_raised_but_a_moved_line_is_not():
    up = '<w:position w:val="8"/>'
    body = paragraph("10", run("7", up), " cells") + paragraph(run("Room ", up), run("12", up))
    assert lines(body) == ["10⁷ cells", "Room 12"]
