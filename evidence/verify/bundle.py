"""A bundle's claims, checked against the texts that travel with it."""

import json
from urllib.parse import unquote

from evidence.claims import Claim
from evidence.quotations import bare_words
from evidence.references import as_passage
from evidence.verify.citations import Statement
from evidence.verify.code import NOT_IN_SOURCE, is_code_in
from evidence.verify.from_blocks import pieces_of_markdown
from evidence.verify.paired_report import PairedReport
from evidence.verify.statements import find_statements
from formats.addresses import FileNames
from formats.bundle import Bundle
from formats.markdown import to_markdown
from formats.working import read_working
from models.errors import UnreadableError
from models.evidence import Problem
from models.report import Block, Report, Sentence

_CHANGED = "it was changed after the bundle was made"


def pair_with_bundled_texts(bundle: Bundle) -> PairedReport:
    report = bundle.result.document
    if report is None:
        raise UnreadableError("the bundle holds no report")
    paired = PairedReport(
        report.title,
        is_brief=report.kind == "brief",
        sources={source.id: source for source in report.sources},
        numbers={source.id: source.number for source in report.sources},
        errors=[
            f"{name} was edited or removed after the bundle was made." for name in bundle.edited
        ],
    )
    texts = {source_id: bare_words(text) for source_id, text in bundle.texts.items()}
    edited = {each.id for each in report.sources if f"sources/{each.number}.txt" in bundle.edited}
    paired.problems = [
        Problem(kind="unread", subject=each.url, reason="its text was edited or removed")
        for each in report.sources
        if each.id in edited
    ]
    shown = bare_words(bundle.markdown) if "result.json" in bundle.edited else None
    for block in [*report.blocks, *_field_blocks(report)]:
        if block.kind == "heading":
            paired.blocks.append((block, []))
            continue
        claims = [_claim(each, paired, texts, edited) for each in block.sentences]
        for claim in claims:
            if block.kind == "code" and claim.verdict is None and claim not in paired.no_fact:
                _check_code(claim, bundle)
            if shown and not all(bare_words(each) in shown for each in claim.cells or [claim.text]):
                claim.fail(_CHANGED)
        paired.blocks.append((block, claims))
    if changed := _only_in_markdown(bundle, report):
        paired.blocks.append((Block(kind="paragraph", sentences=[]), changed))
    return paired


def _claim(
    sentence: Sentence, paired: PairedReport, texts: dict[str, str], edited: set[str]
) -> Claim:
    passages = [as_passage(each) for each in sentence.citations if each.source_id in paired.sources]
    calculations = sentence.calculations or [*filter(None, [sentence.calculation])]
    claim = Claim(sentence.text, passages, calculations, sentence.cells)
    claim.assumptions, claim.user_said = sentence.assumptions, " ; ".join(sentence.from_question)
    claim.cited_cells = {each.passage_id: each.cells for each in sentence.citations}
    claim.is_excerpt = paired.is_brief
    for each in sentence.citations:
        paired.columns.setdefault((claim, each.source_id), []).extend(each.columns)
    present = [each for each in passages if each.source_id in texts and each.text]
    if sentence.verdict == "unsupported":
        claim.fail(sentence.reason)
    elif any(bare_words(each.text) not in texts[each.source_id] for each in present):
        claim.fail("its passage does not stand in the bundled source")
    elif passages and not any(each.source_id not in edited for each in present):
        claim.verdict, claim.reason = "unverifiable", "its source's text is edited or missing"
    elif not sentence.verdict:
        paired.no_fact.add(claim)
    return claim


def _check_code(claim: Claim, bundle: Bundle) -> None:
    if any(is_code_in(claim.text, bundle.texts.get(each.source_id, "")) for each in claim.passages):
        claim.verdict = "quoted"
    else:
        claim.fail(NOT_IN_SOURCE)


def _field_blocks(report: Report) -> list[Block]:
    rows = [
        Sentence(text=f"{name}: {value}", cells=[name, value], **each.model_dump(exclude={"value"}))
        for name, each in report.fields.items()
        if each.verdict
        for value in [json.dumps(each.value, ensure_ascii=False).replace('"', "")]
    ]
    return [Block(kind="table", sentences=rows)] if rows else []


def _only_in_markdown(bundle: Bundle, report: Report) -> list[Claim]:
    """What report.md says, or cites, that the report as it was checked does not."""

    def statements(markdown: str) -> list[Statement]:
        paragraphs = find_statements(pieces_of_markdown(markdown))
        return [each for paragraph in paragraphs for each in paragraph.statements]

    names = FileNames(report.sources)
    listed = {each.url: names.of(each.url) for each in report.sources}

    def gist(statement: Statement) -> tuple[object, ...]:
        """An earlier release gave a file's whole address."""
        cited = {(e.number, unquote(listed.get(e.address, e.address))) for e in statement.entries}
        text = read_working(statement.text).text
        return text, frozenset(cited), tuple(statement.dangling), statement.marked

    def details(statement: Statement) -> set[object]:
        """What an earlier release did not show, and so may be missing."""
        working = read_working(statement.text)
        pages = ((entry.number, page) for entry, page in statement.pages)
        return {*pages, *working.calculations, *working.from_question}

    checked: dict[tuple[object, ...], list[Statement]] = {}
    for each in statements(to_markdown(report)):
        checked.setdefault(gist(each), []).append(each)
    return [
        Claim(each.text, verdict="unsupported", reason=_CHANGED)
        for each in statements(bundle.markdown)
        if not any(
            details(each) <= details(own)
            and read_working(each.text).assumptions == read_working(own.text).assumptions
            for own in checked.get(gist(each), [])
        )
    ]
