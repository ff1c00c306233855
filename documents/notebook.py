"""A Jupyter notebook: its text, its code, and what the code printed."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from documents.blocks import Code, Content, ContentBlock, Heading
from documents.html.page import read_html
from documents.markdown.reader import markdown_content
from documents.raw_file import RawFile

_PICTURES = "the pictures in its output were not read"


def read_notebook(file: RawFile) -> Content:
    notebook = json.loads(file.text())
    sheets = notebook.get("worksheets") or [notebook]  # before format 4, cells were in sheets
    content = Content([])
    blocks = _blocks([cell for sheet in sheets for cell in sheet["cells"]], file, content.unread)
    first = list(islice(blocks, 20))
    headlines = (block.text for block in first if isinstance(block, Heading) and block.level == 1)
    content.title = str(notebook.get("metadata", {}).get("title") or next(headlines, ""))
    content.blocks = chain(first, blocks)
    return content


def _blocks(
    cells: list[dict[str, Any]], file: RawFile, unread: list[str]
) -> Iterator[ContentBlock]:
    for part in chain.from_iterable(_parts(cell, file) for cell in cells):
        file.check_stop()
        yield from part.blocks
        unread += [reason for reason in part.unread if reason not in unread]


def _parts(cell: dict[str, Any], file: RawFile) -> Iterator[Content]:
    source = _text(cell.get("source") or cell.get("input"))
    if cell.get("cell_type") == "heading":
        yield Content([Heading(source, int(cell.get("level", 1)))])
    elif cell.get("cell_type") == "markdown":
        yield markdown_content(source, check_stop=file.check_stop)
    else:
        yield Content([Code(source)])
        yield from (_output(output, file) for output in cell.get("outputs") or [])


def _output(output: dict[str, Any], file: RawFile) -> Content:
    """In the form that keeps the most structure. A data frame is a table only in HTML."""
    forms = output.get("data") or {}
    html = _text(forms.get("text/html"))
    if "text/markdown" in forms:
        return markdown_content(_text(forms["text/markdown"]), check_stop=file.check_stop)
    if html and ("<table" in html or "<script" not in html):
        data = html.encode(errors="ignore")
        return read_html(file.inner(data, "output.html", "text/html; charset=utf-8"))
    if any(form.startswith("image/") for form in forms):
        return Content([], unread=[_PICTURES])
    if "ename" in output:
        return Content([Code(f"{output['ename']}: {output.get('evalue', '')}")])
    lines = _text(forms.get("text/plain") or output.get("text")).split("\n")
    # A progress bar draws itself again and again on one line.
    return Content([Code("\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines))])


def _text(value: str | list[str] | None) -> str:
    return "".join(value or "")
