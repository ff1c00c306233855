"""The report beside its evidence: one file that loads nothing, or a fragment for another page."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby
from pathlib import Path

from formats.addresses import FileNames, passage_address
from formats.amounts import NEGATIVE_AMOUNT
from formats.charts import draw
from formats.highlights import highlight
from formats.inline import Span, literal, plain, plain_line
from formats.inline_svg import inline_svg
from formats.judgement import judgement
from formats.labels import is_right_to_left, language_code
from formats.layout import lay_out
from formats.parts import Phrase, ReportPart, Wording
from formats.source_list import source_details
from formats.working import cells_named, worked_out
from models.report import Citation, Report, Sentence

STYLESHEET = Path(__file__).parent / "assets" / "report.css"
SCRIPT = Path(__file__).parent / "assets" / "report.js"

_INLINE_TAGS = {"bold": "strong", "italic": "em", "code": "code"}
_LISTS = {"bullet": "ul", "step": "ol", "working": "ul", "source": "ul", "account": "ul"}


def to_html(report: Report) -> str:
    css, script = (file.read_text(encoding="utf-8") for file in (STYLESHEET, SCRIPT))
    policy = (
        f"default-src 'none'; style-src '{_digest(css)}'; script-src '{_digest(script)}'; "
        "base-uri 'none'; form-action 'none'"
    )
    return f"""<!doctype html>
<html lang="{language_code(report.language)}" class="report-page">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(literal(report.title))}</title>
<style>{css}</style>
</head>
<body>
<main>{report_fragment(report)}</main>
<script>{script}</script>
</body>
</html>
"""


def report_fragment(report: Report) -> str:
    """An <article> with no inline style or handler, for a page that has STYLESHEET and SCRIPT."""
    body = "\n".join(_View(report).parts(lay_out(report)))
    direction = "rtl" if is_right_to_left(report.language) else "ltr"
    language = language_code(report.language)
    return _tag("article", f"\n{body}\n", class_="report", lang=language, dir=direction)


class _View:
    def __init__(self, report: Report) -> None:
        self._words = Wording(report.language, report.labels)
        self._sources = {source.number: source for source in report.sources}
        self._names = FileNames(report.sources)

    def parts(self, parts: Iterable[ReportPart]) -> Iterator[str]:
        for kind, group in groupby(parts, key=lambda part: part.kind):
            html = "\n".join(map(self._part, group))
            yield _tag(_LISTS[kind], html, class_=f"{kind}-list") if kind in _LISTS else html

    def _part(self, part: ReportPart) -> str:
        if part.kind == "table":
            return self._table(part)
        html = "".join(map(self._phrase, part.phrases))
        match part.kind:
            case "heading":
                return _tag(f"h{part.level}", html)
            case "source":
                entry = _tag("span", f"[{part.number}]", class_="number") + " " + _tag("div", html)
                source_id = self._sources[part.number].id
                return _tag("li", entry, id=f"source-{part.number}", data_source_id=source_id)
            case "code":
                code = _tag("pre", _tag("code", escape(part.code)), dir="ltr", tabindex="0")
                return _tag("figure", _tag("figcaption", html) + code, class_="listing")
            case "chart" if part.plot:
                drawing = draw(part.plot, "page")
                if drawing is None:
                    return ""
                svg = _tag("div", inline_svg(drawing, part.plot.in_words), dir="ltr")
                return _tag("figure", svg + _tag("figcaption", html), class_="chart")
            case "step":
                return _tag("li", html, value=str(part.number))
            case "bullet" | "working" | "account":
                return _tag("li", html, class_="nested" if part.level > 1 else "")
            case "quote" | "passage":
                return _tag("blockquote", html, class_=part.kind, dir="auto")
            case "note":
                return _tag("p", html, class_="note tally" if part.is_tally else "note")
        return _tag("p", html)

    def _table(self, part: ReportPart) -> str:
        def cells(tag: str, row: list[Phrase], **attributes: str) -> str:
            return "".join(
                _tag(tag, self._phrase(cell), class_="numeric" * is_numeric, **attributes)
                for cell, is_numeric in zip(row, part.numeric, strict=True)
            )

        header = cells("th", part.rows[0], scope="col")
        body = "\n".join(_tag("tr", cells("td", row)) for row in part.rows[1:])
        table = _tag("table", _tag("thead", _tag("tr", header)) + _tag("tbody", body))
        return _tag("div", table, class_="table")

    def _phrase(self, phrase: Phrase) -> str:
        claim = phrase.claim
        html = "".join(self._span(span, claim) for span in phrase.spans)
        if claim is None:
            own = phrase.sentence_id
            return _tag("span", html, data_sentence_id=own) if own else html
        if phrase.implied:  # shown as dots, so that each sentence still opens its own evidence
            implied = "".join(self._span(span, claim) for span in phrase.implied)
            html += _tag("span", implied, class_="implied")
        return _tag(
            "span",
            html,
            class_="claim",
            dir="auto",
            data_claim_id=claim.id,
            data_verdict=claim.verdict or "",
            **_ids(claim.citations),
        )

    def _span(self, span: Span, claim: Sentence | None) -> str:
        text = escape(span.text)
        if span.style == "link":
            return _outside_link(text, span.target, dir="ltr")
        if span.style == "citation":
            marker = _tag(
                "a", text, class_="marker", dir="auto", href=f"#source-{span.first_source}"
            )
            if claim is None:
                return marker
            numbers = span.target.split()
            citations = [each for each in claim.citations if str(each.source) in numbers]
            return self._with_evidence(marker, claim, citations)
        if span.style == "mark" and claim:
            return self._with_evidence(
                _tag("strong", text, class_="marker mark", tabindex="0"), claim, []
            )
        if span.style in ("accepted", "note") and claim:
            kind = "sign" if span.style == "note" else span.style
            marker = _tag("span", text, class_=f"marker {kind}", tabindex="0")
            return self._with_evidence(marker, claim, [])
        if span.style == "unjudged":
            if claim is None or claim.verdict != "unchecked":
                return _tag("em", text, class_="unjudged")
            marker = _tag("em", text, class_="marker unjudged", tabindex="0")
            return self._with_evidence(marker, claim, [])
        if span.style != "code":
            text = NEGATIVE_AMOUNT.sub(r'<span class="amount">\g<0></span>', text)
        return _tag(_INLINE_TAGS[span.style], text) if span.style in _INLINE_TAGS else text

    def _with_evidence(self, marker: str, claim: Sentence, citations: list[Citation]) -> str:
        """The card follows its marker, so the keyboard reaches its links next, script or none."""
        passages = (self._passage(claim, citation) for citation in citations)
        card = "".join([*self._judgement(claim), *passages])
        evidence = _tag(
            "span", card, class_="evidence", role="note", tabindex="-1", hidden="hidden"
        )
        return _tag("span", marker + evidence, class_="cite", **_ids(citations))

    def _judgement(self, claim: Sentence) -> Iterator[str]:
        words = self._words
        yield from (_text(*remark) for remark in judgement(claim, words))
        for calculation in worked_out(claim) if claim.verdict else []:
            yield _text(words["calculation"] + words.colon + literal(calculation), "reason")

    def _passage(self, claim: Sentence, citation: Citation) -> str:
        source = self._sources[citation.source]
        details = source_details(source, [citation], self._words)
        address = passage_address(source.url, citation)
        opener = _outside_link(escape(self._words["open_source"]), address, class_="open")
        lead_in = "" if citation.lead_in in citation.quote else f"{citation.lead_in} …\n"
        exact = escape(plain(lead_in + citation.quote))
        edges = (edge for stretch in highlight(claim, citation).words for edge in stretch)
        marks = " ".join(str(len(plain(lead_in + citation.quote[:edge]))) for edge in edges)
        return (
            _tag("span", exact, class_="exact", dir="auto", data_marks=marks)
            + _text(literal(self._names.of(source.title or source.url)), "origin")
            + _text(details, "reason")
            + _text(literal(cells_named([citation])), "reason")
            + (opener if address else "")
        )


def _tag(name: str, html: str, **attributes: str) -> str:
    """Empty attributes are left out, and `data_source_id` is written data-source-id."""
    written = "".join(
        f' {key.strip("_").replace("_", "-")}="{escape(plain_line(value))}"'
        for key, value in attributes.items()
        if value
    )
    return f"<{name}{written}>{html}</{name}>"


def _text(text: str, css_class: str) -> str:
    return _tag("span", escape(text), class_=css_class) if text else ""


def _outside_link(html: str, address: str, **attributes: str) -> str:
    return _tag("a", html, href=address, target="_blank", rel="noopener noreferrer", **attributes)


def _ids(citations: list[Citation]) -> dict[str, str]:
    """Two lists that pair up, separated by spaces."""
    return {
        "data_source_ids": " ".join(citation.source_id for citation in citations),
        "data_passage_ids": " ".join(citation.passage_id for citation in citations),
    }


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
