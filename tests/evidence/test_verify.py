import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from documents.reading import document_from_text
from evidence.references import cite, number_sources
from evidence.verify.from_blocks import pieces_of_markdown
from evidence.verify.run import verify_report, verify_text
from evidence.verify.statements import find_statements
from formats.export import save_result
from models.errors import SettingsError
from models.report import Account, Block, Report, Sentence
from models.result import RunResult
from models.settings import Settings
from tests.evidence.helpers import TODAY
from tests.servers.judge import answer
from tests.servers.loopback import Response, Server
from tests.servers.model import ModelServer

PAGES = {
    "/bridge": "The bridge opened in 1932. It carries 160,000 vehicles a day. It spans 503 m.",
    "/tunnel": "The tunnel opened in 1992 and cost $554 million. Traffic rose from 120 to 150.",
}
LOCAL = Settings(allow_hosts=["127.0.0.1"])
QUOTED, WRONG = "The bridge opened in 1932.", "The tunnel cost $654 million."


@pytest.fixture
def site():
    def respond(request):
        if request.path not in PAGES:
            return Response(status=404)
        return Response(PAGES[request.path], headers={"Content-Type": "text/plain"})

    with Server(respond) as server:
        yield server


def outcome(result):
    return [(claim.text, claim.verdict) for claim in result.claims]


def verdicts(result):
    return [claim.verdict for claim in result.claims]


def written(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding=encoding)
    return Path(name)


STYLES = {
    "numbered.md": "{q} [1] {w} [2]\n\n## References\n\n1. Bridge. {a}\n2. [Tunnel]({b})",
    "before-the-stop.md": "{q_} [1]. {w_} [2].\n\n**Sources:**\n[1] Bridge: {a}\n[2] {b}",
    "definitions.md": "{q}[1] {w}[2][1]\n\n[1]: {a}\n[2]: {b}",
    "footnotes.md": "{q}[^a] {w}[^b]\n\n[^a]: Bridge, {a}.\n[^b]: <{b}>",
    "inline.md": "The [bridge]({a}#history) opened in 1932. {w_} ([Roads, 2020]({b})).",
    "trailing.md": "{q} [Roads]({a}) {w} [[2]]({b})",
    "stranded.md": "{q}\n\n[1]\n\n{w}\r\r[2]\r\r[1]: {a}\r[2]: {b}",
    "bare.txt": "{q_} ({a}).\n\n{w}\n\nSource: {b}",
    "raised.md": "{q}¹ {w}²\n\nNotes\n\n1. {a}\n2. {b}",
    "notes.html": '<nav>In 7 parts</nav><p>{q}<sup><a href="#n1">1</a></sup>'
    ' {w}<a href="#n2">†</a><script>9</script></p>'
    '<ol><li id="n1"><a href="{a}">A</a><li id="n2"><p>{b}</ol>',
    "labelled.md": "{q} ([roads.org][1]) {w_} ([Roads][2], [More][1]).\n\n[1]: {a}\n[2]: {b}",
    "domains.md": "{q_}[roads.org]({a}). {w_}[roads.org]({b})[roads.org]({a}).",
    "lowered.md": "{q}1 {w}2\n\n#### **Works cited**\n\n1. Bridge, {a}\n2. Tunnel, {b}",
    "round.md": "{q_} (1). {w_} (1, 2).\n\n# References\n\n1. {a}\n2. {b}",
    "worded.md": "{q_} (Source 1). {w} [cite: 2]\n\n# Sources\n\n[1] {a}\n[2] {b}",
    "authors.md": "{q_} (Berg & Li, 2020, p. 4). {w_} (Berg et al., 2021; Berg & Li, 2020).\n\n"
    "# References\n\nBerg, A., & Li, K. (2020). {a}\n\nBerg, A., Ødegård, P. (2021). {b}",
    "captions.md": "As Figure 2 shows, they differ.\n\n{q}[1] {w}[2]\n\n[1]: {a}\n[2]: {b}",
    "writer.html": '<p>{q}<a name="a1" href="#s1"><sup>1</sup></a> {w}<a href="#s2">2</a></p>'
    '<p><a name="s1" href="#a1">1</a>Roads, {a}.</p><p><a name="s2" href="#a2">2</a>{b}</p>',
    "foot-of-page.html": "{q}<sup>1</sup> {w}<sup>2</sup><p>1 Roads, {a}.<p>2 Roads, {b}.",
    "raised.html": "{q}<sup>1</sup> {w}<sup>1,2</sup><p>Notes</p><ol><li>{a}<li>{b}</ol>",
}


def styled(text, site):
    urls = {"a": f"{site.url}/bridge", "b": f"{site.url}/tunnel"}
    return text.format(q=QUOTED, w=WRONG, q_=QUOTED[:-1], w_=WRONG[:-1], **urls)


@pytest.mark.parametrize("name", STYLES)
async def test_every_way_of_citing_is_followed(name, site):
    result = await verify_report(written(name, styled(STYLES[name], site)), settings=LOCAL)
    assert outcome(result) == [(QUOTED, "quoted"), (WRONG, "unsupported")]
    assert "$654 million" in result.claims[1].reason
    assert result.claims[1].citations[0].quote in PAGES.values()
    assert [each.url for each in result.sources] == [f"{site.url}{path}" for path in PAGES]
    assert [each.path for each in site.requests].count("/bridge") == 1
    assert result.document.kind == "verification"


def test_numbers_are_not_taken_for_citations_where_a_report_marks_its_own():
    text = (
        "It uses Llama.2 It has lanes (1, 2). It is phase 1, so far [1][2].\n\n[1]: a.md\n[2]: b.md"
    )
    [paragraph] = find_statements(pieces_of_markdown(text))
    assert " ".join(each.text for each in paragraph.statements) == text.split(" [1]")[0] + "."


def test_an_author_named_in_the_sentence_stays_in_it():
    text = "As Berg (2020) says, it is old.\n\n# References\n\nBerg, A. (2020). a.md"
    [[statement]] = (each.statements for each in find_statements(pieces_of_markdown(text)))
    assert (statement.text, statement.entries[0].address) == ("As Berg says, it is old.", "a.md")


async def test_word_footnotes_and_field_links(site):
    from docx import Document
    from docx.opc.packuri import PackURI
    from docx.opc.part import Part
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    document, w = Document(), nsdecls("w")
    paragraph = document.add_paragraph(QUOTED)._p
    for inner in (
        '<w:footnoteReference w:id="2"/>',
        '<w:t xml:space="preserve"> The </w:t>',
        f'<w:instrText>HYPERLINK "{site.url}/tunnel"</w:instrText>',
        "<w:t>tunnel</w:t>",
        '<w:fldChar w:fldCharType="end"/>',
        '<w:t xml:space="preserve"> cost $654 million.</w:t>',
    ):
        paragraph.append(parse_xml(f"<w:r {w}>{inner}</w:r>"))
    note = f'<w:footnote w:id="2"><w:p><w:r><w:t>{site.url}/bridge</w:t></w:r></w:p></w:footnote>'
    notes = f"<w:footnotes {w}>{note}</w:footnotes>".encode()
    document.part.relate_to(
        Part(PackURI("/word/footnotes.xml"), "application/xml", notes, document.part.package),
        "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes",
    )
    document.save("report.docx")
    result = await verify_report("report.docx", settings=LOCAL)
    assert outcome(result) == [(QUOTED, "quoted"), (WRONG, "unsupported")]
    assert "$654 million" in result.claims[1].reason


async def test_pdf_footnotes_and_links(site):
    typst = pytest.importorskip("typst", reason="needs the pdf extra")
    text = '#set page(numbering: "1")\n= Ways\n{q}#footnote[Roads, {a}] The #link("{b}")[tunnel] '
    typst.compile(written("r.typ", styled(text + "cost \\$654 million.", site)), output="r.pdf")
    result = await verify_report("r.pdf", settings=LOCAL)
    assert outcome(result) == [(QUOTED, "quoted"), (WRONG, "unsupported")]
    assert "$654 million" in result.claims[1].reason


async def test_what_a_citation_covers(site):
    text = """# Crossings in 2026

By Jane Doe, March 2026

Its arch spans 504 m. Daily it carries 160,000 vehicles. [7] The toll is $4. More follows.

The tunnel in short [3]:

- Traffic rose from 120 to 150, or 25%.

| Way | Opened |
|---|---|
| Bridge | 1932 [7] |
| Tunnel | 1929 [3] |

```
rows[1] = 99
```

It is grey [5].

[7] {a}
[3] {b}
"""
    result = await verify_text(styled(text, site), settings=LOCAL)
    assert outcome(result) == [
        ("Its arch spans 504 m.", "unsupported"),
        ("Daily it carries 160,000 vehicles.", "unchecked"),
        ("The toll is $4.", "unsupported"),
        ("The tunnel in short:", "unchecked"),
        ("Traffic rose from 120 to 150, or 25%.", "unchecked"),
        ("Way: Bridge; Opened: 1932", "unchecked"),
        ("Way: Tunnel; Opened: 1929", "unsupported"),
        ("It is grey.", "unsupported"),
    ]
    assert [each.number for each in result.sources] == [3, 7]
    assert "reference 5" in result.claims[-1].reason


async def test_sources_that_cannot_be_read_make_a_claim_unverifiable(site):
    text = "It is 9 m. [1] It is 8 m. [2] {q} [1][3]\n\n[1] {a}-gone\n[2] A book, 1990.\n[3] {a}"
    result = await verify_text(styled(text, site), settings=LOCAL)
    assert verdicts(result) == ["unverifiable", "unverifiable", "quoted"]
    assert "404" in result.claims[0].reason
    assert len(result.errors) == 2


async def test_a_private_host_is_not_fetched_unless_allowed(site):
    result = await verify_text(styled("{q} [a]({a})", site))
    assert (verdicts(result), site.requests) == (["unverifiable"], [])


async def test_files_are_opened_only_under_docs():
    inside, outside = written("docs/my notes.txt", QUOTED), written("private/key.txt", QUOTED)
    Path("docs/link.txt").symlink_to(outside.resolve())
    cited = [inside.resolve().as_uri(), "docs/my%20notes.txt", "file:///moved/my%20notes.txt"]
    barred = [outside.resolve().as_uri(), "docs/../private/key.txt", "docs/link.txt"]
    text = "\n\n".join(f"{QUOTED} [1]({address})" for address in cited + barred)
    result = await verify_text(text, settings=Settings(docs="docs"))
    assert verdicts(result) == ["quoted"] * 3 + ["unverifiable"] * 3
    assert set(verdicts(await verify_text(text))) == {"unverifiable"}


async def test_a_figure_is_found_far_from_the_best_match():
    filler = "\n\n".join(f"## Part\n\nThe harbour bridge toll, view {'a' * n}." for n in range(300))
    written("docs/long.md", f"{filler}\n\n## Prices\n\nCrossing costs $4.27.")
    text = "The harbour bridge toll is $4.27 ([source](long.md))."
    (claim,) = (await verify_text(text, settings=Settings(docs="docs"))).claims
    assert (claim.verdict, "$4.27" in claim.citations[0].quote) == ("unchecked", True)


async def test_a_judge_catches_meaning_and_nothing_is_rewritten(site, monkeypatch):
    text = "In 1932 the bridge opened. [1] The bridge never opened. [1]\n\n[1] {a}"
    with ModelServer(answer) as model:
        for name, value in model.variables.items():
            monkeypatch.setenv(name, value)
        result = await verify_text(styled(text, site), settings=LOCAL)
    assert verdicts(result) == ["supported", "unsupported"]
    assert [call.schema for call in model.calls] == ["Judgements"]
    assert result.usage.model_calls == 1


def save_ours(name, site, language="en"):
    documents = [
        document_from_text(text, site.url + path, "Roads 7") for path, text in PAGES.items()
    ]
    bridge, tunnel = ([cite(each.passages[0])] for each in documents)
    daily = "Every single day of the week, come rain or shine, the bridge carries 160,000 vehicles."
    prose = [
        Sentence(text=QUOTED, verdict="quoted", citations=bridge),
        Sentence(text=daily, verdict="supported", citations=bridge),
        Sentence(text="The tunnel is shut.", verdict="unsupported", citations=tunnel, reason="No."),
        Sentence(text="More follows."),
    ]
    row = Sentence(
        text="Way: Tunnel; Opened: 1992",
        cells=["Tunnel", "1992"],
        verdict="supported",
        citations=tunnel,
    )
    report = Report(
        title="Crossings",
        language=language,
        blocks=[
            Block.heading("Findings"),
            Block(kind="paragraph", sentences=prose),
            Block(kind="bullet", sentences=prose[:1]),
            Block(kind="table", columns=["Way", "Opened"], sentences=[row]),
        ],
        account=Account(question="Q 55?", written_on=TODAY, sources_read=9, stop_reason="max_cost"),
    )
    report = number_sources(report, {each.source.id: each.source for each in documents})
    result = RunResult(query="Q", status="completed", document=report)
    save_result(result, Path(name), {each.source.id: each for each in documents})
    return report


OURS = ["quoted", "unchecked", "unsupported", "quoted", "unchecked"]


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize("extension", ["md", "html", "docx", "pdf", "zip"])
async def test_our_own_reports_give_their_claims_and_no_others(extension, language, site):
    if extension == "pdf":
        pytest.importorskip("typst", reason="needs the pdf extra")
    report = save_ours(f"ours.{extension}", site, language)
    result = await verify_report(f"ours.{extension}", settings=LOCAL)
    assert verdicts(result) == OURS
    assert [each.text for each in result.claims] == [each.text for each in report.claims]
    assert (result.status, result.errors, result.query) == ("completed", [], "Crossings")
    assert bool(site.requests) == (extension != "zip")


@pytest.mark.parametrize(
    ("part", "old", "new", "expected"),
    [
        ("sources/1.txt", "1932", "1933", ["unsupported"] * 4 + ["unchecked"]),
        ("sources/2.txt", "150.", "150. More.", [*OURS[:4], "unverifiable"]),
        ("report.md", "rain or shine", "rain only", [*OURS, "unsupported"]),
        (
            "result.json",
            "rain or shine",
            "rain only",
            ["quoted", "unsupported", *OURS[2:], "unsupported"],
        ),
        ("report.html", "1932", "1933", OURS),
    ],
)
async def test_an_edited_bundle_is_noticed(part, old, new, expected, site):
    save_ours("ours.zip", site)
    with zipfile.ZipFile("ours.zip") as ours, zipfile.ZipFile("edited.zip", "w") as edited:
        for name in ours.namelist():
            text = ours.read(name).decode()
            edited.writestr(name, text.replace(old, new) if name == part else text)
    result = await verify_report("edited.zip")
    assert (verdicts(result), result.status) == (expected, "failed")
    assert part in result.errors[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_a_report_as_windows_saves_it(encoding, site):
    text = styled("# Café – “ways”\n\n" + STYLES["footnotes.md"], site).replace("\n", "\r\n")
    result = await verify_report(written("r.md", text, encoding), settings=LOCAL)
    assert (result.query, verdicts(result)) == ("Café – “ways”", ["quoted", "unsupported"])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("absent.md", None, "no such file"),
        ("empty.md", "", "no sentence"),
        ("broken.pdf", "%PDF-1.7 and no more", "corrupt"),
        ("broken.docx", "words", "corrupt"),
        ("broken.zip", "words", "not a report bundle"),
        ("table.csv", "a,b", "must be Markdown"),
        ("huge.md", "word " * 500_000, "too large"),
        ("long.md", "It is so. " * 5001, "5,000 sentences"),
    ],
    ids=lambda value: str(value)[:12],
)
async def test_a_report_that_cannot_be_read_names_the_cause(name, text, cause):
    with pytest.raises(SettingsError, match=f"{name}.*{cause}"):
        await verify_report(name if text is None else written(name, text))


MARKUP = [
    *"[]()^12-,.:|#*`<>²\n\t\ue000\ue001\ue002 ",
    *("\n\n", "Sources", "A fact. ", "http://a.test", "[1]", "[^1]:", "<sup>", "<li>", "<tr>"),
]


@given(st.text() | st.lists(st.sampled_from(MARKUP), max_size=40).map("".join))
def test_the_citation_parser_never_crashes_or_leaks_its_own_marks(text):
    for paragraph in find_statements(pieces_of_markdown(text)):
        assert not any(set(each.text) & set("\ue000\ue001\ue002") for each in paragraph.statements)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Rehearse the whole switch on a spare machine before touching production.", []),
        ("If anything looks wrong, roll back the change and restore yesterday's snapshot.", []),
        ("Small teams should favour the cheaper plan until traffic clearly outgrows it.", []),
        ("Keep the old cluster running for 14 days.", ["unsupported"]),
        ("Inspectors condemned the northern span as unsafe last winter.", ["unsupported"]),
        ("Today the northern span carries mostly freight and suburban trams.", ["unsupported"]),
        ("Despite the repairs, engineers closed the northern span to freight.", ["unsupported"]),
    ],
)
async def test_with_no_model_advice_needs_no_citation_unless_it_adds_a_figure(sentence, expected):
    assert verdicts(await verify_text(sentence)) == expected
