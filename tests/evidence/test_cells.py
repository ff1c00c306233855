import pytest

from documents.options import ReadingOptions
from documents.reading import document_from_text, read_document
from evidence.verify.relevant_passages import SourceIndex, claim_with_passages
from models.evidence import Passage
from tests.evidence.helpers import checked, passage, source

FILING = """# Harbour Tools

## Results

Results for the year were as follows (in millions, except per share amounts):

| | Year ended December 31, | |
|---|---|---|
| | 2024 | 2023 |
| Net sales | $8,410 | $7,925 |
| Cost of sales | 5,120 | 5,260 |
| Research and development | 612 | 580 |
| Net income (loss) | (120) | 340 |
| Purchases of equipment | (455) | (390) |
| Earnings per share | $(1.15) | $3.26 |
| Growth abroad | −5% | 7% |

## Position

| $'000 | 2024 | 2023 |
|---|---|---|
| Inventories | 910,400 | 870,100 |
| Goodwill | 2,300,000 | 2,150,000 |
| Total assets | 9,640,000 | 9,100,000 |

## Staff

| Site | Engineers | Fitters |
|---|---|---|
| Leith | 214 | 377 |
| Cork | 158 | 96 |
"""


def read(markdown):
    return read_document(markdown.encode(), "file:///filing.md", ReadingOptions())


PASSAGES = read(FILING).passages


@pytest.mark.parametrize(
    "claim",
    [
        "Net sales stood at $8,410 million in 2024.",
        "Turnover was $8.4 billion in FY24, up from $7.9 billion a year earlier.",
        "Net sales rose to $8,410M from $7,925M in 2023.",
        "Net sales were $8,410 million and $7,925 million in 2024 and 2023, respectively.",
        "In 2024, R&D was $612 million, against $580 million.",
        "Capex was $455 million in 2024.",
        "Total capital spending beside net sales was $455 million in 2024.",
        "It made a net loss of $120 million in 2024.",
        "Net income was $(120) million in 2024.",
        "Earnings per share were $3.26 in 2023.",
        "Sales abroad fell 5% in 2024.",
        "Inventories were $910.4 million at the end of 2024.",
        "Measure: Net sales; 2023 ($ millions): $7,925; 2024 ($ millions): $8,410",
        "Der Umsatz stieg 2024 von 7.925 Mio. auf 8.410 Mio. Dollar.",
        "Cork has 96 fitters.",
        "The 2024 10-K puts prior-year net sales at $7,925 million.",
        "Net sales were $7,925 million for the year ended December 31, 2023.",
        "Net sales in 2023 were 5.8% lower than in 2024.",
        "Goodwill was $1,389.6 million higher than inventories in 2024.",
    ],
)
def test_a_cell_passes_in_any_wording(claim):
    assert checked(claim, *PASSAGES).reason == ""


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("Net sales were $7,925 million in 2024.", "$7,925 million is the 2023 value"),
        ("Capex was $390 million in 2024.", "is the 2023 value"),
        ("Measure: Net sales; 2023: 8,410; 2024: 7,925", "8,410 is the 2024 value"),
        ("Net sales were $5,120 million in 2024.", "is “Cost of sales, "),
        ("In 2023 the firm reported R&D of $340 million.", "is “Net income (loss), 2023”"),
        ("Cork has 158 fitters.", "158 is “Cork, Engineers”; “Cork, Fitters” is 96"),
        ("Net sales were $8,410 billion in 2024.", "is $8,410 (in millions)"),
        ("Inventories were $910,400 million in 2024.", "is 910,400 (in thousands)"),
        ("Net sales were $8,410 in 2024.", "lacks its scale: the table is in millions"),
        ("Net income was $120 million in 2024.", "wrong sign: the source gives (120)"),
        ("Growth abroad was 5% in 2024.", "wrong sign"),
        ("Growth abroad was -7% in 2023.", "wrong sign"),
        ("Cost of sales rose to $5,120 million in 2024.", "is a fall, not a rise"),
        ("Net sales fell from $7,925 million to $8,410 million.", "is a rise, not a fall"),
    ],
)
def test_a_misused_cell_is_named(claim, reason):
    assert reason in checked(claim, *PASSAGES).reason


@pytest.mark.parametrize(
    ("claim", "text", "fails"),
    [
        ("Growth was 5%.", "Growth was −5%.", True),
        ("Output fell 5%.", "Output changed by −5%.", False),
        ("Output grew 12%.", "Output grew by 10-12%.", False),
        ("Rent fell by $12 million.", "We saw an increase in rent of $12 million.", True),
        ("Output rose 5%.", "Output fell by 5%.", True),
        ("The margin rose to 5%.", "The margin was 5%, and sales fell.", False),
        ("It had lower 350 GT rebates.", "Cash gained from higher 350 GT deliveries.", False),
        (
            "Sales were $5 million in 2024.",
            "Sales were $6 million in 2024 and $5 million in 2023.",
            True,
        ),
        (
            "Sales were $5 million in 2023.",
            "Sales were $6 million and $5 million in 2024 and 2023, respectively.",
            False,
        ),
    ],
)
def test_signs_and_years_count_in_prose(claim, text, fails):
    assert bool(checked(claim, passage(text)).reason) == fails


def test_the_citation_points_at_the_cell():
    claim = checked("Cost of sales was $5.26 billion in 2023.", *PASSAGES)
    [(citation, cell)] = [(each, cell) for each in claim.citations for cell in each.cells]
    assert (cell.row, cell.column) == ("Cost of sales", "2023")
    assert citation.quote[cell.start : cell.end] == "5,260"


@pytest.mark.parametrize(
    ("claim", "calculations"),
    [
        ("Net sales grew 6.1% in 2024.", ["(8,410 - 7,925) / 7,925"]),
        ("Cost of sales fell by $140 million between 2023 and 2024.", ["5,120 - 5,260"]),
        ("R&D averaged $596 million over 2023 and 2024.", ["(612 + 580) / 2"]),
        ("Goodwill was 23.9% of total assets in 2024.", ["2,300,000 / 9,640,000"]),
        ("Net sales were 0.87 times total assets in 2024.", ["8,410,000 / 9,640,000"]),
        (
            "Inventories and goodwill together were $3,210.4 million in 2024.",
            ["910,400 + 2,300,000"],
        ),
    ],
)
def test_a_bare_result_is_derived_from_the_rows_it_names(claim, calculations):
    found = checked(claim, *PASSAGES)
    assert (found.verdict, found.calculations) == ("unchecked", calculations)
    assert sum(len(each.cells) for each in found.citations) == 2


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("Net sales grew 6.4% in 2024.", "“6.4%” is not in"),
        ("Net sales fell 6.1% in 2024.", "6.1% is a rise, not a fall"),
        ("Net sales in 2023 were $485 million higher than in 2024.", "is a fall"),
        ("Inventories were $1,389.6 million higher than goodwill in 2024.", "is a fall"),
        ("Goodwill grew 6.1% in 2024.", "“6.1%” is not in"),
        ("Net sales grew by $485 billion in 2024.", "“$485 billion” is not in"),
    ],
)
def test_a_wrong_result_is_not_derived(claim, reason):
    assert reason in checked(claim, *PASSAGES).reason


def test_a_calculation_on_another_years_cells_fails():
    claim = checked("R&D was 7.28% of sales in 2023.", *PASSAGES, calculations=["612 / 8410"])
    assert claim.reason == "7.28% is computed from the values of 2024"


def test_a_scale_in_a_sentence_nearby_is_found_and_cited():
    table = "| | 2024 | 2023 |\n|---|---|---|\n| Rent | 4,310 | 4,020 |"
    index = SourceIndex(read(f"{table}\n\nAll sums above are in thousands of dollars."))
    right, wrong = (
        checked(text, *claim_with_passages(text, [index]).passages)
        for text in ("Rent was $4.31 million in 2024.", "Rent was $4.31 billion in 2024.")
    )
    assert (right.verdict, wrong.verdict, len(right.citations)) == ("unchecked", "unsupported", 2)


def test_a_table_that_names_no_scale_allows_any():
    [table] = read("| | 2024 | 2023 |\n|---|---|---|\n| Rent | 4,310 | 4,020 |").passages
    assert not checked("Rent was $4,310 million in 2024.", table).reason


def test_a_footnotes_letter_is_no_scale():
    [table] = read("| | 2024 | 2023 |\n|---|---|---|\n| Rent (b) | 4,310 | 4,020 |").passages
    assert not checked("Rent was $4,310 in 2024.", table).reason


def test_a_table_stored_without_its_cells_still_supports_its_figures():
    old = [Passage(**each.model_dump(exclude={"table"})) for each in PASSAGES]
    assert not checked("Capex was $455 million, and net sales $8.4 billion.", *old).reason
    assert checked("Capex was $456 million.", *old).reason


RECONCILIATION = """| (in millions) | Operating income | Net income |
|---|---|---|
| As reported | 1,830 | (1,410) |
| Adjustments for one-off items: | | |
| Settlement received | (75) | (58) |

| (in millions) | 2024 | 2023 |
|---|---|---|
| Gain on sale of the yard | (316) | (12) |
| (Increase) decrease in stock | (88) | 14 |
| Currency gain (loss) | (27) | 9 |
"""


@pytest.mark.parametrize(
    ("claim", "is_right"),
    [
        ("The settlement added $58 million to net income.", True),
        ("The sale of the yard brought a gain of $316 million in 2024.", True),
        ("Stock increased by $88 million in 2024.", True),
        ("The currency gain was $27 million in 2024.", False),
        ("Net income as reported was $1,410 million.", False),
    ],
)
def test_brackets_that_only_take_a_gain_out_of_a_total_are_no_minus(claim, is_right):
    reason = checked(claim, *read(RECONCILIATION).passages).reason
    assert reason == "" if is_right else "wrong sign" in reason


def test_a_year_may_stand_in_the_name_of_the_file_alone():
    said, of = passage("We plan 12 new yards."), source("file:///Harbour_2024_40.pdf")
    assert checked("Its 2024 report plans 12 new yards.", said, of=of).reason == ""
    assert "2023" in checked("Its 2023 report plans 12 new yards.", said, of=of).reason
    assert "40" in checked("Its 2024 report plans 40 new yards.", said, of=of).reason


def test_the_number_of_a_standard_is_a_name_and_not_an_amount():
    assert checked("Leases follow IFRS 16.", passage("Leases are capitalised.")).reason == ""
    assert "16" in checked("Leases follow IFRS 16.", passage("Leases follow IFRS 17.")).reason
    assert "16" in checked("A lease costs CHF 16.", passage("Leases are cheap.")).reason


def test_two_changes_of_different_things_make_no_third():
    said = passage("Yard revenue fell by $0.2 million, and yard costs rose by $0.9 million.")
    assert "0.7" in checked("Yard revenue fell by $0.7 million.", said).reason


def test_a_derived_result_keeps_the_scale_of_its_table():
    assert checked("Net sales rose by $485 million in 2024.", *PASSAGES).reason == ""
    assert not checked("Net sales rose by $485,000 in 2024.", *PASSAGES).calculations


def test_what_a_ratio_is_compared_with_is_that_of_the_year_before():
    text = "Cost of sales was 60.9% of net sales in 2024, down from {}."
    assert checked(text.format("66.4%"), *PASSAGES).calculations[1] == "5,260 / 7,925"
    assert "67.4%" in checked(text.format("67.4%"), *PASSAGES).reason


def test_a_short_number_is_not_cited_to_a_cell_that_has_it_by_chance():
    sentence = checked("The canteen seats 96.", *PASSAGES)
    assert not [cell for each in sentence.citations for cell in each.cells]


@pytest.mark.parametrize(
    ("claim", "fails"),
    [("The fine was $200 million.", False), ("The fine was $200 billion.", True)],
)
def test_a_unit_line_holds_for_the_sections_below_it(claim, fails):
    text = "# Notes\n\n(Dollars in millions)\n\n# Note 7\n\nWe paid a fine of $200 in May."
    fine = document_from_text(text, "https://example.org/a").passages[-1]
    assert bool(checked(claim, passage(fine.text, unit_line=fine.unit_line)).reason) == fails
    assert checked(claim, passage(fine.text)).reason


def test_a_sentence_for_the_claims_year_beats_a_cell_that_rounds_alike():
    said = passage("Refunds were $7.9 billion in 2024, as planned.", read(FILING).source)
    claim = "Net sales aside, it paid back $7.9 billion in 2024."
    assert checked(claim, *PASSAGES).reason and not checked(claim, said, *PASSAGES).reason


WRAPPED_HEADER = """| | Year ended March | Year ended March |
|---|---|---|
| | 29, | 30, |
| (in millions) | 2025 | 2024 |
| Freight income | $812.4 | $677.0 |
| Margin (as a percentage of income) | 11.5% | 9.8% |
"""


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Freight income rose 20.0% to $812.4 million in 2025.", "unchecked"),
        ("Freight income rose 29.0% to $812.4 million in 2025.", "unsupported"),
        ("Refunds were $30 million.", "unsupported"),
    ],
)
def test_the_day_of_a_wrapped_header_is_no_amount(text, verdict):
    assert checked(text, *read(WRAPPED_HEADER).passages).verdict == verdict
