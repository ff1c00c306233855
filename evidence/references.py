"""Citations and the numbered list of sources. Only code writes either."""

from collections.abc import Iterable, Mapping, Sequence
from ipaddress import ip_address
from itertools import count
from urllib.parse import urlsplit

from documents.mirrors import are_mirrors
from documents.works import are_of_one_work
from models.evidence import Passage, Source
from models.report import Citation, FieldValue, Reference, Report, Sentence

_SECOND_LEVELS = {"ac", "co", "com", "edu", "go", "gob", "gouv", "gov", "ne", "net", "or", "org"}


def cite(passage: Passage) -> Citation:
    return Citation(
        source_id=passage.source_id,
        passage_id=passage.id,
        quote=passage.text,
        page=passage.page,
        place=passage.place,
        heading=passage.heading,
        page_label=passage.page_label,
        ocr=passage.ocr,
        lead_in=passage.lead_in,
        unit_line=passage.unit_line,
    )


def as_passage(citation: Citation) -> Passage:
    """All that a report knows of a passage."""
    known = citation.model_dump(exclude={"quote"})
    return Passage(id=citation.passage_id, text=citation.quote, **known)


def number_sources(
    report: Report, sources: Mapping[str, Source], *, keeping: Mapping[str, int] = {}
) -> Report:
    """A copy whose sources are numbered by first citation, so markers and list match both ways.

    `keeping` has, by source id, the numbers that an outside report already uses.
    """
    report = report.model_copy(deep=True)
    report.give_ids()
    sentences = report.sentences
    claims: list[Sentence | FieldValue] = [*sentences, *report.fields.values()]
    claims += (cell for row in report.rows for cell in row.values())
    citations = [each for claim in claims for each in claim.citations]
    originals = {} if report.kind == "verification" else _fold_mirrors(citations, sources)
    numbers: dict[str, int] = {}
    taken = set(keeping.values())
    free = (number for number in count(1) if number not in taken)
    for claim in claims:
        kept: dict[tuple[str, str], Citation] = {}
        for citation in claim.citations:
            shown = originals.get((citation.source_id, _spaced(citation.quote)), citation)
            if shown.source_id not in numbers:
                own = keeping.get(shown.source_id)
                numbers[shown.source_id] = (
                    own if own and own not in numbers.values() else next(free)
                )
            number = numbers[shown.source_id]
            key = shown.source_id, _spaced(shown.quote)
            cells = citation.cells if citation.quote == shown.quote else []  # not another claim's
            own_part = {"source": number, "columns": [], "cells": cells}
            first = kept.setdefault(key, shown.model_copy(update=own_part))
            first.columns = sorted({*first.columns, *citation.columns})
        claim.citations = list(kept.values())
    for sentence in sentences:
        read = dict.fromkeys(each.source_id for each in sentence.citations if not each.unread)
        sentence.independent_sources = count_independent(map(sources.__getitem__, read))
    report.sources = [
        Reference.model_validate(sources[source_id].model_dump() | {"number": number})
        for source_id, number in sorted(numbers.items(), key=lambda item: item[1])
    ]
    return report


def count_independent(sources: Iterable[Source]) -> int:
    """Mirrors count once, and so do pages of one site and chapters of one work."""
    groups: list[list[Source]] = []
    for source in sources:
        related = [group for group in groups if any(_related(source, each) for each in group)]
        groups = [group for group in groups if group not in related]
        groups.append([source, *(each for group in related for each in group)])
    return len(groups)


def _fold_mirrors(
    citations: Sequence[Citation], sources: Mapping[str, Source]
) -> dict[tuple[str, str], Citation]:
    """By source and quotation, the earlier citation of the same words in a mirror."""
    by_quote: dict[str, dict[str, Citation]] = {}
    originals = {}
    for citation in citations:
        quote, source = _spaced(citation.quote), sources[citation.source_id]
        earlier = by_quote.setdefault(quote, {})
        if source.id in earlier:
            continue
        mirror = next((each for each in earlier if are_mirrors(sources[each], source)), None)
        if mirror:
            originals[source.id, quote] = earlier[mirror]
        else:
            earlier[source.id] = citation
    return originals


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _related(a: Source, b: Source) -> bool:
    if a.paper and b.paper and a.paper.doi and b.paper.doi:
        return a.paper.doi == b.paper.doi  # an archive or publisher holds many independent ones
    return _site(a.url) == _site(b.url) or are_mirrors(a, b) or are_of_one_work(a, b)


def _site(url: str) -> str:
    """The registered domain, near enough. A file or tool result is a site of its own."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        return url.partition("#")[0]  # a query's result is no second witness to its file
    try:
        ip_address(parts.hostname)
    except ValueError:
        labels = parts.hostname.split(".")
        national = len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in _SECOND_LEVELS
        return ".".join(labels[-3 if national else -2 :])
    return parts.netloc
