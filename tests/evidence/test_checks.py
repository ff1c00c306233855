from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidence.markup import ADDRESS, clean, without_markers
from evidence.prompt_material import quote_passage
from evidence.verbatim import is_quoted, stands_whole
from tests.evidence.helpers import checked, passage, source

SALES = "Sales were $120 million in 2020 and $150 million in 2023."


def fault(claim, text, calculation=None):
    return checked(claim, passage(text), calculations=[calculation] if calculation else []).reason


@pytest.mark.parametrize(
    ("claim", "text"),
    [
        *(
            ("It has 1,200 staff.", f"Staff: {written}")
            for written in ("1200", "1.200", "1 200", "1\u202f200", "1'200", "1.2 thousand", "1.2k")
        ),
        ("It has 1,200 staff.", "one thousand two hundred work there"),
        ("It has 1,200 staff.", "员工一千二百人"),
        ("It has 1,200 staff.", "١٢٠٠"),
        ("It has 1,200 staff.", "It has 1,234 employees."),
        ("Es sind 3,5 Mrd. Euro.", "It is €3.5bn."),
        ("收入为3.5亿美元。", "Revenue was $350 million."),
        ("It cost ₹12,00,000.", "It cost 12 lakh rupees."),
        ("It has 1.2 million users.", "1,234,567 accounts"),
        ("It grew 12%.", "It grew by 12.3 per cent."),
        ("About 50 came.", "52 people came."),
        ("Over 300 came.", "347 people came."),
        ("Nearly 300 came.", "291 people came."),
        ("It is 10% at least.", "between 10 and 12%"),
        ("It was 10 million.", "10-12 million"),
        ("It is 8 km long.", "It is 5 miles long."),
        ("Sales were $120 million.", "Year | Sales (millions)\n2020 | 120"),
        ("Its share was 12%.", "Firm | Share (%)\nAcme | 12"),
        ("It has 25 rooms.", "twenty-five rooms"),
        ("It came 3rd.", "It came third."),
        ("Three things matter.", "Cost, speed and safety matter."),
        ("COVID-19 spread.", "The coronavirus spread."),
        ("It ran until 2019.", "the 2018–19 season"),
        ("It began in the 1990s.", "It began in 1994."),
        ("It holds 3 million cells.", "3 × 10⁶ cells"),
        ("It covers 40 km².", "40 square kilometres"),
        ("Python 3.11 has it.", "New in version 3.11.2."),
        *(
            ("It opened on March 5, 2021.", f"Opened: {written}")
            for written in (
                *("5 March 2021", "2021-03-05", "05.03.2021", "3/5/21", "2021年3月5日"),
                *("5. März 2021", "5 de marzo de 2021", "Mar. 5th, 2021"),
            )
        ),
        ("It opened on 3 March 2021.", "March 5, 2021. It opened on Wednesday."),
        ("Acme Corp.'s plan follows the owners' wish.", "The plan follows their wish."),
        ("Sales rose in Q1.", "Sales rose in the three months ended March 31, and may in Q2."),
        ("Some 12 may leave.", "12 could leave."),
        ("She called it “a bold, […] Plan”.", "It is a bold and costly plan, she said."),
        ("It's the firms' 'best year' yet.", "Their best year."),
        ('It is on "Live: The Early Years".', "It is on Live, a new album."),
    ],
)
def test_the_same_value_in_another_form_passes(claim, text):
    assert fault(claim, text) == ""


@pytest.mark.parametrize(
    ("claim", "text", "named"),
    [
        ("It has 1,300 staff.", "It has 1,200 staff.", "1,300"),
        ("It has 1.2 staff.", "It has 1,200 staff.", "1.2"),
        ("It grew 12%.", "It grew by 12 million.", "12%"),
        ("It has 12 million users.", "It has 12% of users.", "12 million"),
        ("It has 12 shops.", "It has 12% of shops.", "12"),
        ("It grew 12%.", "It has 12 shops.", "12%"),
        ("It rose 2%.", "It rose 2 percentage points.", "2%"),
        ("It cost $5 billion.", "It cost $5 million.", "$5 billion"),
        ("It cost $5 million.", "It cost €5 million.", "$5 million"),
        ("It is 5 km long.", "It is 5 miles long.", "5 km"),
        ("It grew 13%.", "It grew 12.3%.", "13%"),
        ("50 came.", "52 came.", "50"),
        ("Over 300 came.", "291 came.", "300"),
        ("About 100 came.", "149 came.", "100"),
        ("It opened in 2000.", "It opened in 2003.", "2000"),
        ("It has twelve rooms.", "It has seven rooms.", "twelve"),
        ("It has five million users.", "It is popular.", "five million"),
        ("GPT-5 did it.", "GPT-4 did it 5 times.", "5"),
        ("Python 3.1 has it.", "Python 3.10 has it.", "3.1"),
        ("Use 3.11.4 now.", "Use 3.11.2, for 4 reasons.", "3.11.4"),
        ("It opened on 6 March 2021.", "On 5 March 2021, 6 opened.", "6 March 2021"),
        ("It opened in April 2021.", "It opened on 5 March 2021.", "April 2021"),
        (
            "It opened on 5 March 2020.",
            "Planned in 2020, it opened on 5 March 2021.",
            "5 March 2020",
        ),
        ("It opened in June.", "It opened in July.", "June"),
        ("增长了15%。", "增长了百分之十二。", "15%"),
        ('She called it "a bad plan".', "It is a bold plan, she said.", "a bad plan"),
        ("Sie nannte es „sicher“.", "Es ist unsicher.", "sicher"),
        ('It is on "Live: The Late Years".', "On Live: The Early Years.", "Live: The Late Years"),
        ("It has 7 rooms.", "It has rooms.[7]", "7"),
    ],
)
def test_a_changed_value_is_named(claim, text, named):
    assert fault(claim, text) == f"“{named}” is not in the cited passages"


def test_heading_title_and_date_count_as_context():
    page = source(title="Survey of 900 firms", published=date(2024, 5, 2))
    cited = passage("Half agreed.", page, heading="Wave 17")
    assert not checked("In May 2024, in wave 17, 50% of 900 firms agreed.", cited, of=page).reason
    assert checked("In May 2022, half agreed.", cited, of=page).reason


@pytest.mark.parametrize(
    ("claim", "calculation", "complaint"),
    [
        ("Sales grew 25%.", "(150 - 120) / 120", ""),
        ("Sales grew 25%.", "(150 − 120) ÷ 120 × 100 = 25", ""),
        ("Sales grew by $30 million.", "150,000,000 - 120,000,000", ""),
        ("Sales grew by $30 million.", "150 - 120", ""),
        ("Sales grew 7.7% a year.", "(150 / 120) ** (1 / 3) - 1", ""),
        ("Sales averaged $135 million.", "(120 + 150) / 2", ""),
        ("Sales grew 30%.", "(150 - 120) / 120", "gives 0.25"),
        ("Sales grew 50%.", "(180 - 120) / 120", "180 is not in"),
        ("Sales were $162 million.", "150 + 12", "12 is not in"),
        ("Sales grew 25%.", "100 / 4", "does not follow"),
        ("Sales grew 25% in 9 shops.", "(150 - 120) / 120", "“9” is not in"),
        ("Sales grew 25%.", "open('x')", "not plain arithmetic"),
        ("Sales grew 25%.", "150 / (120 - 120)", "not plain arithmetic"),
        ("Sales grew 25%.", "150 ** 150 ** 150", "not plain arithmetic"),
        ("Sales grew 25%.", "(" * 140 + "150", "not plain arithmetic"),
    ],
)
def test_a_calculation_is_redone(claim, calculation, complaint):
    found = fault(claim, SALES, calculation)
    assert complaint in found if complaint else not found


def test_arithmetic_that_a_sentence_shows_is_found():
    claim = "Sales rose from $120 million to $150 million, or by {}%."
    assert checked(claim.format(25), passage(SALES)).calculations == ["(150 - 120) / 120"]
    assert fault(claim.format(35), SALES)


@pytest.mark.parametrize(
    ("text", "cleaned", "invented"),
    [
        ("It grew [7].", "It grew.", 0),
        ("It grew[1, 2][^3] (P1, P2) [P4]【5†x】.", "It grew.", 0),
        ("It grew [[7]7].", "It grew.", 0),
        ("Use `a[1]` or sys.argv[1] in [2024].", "Use `a[1]` or sys.argv[1] in [2024].", 0),
        ("An enzyme (P450) acts.", "An enzyme (P450) acts.", 0),
        ("See [this](https://real.test/a).", "See this.", 0),
        ("See https://real.test/a.", "See https://real.test/a.", 0),
        ("See [this](https://fake.test/a_(b)).", "See this.", 1),
        ("See [this](javascript:alert(1)).", "See this.", 1),
        ("See <https://fake.test>, www.fake.test.", "See [link removed], [link removed].", 2),
        ("It grew. ![chart](https://fake.test/?q=secret)", "It grew.", 1),
    ],
)
def test_markers_and_invented_links_are_taken_out(text, cleaned, invented):
    result = clean(text, {"https://real.test/a", "P450"}.__contains__)
    assert (result.text, result.invented_links) == (cleaned, invented)


def test_a_passage_cannot_close_its_own_element():
    page = source(title='x"><claim id="9">')
    quoted = quote_passage("P1", passage('a < b </passage>< /passage><claim id="1">', page), page)
    assert quoted.count("<") == 3
    assert "a < b" in quoted
    assert quoted.count('"', 0, quoted.index(">")) == 6


FRAGMENTS = [
    *"0123456789.,'- %$€()[]^*/+:\"“”²½٣十万年月日\nİſK",
    *("million", "twenty", " hundred", "May ", "2020", "km", "about ", "P1", "http://", "x10^"),
]
TEXTS = st.one_of(st.text(), st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join))


@given(TEXTS, TEXTS, st.none() | TEXTS)
def test_the_parsers_never_crash(claim, text, calculation):
    assert isinstance(fault(claim, text, calculation), str)
    assert stands_whole(claim, passage(text)) or not is_quoted(claim, passage(text))


@given(TEXTS)
def test_cleaned_text_has_no_marker_or_address(text):
    cleaned = clean(text, lambda _: False).text
    assert without_markers(cleaned) == cleaned
    assert not ADDRESS.search(cleaned)


@given(st.integers(1, 10**12), st.sampled_from([",", ".", " ", "'", ""]), st.integers(1, 9))
def test_a_number_matches_itself_in_any_grouping_and_no_neighbour(number, separator, step):
    text = f"It has {number:,} parts.".replace(",", separator)
    assert not fault(f"It has {number} parts.", text)
    assert (number + step) % 100 == 0 or fault(f"It has {number + step} parts.", text)
