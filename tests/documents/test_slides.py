from tests.documents.office_samples import pptx, shape, strict
from tests.documents.samples import read, texts


def line(*runs, settings=""):
    pairs = ((each, "") if isinstance(each, str) else each for each in runs)
    inner = "".join(f"<a:r><a:rPr {look}/><a:t>{text}</a:t></a:r>" for text, look in pairs)
    return f"<a:p>{settings}{inner}</a:p>"


def frame(inner):
    graphic = f"<a:graphic><a:graphicData>{inner}</a:graphicData></a:graphic>"
    return f"<p:graphicFrame>{graphic}</p:graphicFrame>"


def test_what_is_not_shown_is_left_out_and_named():
    shown = shape(line("Now ", ("£9 ", 'strike="sngStrike"'), "£7 a m", ("2", 'baseline="30000"')))
    data = pptx((shape("Backup"), {"hidden": True}), shown + shape("Draft", about='hidden="1"'))
    for each in (data, strict(data)):
        document = read(each, "a.pptx")
        assert [(p.place, p.text) for p in document.passages] == [("slide 2", "Now £7 a m²")]
        assert document.unread == ["left out: hidden slide 1, hidden shapes, struck-through text"]


def test_numbers_come_from_the_paragraph_or_from_the_layout():
    inner = '<a:pPr lvl="1"><a:buAutoNum type="alphaLcParenR"/></a:pPr>'
    numbered = '<a:lstStyle><a:lvl1pPr><a:buAutoNum type="arabicPeriod"/></a:lvl1pPr></a:lstStyle>'
    body = shape(line("Dig") + line("Deep", settings=inner) + line("Sow"), "body")
    data = pptx((body, {"slideLayout": shape(numbered, "body")}))
    assert texts(read(data, "a.pptx")) == ["1. Dig\n\na) Deep\n\n2. Sow"]


def test_smartart_is_read_in_the_order_of_its_outline():
    points = {"c": "Ship", "b": "By hand", "a": "Pack", "top": ""}
    model = "<dgm:ptLst>{}</dgm:ptLst><dgm:cxnLst>{}</dgm:cxnLst>".format(
        "".join(
            f'<dgm:pt modelId="{k}"><dgm:t>{line(v)}</dgm:t></dgm:pt>' for k, v in points.items()
        ),
        "".join(
            f'<dgm:cxn srcId="{a}" destId="{b}" srcOrd="{n}"/>'
            for a, b, n in [("top", "c", 1), ("top", "a", 0), ("a", "b", 0), ("b", "a", 0)]
        ),
    )
    data = pptx((frame('<dgm:relIds r:dm="diagramData"/>'), {"diagramData": model}))
    assert texts(read(data, "a.pptx")) == ["Pack\n\nBy hand\n\nShip"]


def test_merged_cells():
    def cell(text):
        return (
            f'<a:tc {text}="1"/>'
            if "Merge" in text
            else f"<a:tc><a:txBody>{line(text)}</a:txBody></a:tc>"
        )

    rows = ["Site Cost hMerge", "vMerge Low High", "Vik 1 2", "vMerge 3 4"]
    table = "".join(f"<a:tr>{''.join(map(cell, row.split()))}</a:tr>" for row in rows)
    assert texts(read(pptx(frame(f"<a:tbl>{table}</a:tbl>")), "a.pptx")) == [
        "Site | Cost Low | Cost High\nVik | 1 | 2\nVik | 3 | 4"
    ]


def test_comments_and_footers():
    margins = shape("Board only", "ftr") + shape("1", "sldNum")
    body = f"<p:txBody>{line('Done.')}</p:txBody>"
    reply = f'<p:replyLst><p:reply authorId="0">{body}</p:reply></p:replyLst>'
    said = {"comments": f'<p:cm authorId="0">{reply}<p:text>Too high.</p:text></p:cm>'}
    first = shape("We hire six.") + shape("Plans", "title") + margins
    data = pptx((first, said), margins, commentAuthors='<p:cmAuthor id="0" name="Ola"/>')
    assert [(p.place, p.text) for p in read(data, "a.pptx").passages] == [
        ("slide 1", "We hire six."),
        (
            "slide 1, comments",
            "Comment by Ola on “Plans”: Too high.\n\nComment by Ola on “Plans”: Done.",
        ),
        ("footer", "Board only"),
    ]
