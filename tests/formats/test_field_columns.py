"""A table of fields, as it looks in a spreadsheet."""

import io

from openpyxl import load_workbook

from formats.field_columns import field_cells
from formats.spreadsheets import to_xlsx
from models.report import Citation, FieldValue, Reference


def test_a_workbook_shows_long_numbers_whole_and_can_be_filtered():
    sheet = load_workbook(io.BytesIO(to_xlsx([["revenue", "year"], [211915000000, 2023]]))).active
    shown = [(each.value, each.number_format) for each in sheet[2]]
    assert shown == [(211915000000, "#,##0"), (2023, "General")]
    assert sheet.column_dimensions["A"].width > len("211,915,000,000")
    assert sheet.auto_filter.ref == "A1:B2"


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
