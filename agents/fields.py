"""The model fills typed fields in place of prose. A value stands only as it was checked."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from typing import NamedTuple

from agents.field_values import (
    Proposal,
    WantedField,
    as_checked,
    fitting_together,
    proposals_shape,
    proposed,
    wanted_fields,
)
from agents.material import LabelledPassages, heading_of, in_turn, passages_of, said_by_user
from evidence.checker import Checker
from llm.client import Models
from models.errors import CapReachedError, ModelCallError
from models.evidence import Passage
from models.prompt import Prompt
from models.report import Draft, FieldValue, Report
from models.settings import Settings
from models.state import AgentState
from sources.library import Library
from utils import load_prompt

TOKENS_PER_FIELD = 200
_PASSAGES_PER_SEARCH = 6


class ProposalOrSearch(Proposal):
    search: str | None = None


class _Answer(NamedTuple):
    field: FieldValue
    draft: Draft | None  # if it has a value
    search: str


def unfilled(settings: Settings) -> dict[str, FieldValue]:
    """What a brief says of the fields, when it has to stand in for the model."""
    reason = "The model failed or a cap was reached before it could be filled in."
    names = () if settings.lists_rows else settings.wanted_fields
    return {name: FieldValue(reason=reason) for name in names}


def asking_for_fields(state: AgentState, settings: Settings) -> AgentState:
    """So that the evaluator takes a field that nothing fills for a gap."""
    named = "; ".join(field.meaning for field in wanted_fields(settings))
    guidance = [f"The answer is these fields, and only these: {named}"] if named else []
    return state.model_copy(update={"guidance": [*state.guidance, *guidance]})


async def fill_fields(
    models: Models,
    settings: Settings,
    state: AgentState,
    report: Report,
    library: Library | None = None,
) -> Report:
    """With a `library`, its files are searched once more for the fields that stay empty."""
    assert state.today
    wanted, passages = wanted_fields(settings), passages_of(in_turn(state), state.evidence)
    answers = await _ask(models, state, report.language, wanted, passages)
    lacking = [field for field in wanted if answers[field.name].search]
    queries = [answers[field.name].search for field in lacking]
    if library and (further := await _search_files(library, queries, state, passages)):
        passages = further + passages
        with suppress(CapReachedError, ModelCallError):  # the first answers still stand
            answers |= await _ask(models, state, report.language, lacking, passages)

    fields = {name: answer.field for name, answer in answers.items()}
    drafts = [(field, draft) for field in wanted if (draft := answers[field.name].draft)]
    checker = Checker(models, state.evidence, question=said_by_user(state), today=state.today)
    claims = await checker.check([draft for _, draft in drafts], passages)
    for (field, _), claim in zip(drafts, claims, strict=True):
        fields[field.name] = as_checked(fields[field.name].value, claim, field)
    report = report.model_copy(update={"fields": fitting_together(fields, settings)}, deep=True)
    report.account.errors += checker.failures
    await models.add_warnings(report.account)
    return report


async def _ask(
    models: Models,
    state: AgentState,
    language: str,
    wanted: Sequence[WantedField],
    passages: Sequence[Passage],
) -> dict[str, _Answer]:
    labelled = LabelledPassages(passages, state.evidence.sources)
    request = [heading_of(state), f"Write in the language {language}. Fields:"]
    prompt = Prompt(
        instructions=f"{load_prompt('fields')}\n\n{load_prompt('field_values')}",
        material=labelled.quoted(room=models.room("writer") // 2),
        request="\n".join([*request, *(field.as_requested for field in wanted)]),
    )
    shape = proposals_shape("Fields", wanted, ProposalOrSearch)
    reply_tokens = 400 + TOKENS_PER_FIELD * len(wanted)
    reply = await models.ask("writer", prompt, shape, reply_tokens=reply_tokens)
    answers = {}
    for field, (_, proposal) in zip(wanted, reply, strict=True):
        given = proposed(proposal, field)
        if given.value is None:
            answers[field.name] = _Answer(given, None, (proposal.search or "").strip())
        else:
            ids = labelled.ids(proposal.passages)
            draft = field.draft(given.value, ids, proposal.calculation, "the answer to the user")
            answers[field.name] = _Answer(given, draft, "")
    return answers


async def _search_files(
    library: Library, queries: Sequence[str], state: AgentState, shown: Sequence[Passage]
) -> list[Passage]:
    """The best passages not yet shown, the searches taking turns. They join the evidence."""
    if not library.files:
        return []
    found, seen = [], {passage.id for passage in shown}
    for query in dict.fromkeys(queries):
        documents = await library.files.search([query], _PASSAGES_PER_SEARCH)
        found.append([each for d in documents for each in d.passages if each.id not in seen])
        for source in (document.source for document in documents):
            if source.id not in state.evidence.sources:
                state.evidence.sources[source.id] = source
                await library.keep(source)
    further = {each.id: each for each in chain.from_iterable(zip_longest(*found)) if each}
    state.evidence.passages |= further
    return [*further.values()]
