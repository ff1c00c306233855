"""A query's result as a source that can be cited."""

import re
from collections.abc import Sequence
from decimal import Decimal

from documents.blocks import Content, Table
from documents.options import ReadingOptions
from documents.reading import document_from_content
from documents.tidying import Tidier
from models.evidence import Document, QueriedFile, TableQuery, content_id
from sources.tables.database import QueryResult
from sources.tables.loading import FileTable

MOST_CHARACTERS = 16_000
_MOST_NOTES = 12


def result_document(
    sql: str, result: QueryResult, tables: Sequence[FileTable], options: ReadingOptions
) -> Document:
    """`tables` are those that the query read. Each passage opens with the query and its notes."""
    tidier = Tidier(options.secrets)
    sql, rows, room = tidier.line(sql), [], MOST_CHARACTERS
    for row in result.rows:
        rows.append(cells := [*map(shown, row)])
        if (room := room - sum(map(len, cells))) < 0:
            break
    notes = []
    if result.is_cut or len(rows) < len(result.rows):
        notes.append(f"The result has more rows than these {len(rows)}.")
    notes += [] if rows else ["No row matched."]
    notes += [*dict.fromkeys(note for each in tables for note in _notes(each, result))][
        :_MOST_NOTES
    ]
    files = [*{each.file.id: each.file for each in tables}.values()]
    title = ", ".join(each.name for each in files)
    titles = dict.fromkeys(each.caption for each in tables if each.caption)
    caption = "\n".join([*titles, f"Result of this query on {title}: {sql}", *notes])
    header = [name.replace("`", "") for name in result.columns]
    # With the files' ids in it, the same query on a changed file has another address.
    fragment = f"#query-{content_id(sql, *(each.id for each in files))[:8]}"
    content = Content([Table([header], rows, caption)], title)
    document = document_from_content(content, files[0].url + fragment, options)
    queried = [QueriedFile(id=each.id, url=each.url, digest=each.digest) for each in files]
    document.source.query = TableQuery(sql=sql, files=queried, notes=notes)
    document.source.path, document.source.sketch = files[0].name + fragment, []
    document.source.given = files[0].given
    return document


def is_result(url: str) -> bool:
    return bool(re.fullmatch(r"file:.*#query-[\da-f]{8}", url))


def shown(value: object) -> str:
    """A number in plain digits, without the noise of binary fractions."""
    if not isinstance(value, float):
        return "NULL" if value is None else str(value)
    number = Decimal(f"{value + 0.0:.15g}")
    if len(f"{number:f}".partition(".")[2]) > 6:
        number = Decimal(f"{value:.{max(10, number.adjusted() + 3)}g}")
    return f"{number:f}"


def _notes(table: FileTable, result: QueryResult) -> list[str]:
    used = (each for each in table.columns if each.name in result.read[table.name])
    return [*table.notes, *(note for column in used for note in column.notes)]
