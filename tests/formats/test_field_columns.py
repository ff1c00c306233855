"""A table of fields, as it looks in a spreadsheet."""

import io
from datetime import datetime

from openpyxl import load_workbook

from formats.field_columns import field_cells
from formats.spreadsheets import to_csv, to_xlsx
from models.report import Citation, FieldValue, Reference


def test_a_workbook_shows_long_numbers_whole_and_sorts_dates():
    values = (211915000000, "2023-06-30", 2023, "2023-13-45")
    row = [field_cells(FieldValue(value=each), [])[0] for each in values]
    rows = [["revenue", "period", "year", "code"], row]
    sheet = load_workbook(io.BytesIO(to_xlsx(rows))).active
    assert [(each.value, each.number_format) for each in sheet[2]] == [
        (211915000000, "#,##0"),
        (datetime(2023, 6, 30), "yyyy-mm-dd"),
        (2023, "General"),
        ("2023-13-45", "General"),
    ]
    assert sheet.column_dimensions["A"].width > len("211,915,000,000")
    assert sheet.auto_filter.ref == "A1:D2"
    assert b'"211915000000","2023-06-30"' in to_csv(rows)


def test_a_value_that_only_a_heading_has_is_shown_with_it():
    source = Reference(number=1, id="s", url="deed.pdf", title="Deed")
    cited = Citation(
        source=1, source_id="s", passage_id="p", heading="ALDER LTD", quote="(Seller) of Leeds"
    )
    passages = [
        field_cells(FieldValue(value=each, citations=[cited]), [source])[2]
        for each in ("Alder Ltd", "Leeds")
    ]
    assert passages == ["ALDER LTD\n(Seller) of Leeds", "(Seller) of Leeds"]
