"""Pairs the statements of anyone's report with the passages of its sources that bear on them."""

from collections.abc import Mapping, Sequence

from evidence.claims import Claim
from evidence.verify.bibliography import Entry
from evidence.verify.cited_sources import located
from evidence.verify.paired_report import PairedReport
from evidence.verify.relevant_passages import SourceIndex, claim_with_passages
from evidence.verify.statements import Paragraph, Statement
from models.evidence import Document, Passage, Problem, Source, content_id

_LONGEST_TITLE = 300


def cited_entries(paragraphs: Sequence[Paragraph]) -> list[Entry]:
    cited = (entry for part in paragraphs for each in part.statements for entry in each.entries)
    return list(dict.fromkeys(cited))


def pair_with_sources(
    paragraphs: Sequence[Paragraph], read: Mapping[str, Document | str], title: str
) -> PairedReport:
    """`read` has the document at each address, or why there is none."""
    if paragraphs and paragraphs[0].block.kind == "heading":
        title, paragraphs = paragraphs[0].block.sentences[0].text, paragraphs[1:]
    paired = PairedReport(title)
    source_indexes: dict[str, SourceIndex] = {}
    source_ids: dict[Entry, str] = {}
    reasons: dict[str, str] = {}
    for entry in cited_entries(paragraphs):
        address = located(entry.address)
        outcome = read.get(address, "the report gives no address for it")
        if isinstance(outcome, Document):
            source = outcome.source
            source_indexes.setdefault(source.id, SourceIndex(outcome))
        else:
            name = address or entry.title[:_LONGEST_TITLE]
            source = Source(id=content_id(name), url=name, title=name)
            if source.id not in reasons:
                paired.problems.append(Problem(kind="unread", subject=name, reason=outcome))
            reasons[source.id] = outcome
        source_ids[entry] = source.id
        paired.sources[source.id] = source
        if entry.number:
            paired.numbers.setdefault(source.id, entry.number)
    for paragraph in paragraphs:
        claims = []
        for statement in paragraph.statements:
            cited = list(dict.fromkeys(source_ids[entry] for entry in statement.entries))
            claims.append(_claim(statement, cited, source_indexes, reasons))
            if statement.inherited:
                paired.maybe_no_fact.add(claims[-1])
        paired.blocks.append((paragraph.block, claims))
    return paired


def _claim(
    statement: Statement,
    cited: Sequence[str],
    source_indexes: Mapping[str, SourceIndex],
    reasons: Mapping[str, str],
) -> Claim:
    readable = [source_indexes[each] for each in cited if each in source_indexes]
    claim = claim_with_passages(statement.text, readable) if readable else Claim(statement.text)
    claim.cells = statement.cells
    if cited and not readable:
        # With no text, these keep the reader's way from the claim to the sources it names.
        claim.passages = [Passage(id="", source_id=each, text="") for each in cited]
        claim.verdict = "unverifiable"
        claim.reason = f"its source could not be read: {reasons[cited[0]]}"
        return claim
    if statement.dangling:
        claim.fail(f"reference {statement.dangling[0]} is not in the list of sources")
    elif statement.marked:
        claim.fail("the report itself marks it as failing a check")
    return claim
