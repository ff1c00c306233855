"""The model lists rows from each round's new passages, until a round adds none."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, create_model

from agents.field_values import WantedField, proposals_shape, proposed, wanted_fields
from agents.material import (
    PASSAGE_MARKUP,
    LabelledPassages,
    heading_of,
    in_reading_order,
    passages_of,
)
from evidence.prompt_material import element
from formats.inline import plain_line
from formats.layout import readable
from llm.client import Models
from models.errors import ModelCallError
from models.evidence import Passage
from models.listing import CellCandidate, ListedItem, Listing
from models.plan import EvaluationResult
from models.prompt import Prompt
from models.settings import Settings
from models.state import AgentState
from models.usage import Role
from text.normalising import comparable
from utils import load_prompt

_PART_CHARACTERS = 16_000  # of what one call reads; a model drops rows of a longer text
_CELLS_PER_REPLY = 100
_TOKENS_PER_CELL = 45
_MOST_REPLIES = 40  # to one part
_MOST_CANDIDATES = 3  # for one cell
_MOST_CITED = 3
_LONGEST_NAME = 200


async def evaluate_list(models: Models, settings: Settings, state: AgentState) -> EvaluationResult:
    """Its gap sends the run round again. The score is the share of rows that were known before."""
    before = len(state.listing.items)
    failures = await list_rows(models, settings, state, "evaluator")
    found = len(state.listing.items)
    is_first = state.evaluation is None  # of the run or of a retry, so it has yet to look further
    goes_on = bool(failures) or found > before or is_first
    return EvaluationResult(
        is_complete=not goes_on,
        completeness_score=before / found if found else 0,
        gaps=[f"Further items for the list, beyond the {found} found so far"] * goes_on,
        judged=False,
    )


async def list_rows(models: Models, settings: Settings, state: AgentState, role: Role) -> list[str]:
    """Adds to `state.listing`. It returns why parts stay unread, or raises CapReachedError."""
    read, failures = set(state.listing.passages_read), []
    cited = passages_of(state.evidence.findings, state.evidence)
    unread = in_reading_order([each for each in cited if each.id not in read])
    # One after another, so that each call knows the names that the others gave.
    for part in _parts(unread, min(_PART_CHARACTERS, models.room(role) // 2)):
        try:
            await _list_from(part, models, wanted_fields(settings), state, role)
        except ModelCallError as failure:
            failures.append(str(failure))
        else:
            state.listing.passages_read += [each.id for each in part]
    return failures


def spelling(value: object) -> str:
    """Equal for values that differ only in case, spacing and the stops and commas of a name."""
    words = comparable(readable(value)).split()
    return " ".join(word.rstrip(".,") for word in words)


def _parts(passages: Sequence[Passage], room: int) -> Iterator[list[Passage]]:
    part: list[Passage] = []
    used = 0
    for passage in passages:
        size = len(passage.text.encode()) + PASSAGE_MARKUP
        if part and used + size > room:
            yield part
            part, used = [], 0
        part.append(passage)
        used += size
    if part:
        yield part


async def _list_from(
    part: list[Passage], models: Models, wanted: list[WantedField], state: AgentState, role: Role
) -> None:
    labelled, listing = LabelledPassages(part, state.evidence.sources), state.listing
    known = [element("known", "\n".join(each.name for each in listing.items.values()))]
    material = labelled.quoted() + known * bool(listing.items)
    most, shape = max(_CELLS_PER_REPLY // len(wanted), 3), _reply_shape(wanted)
    language = state.plan.language if state.plan else "of the question"
    request = [heading_of(state), f"Write in the language {language}. Up to {most} rows of:"]
    request += [field.as_requested for field in wanted]
    given: dict[str, None] = {}
    for _ in range(_MOST_REPLIES):
        done = ["Go on, and leave out what you gave already:", element("given", "\n".join(given))]
        prompt = Prompt(
            instructions=f"{load_prompt('rows')}\n\n{load_prompt('field_values')}",
            material=material,
            request="\n".join(request + done * bool(given)),
        )
        reply_tokens = 400 + _TOKENS_PER_CELL * len(wanted) * most
        reply: Any = await models.ask(role, prompt, shape, reply_tokens=reply_tokens)
        before = len(given)
        for row in reply.rows:
            if (item := _item_of(row, wanted, labelled)).cells:
                given[item.name] = None
                _add(item, listing)
        if len(given) == before or not (reply.more or len(reply.rows) >= most):
            return
    raise ModelCallError(f"The model was still listing after {_MOST_REPLIES} replies.")


def _reply_shape(wanted: Sequence[WantedField]) -> type[BaseModel]:
    name = Annotated[str, BeforeValidator(lambda given: str(given or ""))]
    row = create_model("Row", item=(name, ""), fields=(proposals_shape("Cells", wanted), ...))
    rows: Any = list[row]  # type: ignore[valid-type]
    # A reply that was cut off lacks `more`.
    return create_model("Rows", rows=(rows, ...), more=(bool, Field(default_factory=lambda: True)))


def _item_of(row: Any, wanted: Sequence[WantedField], labelled: LabelledPassages) -> ListedItem:
    item = ListedItem(name="")
    for field, (_, proposal) in zip(wanted, row.fields, strict=True):
        if (given := proposed(proposal, field)).value is None:
            item.missing[field.name] = given.reason
        else:
            ids, working = labelled.ids(proposal.passages), proposal.calculation
            item.cells[field.name] = [
                CellCandidate(value=given.value, passage_ids=ids, calculation=working)
            ]
    values = [each.value for [each] in item.cells.values()]
    item.name = plain_line(row.item or readable(values))[:_LONGEST_NAME]
    return item


def _add(new: ListedItem, listing: Listing) -> None:
    item = listing.items.setdefault(spelling(new.name), ListedItem(name=new.name))
    item.missing = new.missing | item.missing
    for name, [candidate] in new.cells.items():
        known = item.cells.setdefault(name, [])
        same = next((e for e in known if spelling(e.value) == spelling(candidate.value)), None)
        if same:
            cited = dict.fromkeys(same.passage_ids + candidate.passage_ids)
            same.passage_ids = [*cited][: max(_MOST_CITED, len(same.passage_ids))]
        elif len(known) < _MOST_CANDIDATES:
            known.append(candidate)
