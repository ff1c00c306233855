"""A list's report: each cell is checked on its own, and rows that say the same become one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from agents.field_values import (
    NOT_FOUND,
    WantedField,
    as_checked,
    fitting_together,
    wanted_fields,
)
from agents.listing import list_rows, spelling
from agents.material import said_by_user
from evidence.checker import Checker
from formats.layout import readable
from llm.client import Models
from models.errors import CapReachedError, ModelCallError
from models.listing import ListedItem
from models.report import Account, Block, FieldValue, Report, Sentence
from models.settings import Settings
from models.state import AgentState

Row = dict[str, FieldValue]

_EMPTY_CELL = "–"
_MOST_NAMED = 10


async def write_rows(
    models: Models, settings: Settings, state: AgentState, report: Report
) -> Report:
    """The rows as data, and as a table for people."""
    assert state.today
    report, wanted = report.model_copy(deep=True), wanted_fields(settings)
    await _list_the_rest(models, settings, state, report.account)
    items = [*state.listing.items.values()]
    checker = Checker(models, state.evidence, question=said_by_user(state), today=state.today)
    rows, left_out = [], []
    naming = next((field.name for field in wanted if field.types == ["string"]), "")
    for item, row in zip(items, await _checked(items, wanted, checker, state), strict=True):
        has_wrong_name = naming in item.cells and row[naming].value is None
        if has_wrong_name or not _filled(row):
            left_out.append(item.name)
        else:
            rows.append(fitting_together(row, settings))
    report.rows = _without_repeats([row for row in rows if _filled(row)])
    if report.rows:
        names = [field.name for field in wanted]
        report.blocks = [Block(kind="table", columns=names, sentences=[*map(_line, report.rows)])]
    if left_out:
        named = "; ".join(left_out[:_MOST_NAMED]) + "; …" * (len(left_out) > _MOST_NAMED)
        report.account.errors.append(f"Rows left out, as they failed their check: {named}")
    report.account.errors += checker.failures
    if report.account.stop_reason == "nothing_new":
        report.account.open_questions = []
    await models.add_warnings(report.account)
    return report


async def _list_the_rest(
    models: Models, settings: Settings, state: AgentState, account: Account
) -> None:
    """Passages that a cap or a failure left unread. With no row at all, a brief stands in."""
    try:
        failures = await list_rows(models, settings, state, "writer")
    except CapReachedError:  # which the models note for the account
        if not state.listing.items:
            raise
        return
    if failures and not state.listing.items:
        raise ModelCallError(failures[0])
    if failures:
        account.errors.append(f"Some passages were not searched for rows. {failures[0]}")
        account.stop_reason = "model_failed"


async def _checked(
    items: Sequence[ListedItem], wanted: Sequence[WantedField], checker: Checker, state: AgentState
) -> list[Row]:
    cells = [
        (at, field, candidate)
        for at, item in enumerate(items)
        for field in wanted
        for candidate in item.cells.get(field.name, ())
    ]
    asked = "which must be one of those that the user asks for"
    drafts = [
        field.draft(c.value, c.passage_ids, c.calculation, f"the item “{items[at].name}”, {asked}")
        for at, field, c in cells
    ]
    claims = await checker.check(drafts, [*state.evidence.passages.values()])
    checked: dict[tuple[int, str], list[FieldValue]] = defaultdict(list)
    for (at, field, candidate), claim in zip(cells, claims, strict=True):
        checked[at, field.name].append(as_checked(candidate.value, claim, field))
    return [
        {f.name: _cell(checked[at, f.name], item.missing.get(f.name, NOT_FOUND)) for f in wanted}
        for at, item in enumerate(items)
    ]


def _cell(candidates: Sequence[FieldValue], missing: str) -> FieldValue:
    """The first value that passed. Its reason names any other that did."""
    passed = {spelling(each.value): each for each in candidates[::-1] if each.value is not None}
    if not passed:
        return candidates[0] if candidates else FieldValue(reason=missing)
    first = next(each for each in candidates if each.value is not None)
    others = [each.value for key, each in passed.items() if key != spelling(first.value)]
    reason = f"Other passages give: {readable(others)}" if others else first.reason
    return first.model_copy(update={"reason": reason})


def _filled(row: Row) -> frozenset[tuple[str, str]]:
    return frozenset((name, spelling(c.value)) for name, c in row.items() if c.value is not None)


def _without_repeats(rows: Iterable[Row]) -> list[Row]:
    """A row that another one holds whole adds nothing, whatever the model called the two."""
    distinct: dict[frozenset[tuple[str, str]], Row] = {}
    for row in rows:
        distinct.setdefault(_filled(row), row)
    return [row for cells, row in distinct.items() if not any(cells < each for each in distinct)]


def _line(row: Row) -> Sentence:
    """Only values that passed are in it, so its verdict is the weakest of theirs."""
    filled = {name: cell for name, cell in row.items() if cell.value is not None}
    verdicts = {cell.verdict for cell in filled.values()}
    return Sentence(
        text="; ".join(f"{name}: {readable(cell.value)}" for name, cell in filled.items()),
        cells=[readable(row[name].value) if name in filled else _EMPTY_CELL for name in row],
        verdict="unchecked" if "unchecked" in verdicts else "supported",
        citations=[
            citation.model_copy(update={"columns": [at]})
            for at, cell in enumerate(row.values())
            for citation in cell.citations
        ],
        calculations=[each for cell in filled.values() for each in cell.calculations],
    )
