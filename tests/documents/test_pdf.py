import pytest

from documents.blocks import Code, Heading, Item, Location, Paragraph
from tests.documents.pdf_samples import at, blocks_of, drawn, grid, lines, printed, typeset
from tests.documents.samples import pdf, read, texts

FULL = "The shepherds of the upper valley bring their flocks down before the first snow"


def paragraphs(data):
    return [block.text for block in blocks_of(data, Paragraph)]


def test_a_pdf_is_known_by_its_signature_and_keeps_true_page_numbers():
    data = pdf(["First words.", "", "Last words.\n3"])
    document = read(data, "https://example.org/get?id=7", media_type="text/html")
    assert [(p.page, p.text) for p in document.passages] == [
        (1, "First words."),
        (3, "Last words."),
    ]
    assert document.unread == []


def test_the_outline_names_headings_that_look_like_text():
    passages = read(
        pdf(["2 Results\nThe harvest was large."], bookmark="Results"), "a.pdf"
    ).passages
    assert [(p.heading, p.text) for p in passages] == [("2 Results", "The harvest was large.")]


def test_headings_without_an_outline():
    titles = [
        "PART I",
        "Item 1. Flocks",
        "Ewes",
        "Item 2. Fields",
        "Accounts",
        "By year",
        "PART II",
    ]
    page = "".join(
        at(50, 60 + 60 * n, title, font="B")
        + at(50, 85 + 60 * n, f"{FULL}.") * (title != "Accounts")
        for n, title in enumerate(titles)
    )
    levels = [(each.level, each.text) for each in blocks_of(drawn(page), Heading)]
    assert levels == list(zip([1, 2, 3, 2, 3, 4, 1], titles, strict=True))


def test_lists_and_code():
    source = "Do this.\n+ Shut the gate.\n+ Count.\n\n- Rest.\n\n```\nif wet:\n  wait()\n```"
    assert blocks_of(typeset(source), Item, Code) == [
        *(Item("Shut the gate.", "1."), Item("Count.", "2."), Item("Rest.")),
        Code("if wet:\n  wait()"),
    ]


@pytest.mark.parametrize("count", [2, 3])
def test_columns_are_read_in_turn_with_their_words_whole(count):
    source = "#set page(height: 12cm, columns: %d)\n#set par(justify: true)\n#lorem(230)"
    alone = "#set page(width: auto)\n#lorem(230)"
    assert " ".join(paragraphs(typeset(source % count))) == " ".join(paragraphs(typeset(alone)))


def test_columns_that_are_drawn_row_by_row():
    left = [
        "The mill stood idle for most of the",
        "winter, since the race had frozen and",
        "nobody could be found to clear it.",
    ]
    right = [
        "A new baker came to the village in",
        "spring, and she bought all the flour",
        "that the miller was able to grind.",
    ]
    page = grid(80, [50, 260], *map("|".join, zip(left, right, strict=True)))
    assert paragraphs(drawn(page)) == [" ".join(left), " ".join(right)]


def test_a_sentence_goes_on_over_the_page_without_the_running_heads():
    bodies = [
        lines(90, FULL, f"falls. {FULL[:-15]}"),
        lines(90, "Easter only. Dogs rest then."),
        lines(90, "The end."),
    ]
    pages = [
        at(50, 40, "Valley notes") + body + at(300, 760, f"{n}")
        for n, body in enumerate(bodies, 41)
    ]
    first, second, third = read(drawn(*pages), "a.pdf").passages
    assert first.text.endswith("down before Easter only.") and first.boxes[-1].box.page == 2
    assert (second.text, third.text) == ("Dogs rest then.", "The end.")
    assert [each.page_label for each in (first, second, third)] == ["41", "42", "43"]


def test_a_numbered_heading_on_every_page_is_no_running_head():
    pages = [
        at(50, 50, f"Invoice {n}", 16)
        + lines(90, f"{n * 7} bales. {FULL}.", f"Due in {n * 3} days.")
        for n in (7, 8, 9)
    ]
    passages = read(drawn(*pages, info=b"/Title (Bills)"), "a.pdf").passages
    assert [(p.heading, p.page_label) for p in passages] == [
        (f"Invoice {n}", None) for n in (7, 8, 9)
    ]


def test_the_labels_of_the_file_are_used_where_they_differ():
    labels = b"/PageLabels << /Nums [0 << /S /r >> 1 << /S /D /St 2 >>] >>"
    data = drawn(lines(90, "Preface."), lines(90, "Text."), catalog=labels)
    assert [each.page_label for each in blocks_of(data, Location)] == ["i", None]


@pytest.mark.parametrize(
    ("end", "start", "elsewhere", "word"),
    [
        ("irri-", "gation", "", "irrigation"),
        ("frost-", "proof", "", "frost-proof"),
        ("shep-", "herds", "", "shepherds"),
        ("re-", "cover", "They re-cover the roof.", "re-cover"),
        ("mid-", "2031", "", "mid-2031"),
        ("short-", "and", "", "short- and"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(end, start, elsewhere, word):
    page = lines(90, f"{FULL} {end}", f"{start} so on.") + at(50, 200, elsewhere)
    assert paragraphs(drawn(page))[0] == f"{FULL} {word} so on."


@pytest.mark.parametrize("typographic", ["true", "false"])
def test_superscripts_are_not_fused_with_figures(typographic):
    source = f"#set super(typographic: {typographic})\n"
    source += (
        "It held 3 × 10#super[8] cells in 12 m#super[2], or 10#super[4]/L in 1990.#super[7] So."
    )
    assert paragraphs(typeset(source)) == ["It held 3 × 10⁸ cells in 12 m², or 10⁴/L in 1990.⁷ So."]


@pytest.mark.parametrize(
    ("turn", "page", "expected"),
    [
        ("", b"", (50 / 612, 81.5 / 792)),
        ("", b"/CropBox [40 392 540 752]", (10 / 500, 41.5 / 360)),
        ("", b"/Rotate 90", (1 - 92.5 / 792, 50 / 612)),
        ("0 1 -1 0 792 0 cm ", b"/Rotate 90", (50 / 792, 81.5 / 612)),
    ],
    ids=["plain", "cropped", "shown sideways", "landscape"],
)
def test_lines_are_in_order_and_in_their_boxes(turn, page, expected):
    (passage,) = read(drawn(turn + lines(90, FULL, "falls."), page=page), "a.pdf").passages
    assert passage.text == f"{FULL} falls."
    assert passage.boxes[0].box[1:3] == pytest.approx(expected, abs=0.001)


def test_what_is_cropped_away_is_not_read():
    data = drawn(at(50, 90, "Shown.") + at(50, 700, "Cut off."), page=b"/CropBox [0 392 612 792]")
    assert paragraphs(data) == ["Shown."]


def test_a_form_gives_each_value_beside_its_label():
    field = b"<< /Subtype /Widget /FT /Tx /T (n) /V (Bramble) /Rect [150 698 300 714] >>"
    form = b"/AcroForm << /Fields [4 0 R] >>"
    data = drawn(at(50, 90, "Name of dog:"), page=b"/Annots [4 0 R]", catalog=form, extra=field)
    assert paragraphs(data) == ["Name of dog: Bramble"]


@pytest.mark.parametrize(
    ("stated", "title"),
    [
        (b"Flock book", "Flock book"),
        (b"0004-31-000012", "Valley Farms"),
        (b"v2.docx", "Valley Farms"),
    ],
)
def test_a_useless_title_gives_way_to_the_printed_one(stated, title):
    page = at(50, 60, "Valley Farms", 18) + lines(90, f"{FULL}.")
    assert read(drawn(page, info=b"/Title (%s)" % stated), "a.pdf").source.title == title


@pytest.mark.parametrize(
    ("size", "title"),
    [(12, "County Land Registry Return of Livestock Valley Farms Ltd"), (10, "a.pdf")],
)
def test_the_heading_of_a_form_is_a_title_only_with_an_entry_that_stands_out(size, title):
    page = (
        at(200, 60, "County Land Registry", 16)
        + at(200, 80, "Return of Livestock", 16)
        + at(220, 130, "Valley Farms Ltd", size)
        + at(225, 142, "(name of the keeper)", 8)
        + at(220, 170, "4 Mill Lane, Upton")
        + at(240, 182, "(address)", 8)
        + lines(220, f"{FULL}.", f"{FULL}.")
    )
    assert read(drawn(page), "a.pdf").source.title == title


@pytest.mark.parametrize("heading", ["INVOICE", "Appendix B", "Form W-9", "Protokoll"])
def test_the_name_of_a_kind_is_no_title(heading):
    document = read(drawn(at(50, 60, heading, 18) + lines(90, f"{FULL}.")), "mill.pdf")
    assert (document.source.title, document.passages[0].heading) == ("mill.pdf", heading)


SCRIPTS = {
    "ar": "بلغ عدد الطلاب في المدرسة 1,250 طالبا (عام 2019) ولا يزال برنامج Open Door قائما.",
    "he": "הספרייה נפתחה בשנת 1964, והיא מחזיקה 12% מהספרים (בערך) בעיר.",
    "hi": "पुस्तकालय में किताबें हैं और विद्यार्थी रोज़ सुबह नौ बजे पढ़ने आते हैं।",
    "ta": "நூலகம் காலை ஒன்பது மணிக்கு திறக்கப்படுகிறது.",
    "ko": "올해 마을 박물관의 관람객은 모두 3,200명으로 조사되었고 절반은 어린이였다.",
    "zh": "今年村里的博物馆一共接待了三千二百名参观者，其中一半是儿童。",
}


def test_scripts_as_a_browser_prints_them(tmp_path):
    widths = {"ko": 13, "zh": 13}
    html = "".join(
        f"<p lang={code} dir=auto style='break-after:page;width:{widths.get(code, 20)}em'>{text}"
        for code, text in SCRIPTS.items()
    )
    assert texts(read(printed(html, tmp_path), "a.pdf")) == list(SCRIPTS.values())


@pytest.mark.parametrize("code", ["ar", "he", "hi"])
def test_scripts_as_typst_sets_them(code):
    source = f'#set text(lang: "{code}")\n{SCRIPTS[code]}'
    assert paragraphs(typeset(source)) == [SCRIPTS[code]]


def test_english_sentences_in_an_arabic_paragraph(tmp_path):
    text = (
        "يفتح المتحف أبوابه كل يوم. The museum was built in 1931, and its two halls hold the "
        "boats of the old harbour. Children pay nothing at the door. ويغلق في المساء."
    )
    assert paragraphs(printed(f"<p dir=rtl style='width:30em'>{text}", tmp_path)) == [text]


def test_a_page_keeps_its_number_after_one_that_overflowed():
    numbers = ["41", "42", "43", "", "44"]
    pages = [
        lines(90, f"The {word} field is sown.")
        + (at(300, 760, number) if number else lines(300, "Oats."))
        for word, number in zip(["north", "south", "east", "west", "top"], numbers, strict=True)
    ]
    labels = [each.page_label for each in blocks_of(drawn(*pages), Location)]
    assert labels == ["41", "42", "43", None, "44"]
