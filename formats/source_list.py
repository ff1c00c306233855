"""The numbered list of sources."""

from collections.abc import Iterator, Sequence

from documents.problems import is_local
from formats.addresses import FileNames
from formats.inline import Span, link, literal, plain_line, safe_address
from formats.markers import printed_page
from formats.parts import ReportPart, Wording
from models.paper import Paper
from models.report import Citation, Reference, Report, Sentence

BEFORE_ADDRESS = " — "


def source_parts(
    report: Report, sentences: Sequence[Sentence], words: Wording
) -> Iterator[ReportPart]:
    cited: dict[int, list[Citation]] = {}
    for sentence in sentences:
        for citation in sentence.citations:
            cited.setdefault(citation.source, []).append(citation)
    names = FileNames(report.sources)
    for source in sorted(report.sources, key=lambda source: source.number):
        # An outside text may cite a source that could not be read, and so has no passage.
        if source.number in cited or report.kind == "verification":
            name = names.of(source.url)
            details = source_details(source, cited.get(source.number, []), words)
            is_titled = source.title not in (source.url, name, name.rpartition("/")[2])
            title = literal(source.title) if is_titled else ""
            text = " ".join(filter(None, [title, f"({details})" if details else ""]))
            is_label = source.given and not safe_address(source.url)
            if not title and (is_label or is_local(source.url)):
                spans = [_file(name), *([Span(f" {text}")] if text else [])]
            else:
                spans = [Span(text + BEFORE_ADDRESS)] if text else []
                spans.append(_file(name) if is_local(source.url) else link(source.url))
            yield ReportPart.of("source", *spans, *_query(source), number=source.number)


def source_details(source: Reference, citations: Sequence[Citation], words: Wording) -> str:
    """Who wrote a source and when, the places cited in it, and how it is known."""
    details = [
        f"⚠ {words['retracted']}" if source.is_retracted else "",
        literal(source.author or ""),
        str(source.published or (source.paper and source.paper.year) or ""),
        *(_publication(source.paper) if source.paper else ()),
        *_places(citations, words),
        words["unread"] if any(each.unread for each in citations) else "",
        words["teaser"] if source.teaser else "",
        words["abstract_only"] if source.abstract_only else "",
        f"{words['read_on']} {source.read_on}" if source.read_on else "",
    ]
    return words.comma.join(filter(None, details))


def _file(name: str) -> Span:
    return Span(literal(name).replace(BEFORE_ADDRESS, " - "))


def _query(source: Reference) -> list[Span]:
    """The query of which the source is the result, and what was guessed or left out for it."""
    if not source.query:
        return []
    notes = [Span(f" {literal(note)}") for note in source.query.notes]
    return [Span(BEFORE_ADDRESS), Span(plain_line(source.query.sql), "code"), *notes]


def _places(citations: Sequence[Citation], words: Wording) -> Iterator[str]:
    """Each slide, sheet or attachment, and the pages: "pp. F-4, F-5 = PDF pp. 69, 70"."""
    places: dict[str | None, dict[int, str]] = {}
    for each in sorted(citations, key=lambda each: each.page or 0):
        pages = places.setdefault(each.place, {})
        if each.page is not None:
            pages[each.page] = printed_page(each)
    for place, pages in places.items():
        word = words["pages" if len(pages) > 1 else "page"]
        printed, counted = (words.comma.join(each) for each in (pages.values(), map(str, pages)))
        shown = [words.part_name(place), printed and f"{word} {printed}"]
        yield " ".join(filter(None, [*shown, f"= PDF {word} {counted}" * (printed != counted)]))
    yield "OCR" * any(each.ocr for each in citations)


def _publication(paper: Paper) -> list[str]:
    """Such as "Nature 12(3): 45-67" and its DOI."""
    number = paper.volume + (f"({paper.issue})" if paper.issue else "")
    venue = ": ".join(filter(None, [f"{paper.venue} {number}".strip(), paper.pages]))
    return [literal(venue), literal(f"doi:{paper.doi}") if paper.doi else ""]
