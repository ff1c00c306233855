"""What a report shows, `verify` reads back from every format."""

import io
import zipfile
from datetime import date

import docx
import lxml.html
import pytest
from markdown_it import MarkdownIt

from documents.blocks import Item
from documents.options import ReadingOptions
from documents.reading import raw_file, read_content, read_document
from evidence.references import cite, number_sources
from evidence.verify.run import verify_report, verify_text
from formats.export import render
from models.report import Account, Block, Chart, Report, Sentence
from models.settings import Settings
from tests.formats.samples import block, result_of

CODE = 'def first(urls):\n\tif  urls[1]:  # <b> & ```\n        return "[2]"\n\n    return  None'
LEDGER = """#set page(numbering: (n, ..) => "F-" + str(n + 3))
The yard in Cork built 41 boats in 2023. The yard in Cork employs 96 fitters.
#pagebreak()
The yard in Cork built 58 boats in 2024.
#pagebreak()
The yard in Cork built 58 boats in its first decade."""
GUIDE = f"# Guide\n\nThe yard in Brest built 12 boats in 2023 and 30 in 2024.\n\n````\n{CODE}\n````"
FORMATS = [".md", ".html", ".docx", ".pdf"]


@pytest.fixture
def documents(tmp_path):
    import typst

    (folder := tmp_path / "yard papers").mkdir()
    files = {"ledger #2 (final).pdf": typst.compile(LEDGER.encode()), "guide.md": GUIDE.encode()}
    read = []
    for name, data in files.items():
        (folder / name).write_bytes(data)
        read.append(read_document(data, (folder / name).as_uri(), ReadingOptions()))
        read[-1].source.path = f"{folder.name}/{name}"
    return read


def passed(text, *citations, verdict="supported", **more):
    return Sentence(text=text, verdict=verdict, citations=citations, **more)


def in_column(passage, column):
    return cite(passage).model_copy(update={"columns": [column]})


def written(documents, code=CODE):
    ledger, guide = (each.passages for each in documents)
    rows = [
        passed(
            f"Year: {year}; Cork: {cork}; Brest: {brest}",
            in_column(page, 1),
            in_column(guide[0], 2),
            cells=[year, cork, brest],
        )
        for year, cork, brest, page in [
            ("2023", "41", "12", ledger[0]),
            ("2024", "58", "30", ledger[1]),
        ]
    ]
    blocks = [
        block(
            "paragraph",
            passed("Cork employs 96 fitters.", cite(ledger[0])),
            passed("Cork built 41 boats in 2023.", cite(ledger[0])),
            passed("That rose by 17 boats.", *map(cite, ledger[:2]), calculations=["58 - 41"]),
        ),
        block("table", *rows, columns=["Year", "Cork", "Brest"], chart=Chart(kind="bar")),
        block("code", passed(code, cite(guide[-1]), verdict="quoted"), language="python"),
        block("code", Sentence(text="print(first([]), 99)")),
        Block.heading("Outlook"),
        block("paragraph", passed("Cork built 58 boats.", cite(ledger[2]))),
    ]
    account = Account(question="How many boats?", written_on=date(2025, 3, 1))
    report = Report(title="Boats", blocks=blocks, account=account)
    return result_of(number_sources(report, {each.source.id: each.source for each in documents}))


async def verified(result, extension, documents, tmp_path):
    data = render(result, extension, {each.source.id: each for each in documents})
    (path := tmp_path / f"report{extension}").write_bytes(data)
    docs = [str(tmp_path / "yard papers")]
    return await verify_report(path, settings=Settings(model="none", docs=docs))


@pytest.mark.parametrize("extension", [*FORMATS, ".zip"])
async def test_every_claim_comes_back_with_its_pages_cells_and_arithmetic(
    documents, tmp_path, extension
):
    result = written(documents)
    again = await verified(result, extension, documents, tmp_path)
    assert again.errors == []
    assert [each.text.split() for each in again.claims] == [
        each.text.split() for each in result.claims
    ]
    assert [each.verdict for each in again.claims] == [*["unchecked"] * 5, "quoted", "unchecked"]
    assert again.claims[2].calculations == ["58 - 41"]
    assert {(c.source, *c.columns) for c in again.claims[3].citations} == {(1, 1), (2, 2)}
    assert [each.page for each in again.claims[-1].citations] == [3]


@pytest.mark.parametrize("extension", [*FORMATS, ".zip"])
async def test_code_that_is_not_the_sources_fails(documents, tmp_path, extension):
    result = written(documents, CODE.replace("urls[1]", "urls"))
    again = await verified(result, extension, documents, tmp_path)
    assert [each.reason for each in again.claims if each.reason] == [
        "the code does not stand in its source"
    ]


def test_code_is_kept_byte_for_byte(documents):
    result = written(documents)
    markdown, html, word = (render(result, each) for each in FORMATS[:3])
    fence, _ = (each for each in MarkdownIt().parse(markdown.decode()) if each.type == "fence")
    assert (fence.content, fence.info) == (CODE + "\n", "python")
    assert lxml.html.fromstring(html).xpath("//pre")[0].text_content() == CODE
    assert CODE in [each.text for each in docx.Document(io.BytesIO(word)).paragraphs]
    assert "Code quoted from the source [2]\n\n````python" in markdown.decode()
    assert "not quoted from a source and not tested\n\n```\nprint" in markdown.decode()


def test_the_markdown_reads_cleanly(documents):
    text = render(written(documents), ".md").decode()
    assert "96 fitters. Cork built 41 boats in 2023. [1, p. F-4] That" in text
    assert "17 boats. [a] [1, pp. F-4, F-5]" in text
    assert "| --- | ---: | ---: |\n| 2023 | 41 [1, p. F-4] | 12 [2] |" in text
    assert "[a] 58 - 41 = 17" in text
    assert "pp. F-4, F-5, F-6 = PDF pp. 1, 2, 3" in text


@pytest.mark.parametrize("extension", [*FORMATS, ".bib"])
def test_no_format_tells_where_a_file_is(documents, tmp_path, extension):
    data = render(written(documents), extension)
    if extension == ".docx":
        archive = zipfile.ZipFile(io.BytesIO(data))
        data = b"".join(map(archive.read, archive.namelist()))
    assert tmp_path.name.encode() not in data
    assert b"file:" not in data


@pytest.mark.parametrize(
    ("marker", "verdict"),
    [
        ("[1, p. F-4]", "unchecked"),
        ("[1, p. 1]", "unchecked"),
        ("[1, p. 900]", "unchecked"),
        ("[1]", "unchecked"),
        ("[1, S. F-5]", "unsupported"),
    ],
)
async def test_a_claim_is_checked_on_the_page_it_names(documents, tmp_path, marker, verdict):
    text = f"Cork employs 96 fitters. {marker}\n\n[1] Ledger — <{documents[0].source.url}>"
    result = await verify_text(text, settings=Settings(model="none", docs=[str(tmp_path)]))
    assert [(e.text, e.verdict) for e in result.claims] == [("Cork employs 96 fitters.", verdict)]


def with_steps(documents):
    def step(text):
        return block("bullet", passed(text, cite(documents[0].passages[0])), is_step=True)

    blocks = [
        step("Cork built 41 boats in 2023."),
        block("code", Sentence(text="print(1)")),
        step("Cork employs 96 fitters."),
        Block.heading("Later"),
        step("The yard in Cork employs 96 fitters."),
    ]
    account = Account(question="What first?", written_on=date(2025, 3, 1))
    report = Report(title="Boats", blocks=blocks, account=account)
    return result_of(number_sources(report, {each.source.id: each.source for each in documents}))


@pytest.mark.parametrize("extension", FORMATS)
async def test_steps_count_on_past_code_and_start_again_in_a_new_list(
    extension, documents, tmp_path
):
    result = with_steps(documents)
    raw = raw_file(render(result, extension), f"file:///report{extension}", ReadingOptions())
    items = [each for each in read_content(raw).blocks if isinstance(each, Item)]
    assert [each.number.strip(".") for each in items[:3]] == ["1", "2", "1"]

    claims = (await verified(result, extension, documents, tmp_path)).claims
    assert [each.text for each in claims] == [each.text for each in result.document.claims]


def test_figures_stay_in_line_and_keep_their_signs():
    cells = [["Dividends", "None", "3", "4"], ["Cash", "-$12", "5", "6"]]
    rows = [Sentence(text="; ".join(each), cells=each) for each in cells]
    blocks = [block("table", *rows, columns=["Item", "Cork", "Brest", "Riga"])]
    account = Account(question="How much?", written_on=date(2025, 3, 1))
    result = result_of(Report(title="Cash", blocks=blocks, account=account))

    assert b"| --- | ---: | ---: | ---: |" in render(result, ".md")
    assert b'<span class="amount">-$1</span>' in render(result, ".html")
    table = docx.Document(io.BytesIO(render(result, ".docx"))).tables[0]
    assert table.cell(2, 1).text == "-$12" and table._tbl.xpath(".//w:noBreakHyphen")
    assert len(table._tbl.xpath(".//w:cantSplit")) == 3


async def test_the_sign_of_a_note_never_opens_a_line_of_a_pdf(documents, tmp_path):
    cited = [cite(each) for each in documents[0].passages[:2]]
    texts = [f"Over {'a ' * n}year the yard in Cork built 17 more boats." for n in range(28, 42)]
    blocks = [block("paragraph", passed(each, *cited, calculations=["58 - 41"])) for each in texts]
    account = Account(question="How many more?", written_on=date(2025, 3, 1))
    report = Report(title="Boats", blocks=blocks, account=account)
    result = result_of(number_sources(report, {each.source.id: each.source for each in documents}))

    claims = (await verified(result, ".pdf", documents, tmp_path)).claims
    assert [(each.calculations, bool(each.citations)) for each in claims] == [
        (["58 - 41"], True)
    ] * len(texts)
