"""Sentences that were kept, but repeat or rest on claims that a revision took out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from agents.revising.outline import outlined_sections
from agents.revising.rewriting import quote_sentence, replace_line
from agents.writing.drafts import Lines
from agents.writing.pending import PendingBlock, PendingSection
from agents.writing.report_builder import TOKENS_PER_WORD, ReportBuilder
from evidence.claims import Claim
from evidence.premises import STANDING, Premises
from evidence.prompt_material import element
from models.errors import CapReachedError, ModelCallError
from models.prompt import Prompt
from models.report import Block, Sentence
from text.terms import terms
from text.words import count_words
from utils import load_prompt

_SAYS_THE_SAME = 0.7  # of a claim's terms
_RESTATES = 0.4


class Amendment(BaseModel):
    sentence: int
    lines: Lines


class Amendments(BaseModel):
    amendments: list[Amendment]


@dataclass
class Withdrawal:
    """What a revision took out of a report, what it put in, and which sentences that touches."""

    withdrawn: list[Sentence]
    added: list[Sentence]
    dependents: list[Sentence]
    close: list[Sentence]  # those of them that cite nothing, and stood near or echo a withdrawn one


def find_withdrawal(before: Sequence[Block], after: Sequence[Block]) -> Withdrawal:
    """A claim that was only reworded is not withdrawn. It blocks."""
    old = [each for block in before if block.kind != "heading" for each in block.sentences]
    new = [
        each for block in after if block.kind not in ("heading", "code") for each in block.sentences
    ]
    old_ids, kept = {each.id for each in old}, {each.id: each for each in new}
    added = [each for each in new if each.id not in old_ids and each.verdict in STANDING]
    withdrawn = [
        each
        for each in old
        if each.verdict in STANDING
        and not (each.id in kept and kept[each.id].verdict in STANDING)
        and not any(_says_the_same(other, each) for other in added)
    ]
    gone = {each.id for each in withdrawn}
    claims = {Claim(each.text, verdict=each.verdict): each.id for each in old}
    premises = Premises([*claims])
    sections = {
        each.id: section for section in outlined_sections(before) for each in section.sentences
    }

    subjects = _subjects_of(withdrawn, [each for each in new if each.verdict in STANDING])
    found = Withdrawal(withdrawn, added, [], [])
    for place, sentence in enumerate(old):
        if sentence.id not in kept or kept[sentence.id].verdict == "unsupported":
            continue
        own = set(terms(sentence.text))
        is_close = False
        if sentence.citations:
            rests = any(_restates(sentence, each) for each in withdrawn)
        else:
            lost = [each for each in premises.of(place, in_full=True) if claims[each] in gone]
            shared = [own.intersection(terms(each.text)) for each in lost]
            rests = any(shared)
            is_close = any(each & subjects or 2 * len(each) >= len(own) for each in shared) or any(
                sections[claims[each]] is sections[sentence.id] for each in lost
            )
        if rests or is_close or own & subjects:
            found.dependents.append(kept[sentence.id])
        if is_close:
            found.close.append(kept[sentence.id])
    return found


async def amended(
    builder: ReportBuilder, blocks: list[Block], withdrawal: Withdrawal
) -> list[Block]:
    """The writer may change or remove the dependents, and no other sentence."""
    numbered = dict(enumerate(withdrawal.dependents, 1))
    names = {
        id(each): section.name
        for section in outlined_sections(blocks)
        for each in section.sentences
    }
    prompt = Prompt(
        instructions=load_prompt("amending"),
        material=[
            *(
                quote_sentence("sentence", each, builder, n=str(n), section=names[id(each)])
                for n, each in numbered.items()
            ),
            *(element("withdrawn", each.text) for each in withdrawal.withdrawn),
            *(quote_sentence("claim", each, builder) for each in withdrawal.added),
        ],
        request=builder.context,
    )
    room = 400 + 2 * TOKENS_PER_WORD * sum(count_words(each.text) for each in numbered.values())
    try:
        reply = await builder.models.ask("writer", prompt, Amendments, reply_tokens=room)
    except (ModelCallError, CapReachedError) as error:
        builder.errors.append(f"Sentences that rest on removed ones could not be amended. {error}")
        return blocks
    pending = [PendingBlock.of(block, block.sentences) for block in blocks]
    places = {id(line.written): (block, line) for block in pending for line in block.lines}
    for each in reply.amendments:
        if each.sentence in numbered:
            block, line = places[id(numbered[each.sentence])]
            replace_line(block, line, each.lines, builder)
    [checked] = await builder.check(PendingSection(Sentence(text=""), pending))
    return checked.blocks


def _subjects_of(withdrawn: Sequence[Sentence], standing: Sequence[Sentence]) -> set[str]:
    """The terms that several withdrawn claims share, and clearly fewer of those that stand."""
    gone, left = (
        Counter(term for each in claims for term in set(terms(each.text)))
        for claims in (withdrawn, standing)
    )
    return {term for term, count in gone.items() if count > 1 and count >= 1.5 * left[term]}


def _says_the_same(new: Sentence, old: Sentence) -> bool:
    own, said = set(terms(old.text)), set(terms(new.text))
    has_figures = all(term in said for term in own if not term.isalpha())
    is_from_the_same = _passages(old) <= _passages(new)
    return has_figures and is_from_the_same and len(own & said) >= _SAYS_THE_SAME * len(own)


def _restates(sentence: Sentence, claim: Sentence) -> bool:
    """Two sentences that cite one passage may take quite different things from it."""
    if _passages(sentence).isdisjoint(_passages(claim)):
        return False
    one, other = set(terms(sentence.text)), set(terms(claim.text))
    shared = one & other
    has_figure = not all(map(str.isalpha, shared))
    return has_figure or len(shared) >= _RESTATES * min(len(one), len(other))


def _passages(sentence: Sentence) -> set[str]:
    return {citation.passage_id for citation in sentence.citations}
