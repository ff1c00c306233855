"""Made-up files of every format and of any size: ordinary ones, and those that are hard to read."""

import json
from collections.abc import Callable
from email.message import EmailMessage
from typing import NamedTuple

from tests.documents.office_samples import archive, docx, odt, paragraph, pptx, raw_xlsx, shape
from tests.documents.samples import pdf

SENTENCE = "Crate {0} left the harbour on time, and the clerk wrote down its weight and its owner."


class Case(NamedTuple):
    file_name: str
    count: int
    make: Callable[[int], str | bytes]


def repeated(pattern: str, count: int) -> str:
    return "".join(map(pattern.format, range(count)))


def one_pattern(file_name: str, opening: str, pattern: str, closing: str = "") -> Case:
    """`pattern` over and over, and then `closing` as often. At 1 times its size, that is 0.5 MB."""
    count = 500_000 // len(pattern + closing)
    return Case(file_name, count, lambda n: opening + pattern * n + closing * n)


def sheet(count: int, *, merged: bool = False) -> bytes:
    row = '<row><c t="inlineStr"><is><t>Crate {0}</t></is></c>' + "<c><v>{0}.5</v></c>" * 4
    merges = "".join(f'<mergeCell ref="A{at}:A{at + 1}"/>' for at in range(2, count * merged, 2))
    return raw_xlsx(f"<sheetData>{repeated(row + '</row>', count)}</sheetData>{merges}")


def mail(text: str, attachment: str = "") -> bytes:
    message = EmailMessage()
    message["From"], message["Subject"] = "clerk@example.org", "Crates"
    message.set_content(text)
    if attachment:
        message.add_attachment(attachment, subtype="csv", filename="crates.csv")
    return bytes(message)


def book(count: int) -> bytes:
    chapter = f"<html><body><h1>Crates</h1>{repeated(f'<p>{SENTENCE}</p>', 100)}</body></html>"
    items = repeated('<item id="c{0}" href="{0}.xhtml" media-type="application/xhtml+xml"/>', count)
    spine = repeated('<itemref idref="c{0}"/>', count)
    return archive(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfiles><rootfile full-path="a.opf"/>'
            "</rootfiles></container>",
            "a.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
        }
        | {f"{at}.xhtml": chapter for at in range(count)}
    )


def notebook(count: int) -> str:
    cells = [{"cell_type": "markdown", "source": [SENTENCE.format(at)]} for at in range(count)]
    return json.dumps({"nbformat": 4, "metadata": {}, "cells": cells})


def csv(count: int) -> str:
    return "crate,port,kg,fee\n" + repeated("Crate {0},Vik,{0},4.50\n", count)


_WORD_ROW = "<w:tr>" + f"<w:tc>{paragraph('{0}')}</w:tc>" * 4 + "</w:tr>"
_DEEP_LIST = "".join(f"{'  ' * depth}- Crate {{0}}\n" for depth in range(30))
_PLAIN = SENTENCE.format(7) + " "
_AS_AN_ARTICLE = "<meta property='og:type' content='article'>"
_SEPARATOR = b"From clerk@example.org Fri Mar  2 09:00:00 2040\n"

CASES = {
    "PDF": Case("a.pdf", 30, lambda n: pdf([repeated(SENTENCE + "\n", 50)] * n)),
    "HTML": Case("a.html", 5000, lambda n: repeated(f"<p>{SENTENCE}</p>", n)),
    "HTML, unclosed divs": Case("a.html", 5000, lambda n: repeated(f"<div>{SENTENCE}", n)),
    "HTML, an article": one_pattern("a.html", _AS_AN_ARTICLE, f"<div><p>{_PLAIN}</p></div>"),
    "HTML, stray end tags": one_pattern("a.html", "", "<div>Entry", "</b>"),
    "HTML, one table": one_pattern("a.html", "<table>", "<tr><td>Sales<td>$<td>(1,204<td>)"),
    "HTML, spans": one_pattern("a.html", "<table>", "<tr><td rowspan=9999 colspan=9999>a<td>b"),
    "HTML, links": one_pattern("a.html", "<p>", "<a href='#a'>word</a> "),
    "HTML, hidden text": one_pattern("a.html", "", "<div hidden><p>a<p>b<p>c</div><p>Seen."),
    "HTML, definitions": one_pattern("a.html", "", "<dl><dt>a<dd>b</dl><dl><dt id=a>a<dd>b</dl>"),
    "HTML, one listing": one_pattern("a.html", "<pre>a", "<div></div>"),
    "Markdown": Case("a.md", 5000, lambda n: repeated(f"{SENTENCE}\n\n", n)),
    "Markdown, one table": Case(
        "a.md", 15_000, lambda n: "|a|b|c|\n|-|-|-|\n" + repeated("| Crate {0} | Vik | {0} |\n", n)
    ),
    "Markdown, lists 30 deep": Case("a.md", 150, lambda n: repeated(_DEEP_LIST, n)),
    "Markdown, styled cells": one_pattern("a.md", "| a | b |\n|-|-|\n", "| *12* | `345` |\n"),
    "Markdown, one list": one_pattern("a.md", "", "1. An item\n"),
    "Markdown, endless nesting": one_pattern("a.md", "", "> - ", "a"),
    "Markdown, open brackets": one_pattern("a.md", "", "[a](*b _<c "),
    "Markdown, stray bars": one_pattern("a.md", "", "a|", "\n|a"),
    "Markdown, blank lines": one_pattern("a.md", "a", "\n "),
    "text": Case("a.txt", 10_000, lambda n: repeated(f"{SENTENCE}\n\n", n)),
    "text, indented": Case("a.txt", 2000, lambda n: repeated(f"{' ' * 200}{SENTENCE}\n\n", n)),
    "text, one paragraph": one_pattern("a.txt", "", f"{_PLAIN}\n"),
    "text, one line": one_pattern("a.txt", "", _PLAIN),
    "reStructuredText": Case(
        "a.rst", 5000, lambda n: repeated(f"Crate\n=====\n\n{SENTENCE}\n\n", n)
    ),
    "reStructuredText, open marks": one_pattern("a.rst", "", "*a `b <:c"),
    "EPUB": Case("a.epub", 50, book),
    "notebook": Case("a.ipynb", 2000, notebook),
    "JSON": Case(
        "a.json", 5000, lambda n: json.dumps([{"crate": at, "port": "Vik"} for at in range(n)])
    ),
    "JSON Lines": one_pattern("a.jsonl", "", '{"port": "Vik", "tide": {"feet": 12}}\n'),
    "JSON, endless nesting": one_pattern("a.json", "", '{"a":', "}"),
    "source code": Case(
        "a.py", 5000, lambda n: repeated("def crate_{0}():\n    return {0}\n\n", n)
    ),
    "DOCX": Case("a.docx", 3000, lambda n: docx(repeated(paragraph(SENTENCE), n))),
    "DOCX, one table": Case(
        "a.docx", 1000, lambda n: docx(f"<w:tbl>{repeated(_WORD_ROW, n)}</w:tbl>")
    ),
    "DOCX, zip bomb": Case("a.docx", 1_000_000, lambda n: docx("<w:x/>" * n)),
    "PPTX": Case("a.pptx", 200, lambda n: pptx(*[repeated(shape(SENTENCE), 8)] * n)),
    "XLSX": Case("a.xlsx", 5000, sheet),
    "XLSX, merged cells": Case("a.xlsx", 5000, lambda n: sheet(n, merged=True)),
    "XLSX, far cells": Case(
        "a.xlsx", 5000, lambda n: raw_xlsx(repeated('<row><c r="XFD1"><v>{0}</v></c></row>', n))
    ),
    "CSV": Case("a.csv", 20_000, csv),
    "CSV, small tables": Case("a.csv", 1000, lambda n: repeated("crate,kg\nA,{0}\nB,7\n\n", n)),
    "ODT": Case("a.odt", 3000, lambda n: odt(repeated(f"<text:p>{SENTENCE}</text:p>", n))),
    "mail, with a CSV file": Case("a.eml", 10_000, lambda n: mail("See the list.", csv(n))),
    "mailbox": Case("a.mbox", 300, lambda n: (_SEPARATOR + mail(repeated(SENTENCE + "\n", 9))) * n),
}
