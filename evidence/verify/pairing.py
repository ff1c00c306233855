"""Pairs the statements of anyone's report with the passages of its sources that bear on them."""

from collections.abc import Mapping, Sequence

from evidence.claims import Claim
from evidence.conversation import addresses_the_reader
from evidence.verify.bibliography import SourceEntry
from evidence.verify.citations import Statement
from evidence.verify.cited_sources import source_address
from evidence.verify.code import quoted_code
from evidence.verify.paired_report import PairedReport
from evidence.verify.relevant_passages import SourceIndex, claim_with_passages
from evidence.verify.statements import StatementBlock
from evidence.verify.text_fragments import FragmentFinder
from formats.working import Working, read_working
from models.evidence import Document, Problem, Source, content_id

_LONGEST_TITLE = 300


def cited_entries(paragraphs: Sequence[StatementBlock]) -> list[SourceEntry]:
    cited = (entry for part in paragraphs for each in part.statements for entry in each.entries)
    return list(dict.fromkeys(cited))


def pair_with_sources(
    paragraphs: Sequence[StatementBlock],
    read: Mapping[str, Document | str],
    title: str,
    *,
    is_brief: bool,
) -> PairedReport:
    """`read` has the document at each address, or why there is none."""
    paired = PairedReport(title, is_brief=is_brief)
    source_indexes: dict[str, SourceIndex] = {}
    finders: dict[str, FragmentFinder] = {}
    source_ids: dict[SourceEntry, str] = {}
    for entry in cited_entries(paragraphs):
        address = source_address(entry.address)
        outcome = read.get(address, "the report gives no address for it")
        if isinstance(outcome, Document):
            source = outcome.source
            if source.id not in source_indexes:
                source_indexes[source.id] = SourceIndex(outcome)
                finders[source.id] = FragmentFinder(outcome)
        else:
            name = address or entry.title[:_LONGEST_TITLE]
            source = Source(id=content_id(name), url=name, title=name)
            if source.id not in paired.unread:
                paired.problems.append(Problem(kind="unread", subject=name, reason=outcome))
            paired.unread[source.id] = outcome
        source_ids[entry] = source.id
        paired.sources[source.id] = source
        if entry.number:
            paired.numbers.setdefault(source.id, entry.number)
    for paragraph in paragraphs:
        block, claims = paragraph.block, []
        for statement in paragraph.statements:
            is_code = block.kind == "code"
            claim = _claim(statement, source_ids, source_indexes, finders, paired, is_code=is_code)
            if is_code and not statement.cites:
                paired.no_fact.add(claim)
            claim.is_excerpt = is_brief and block.kind in ("quote", "table")
            claims.append(claim)
            if statement.inherited or block.kind == "heading":
                paired.maybe_no_fact.add(claim)
        if block.kind == "heading":
            claims = claims or [Claim(block.sentences[0].text)]
            claims[0].heading_level = block.level
        paired.blocks.append((block, claims))
    _take_title(paired)
    return paired


def _take_title(paired: PairedReport) -> None:
    """The heading that opens the report, if need be after a remark to the reader."""
    for block, claims in paired.blocks:
        if block.kind == "heading":
            paired.title, paired.title_claim = claims[0].text, claims[0]
        if block.kind == "heading" or not addresses_the_reader(claims[-1].text if claims else ""):
            return


def _claim(
    statement: Statement,
    source_ids: Mapping[SourceEntry, str],
    source_indexes: Mapping[str, SourceIndex],
    finders: Mapping[str, FragmentFinder],
    paired: PairedReport,
    *,
    is_code: bool,
) -> Claim:
    cited = [(source_ids[entry], entry.address) for entry in statement.entries]
    sources = dict.fromkeys(source_id for source_id, _ in cited)
    readable = []
    for source_id in filter(source_indexes.__contains__, sources):
        index = source_indexes[source_id]
        pages = [page for entry, page in statement.pages if source_ids[entry] == source_id]
        readable.append((pages and index.on_pages(pages)) or index)
    working = Working(statement.text, [], [], []) if is_code else read_working(statement.text)
    text, calculations, assumptions, from_question = working
    if not readable:
        claim = Claim(text)
    elif is_code:
        claim = quoted_code(text, [each.document for each in readable])
    else:
        claim = claim_with_passages(text, readable, calculations)
    for entry, column in statement.columns:
        paired.columns.setdefault((claim, source_ids[entry]), []).append(column)
    claim.cells = [read_working(cell).text for cell in statement.cells]
    claim.calculations, claim.assumptions = calculations, assumptions
    claim.user_said = " ; ".join(from_question)
    pointed_at = [
        passage
        for source_id, address in cited
        if source_id in finders
        for passage in finders[source_id].pointed_at(address)
    ]
    claim.passages = list({each.id: each for each in [*pointed_at, *claim.passages]}.values())
    if dead := [each for each in sources if each in paired.unread]:
        paired.dead_links[claim] = dead
    if dead and not readable:
        claim.verdict = "unverifiable"
        claim.reason = (
            f"its source could not be read: {paired.unread[dead[0]]}"
            if len(dead) == 1
            else f"its sources could not be read: {paired.addresses(dead)}"
        )
    elif statement.dangling:
        claim.fail(f"reference {statement.dangling[0]} is not in the list of sources")
    elif statement.marked:
        claim.fail("the report itself marks it as failing a check")
    return claim
