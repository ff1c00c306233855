"""From claims to verdicts: first the checks in code, then the judge."""

import asyncio
import re
from collections.abc import Collection, Mapping, Sequence

from evidence.checks import ClaimFacts, SourceFacts, find_fault
from evidence.claims import Claim, JudgeInput
from evidence.judging import ClaimJudge, Judgement
from evidence.markup import clean
from evidence.quotations import is_torn_from_negation, is_verbatim
from models.evidence import Source
from text.terms import terms

NO_CITATION = "it states a fact with no citation"

_LEAVES_OPEN = re.compile(
    r"\b(?:sources?|evidence|passages?|documents?|data|research) (?:\w+ )?"
    r"(?:(?:do|does|did|is|are) not|no|nothing|silent|leaves?|disagree|differ|conflict)\b"
    r"|\b(?:no|none|neither)\b.{0,40}\b(?:sources?|evidence|passages?|documents?|data)\b"
    r"|\b(?:unclear|unknown|not (?:known|found|clear)|open question)\b|[?？]$",
    re.IGNORECASE,
)
_REASONING = re.compile(
    r"(?:taken together|together|overall|in (?:short|sum|summary|conclusion|other words)|on balance"
    r"|therefore|thus|so|this|these|that|the following|below|here)\b|.*[:：]$",
    re.IGNORECASE,
)
_CROSS_REFERENCE = re.compile(r"\b(?:Figure|Fig\.|Table|Section|Appendix) \d\d?(?:\.\d\d?)*\b")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_NEW_TERMS_OF_A_FACT = 5


async def give_verdicts(
    claims: Sequence[Claim],
    sources: Mapping[str, Source],
    judge: ClaimJudge | None,
    *,
    question: str = "",
    only: Collection[Claim] | None = None,
    maybe_no_fact: Collection[Claim] = (),
    unrelated: bool = False,
) -> None:
    """Give a verdict to the claims that have none, or `only` to some. The rest are their context.

    A cited claim always gets one, unless it is `maybe_no_fact` and the judge finds no fact in it.
    Claims that are `unrelated` are no context for each other.
    """
    pending = [each for each in (claims if only is None else only) if each.verdict is None]
    await asyncio.to_thread(_check_in_code, [each for each in pending if each.passages], sources)
    waiting = dict.fromkeys(
        each for each in pending if each.verdict in (None, "unchecked") and terms(each.text)
    )
    judge_inputs = [
        JudgeInput(claim, claim.passages, "" if unrelated else _context(claims, place, waiting))
        for place, claim in enumerate(claims)
        if claim in waiting
    ]
    judgements = await judge.judge(judge_inputs) if judge else {}
    for claim in waiting:
        if claim.passages:
            _settle_cited(claim, judgements.get(claim), may_be_no_fact=claim in maybe_no_fact)
    if uncited := [claim for claim in waiting if not claim.passages]:
        told = [question, *(claim.text for claim in claims if claim.passages or claim.verdict)]
        await asyncio.to_thread(_settle_uncited, uncited, judgements, told)


def _check_in_code(claims: Sequence[Claim], sources: Mapping[str, Source]) -> None:
    for claim in claims:
        text, passages = claim.text, claim.passages
        if not claim.calculation and any(is_verbatim(text, each.text) for each in passages):
            claim.verdict = "quoted"
        elif fault := find_fault(text, SourceFacts.cited(passages, sources), claim.calculation):
            claim.fail(fault)
        elif all(is_torn_from_negation(text, each.text) for each in passages):
            claim.fail("the passage denies these words")
        else:
            claim.verdict = "unchecked"


def _context(claims: Sequence[Claim], place: int, shown: Collection[Claim]) -> str:
    """The sentence before, unless the judge sees it anyway; before an uncited one, up to three."""
    reach = 1 if claims[place].passages else 3
    unseen: list[str] = []
    for earlier in reversed(claims[max(0, place - reach) : place]):
        if earlier in shown:
            break
        unseen.insert(0, earlier.text)
    return " ".join(unseen)


def _settle_cited(claim: Claim, judgement: Judgement | None, *, may_be_no_fact: bool) -> None:
    match judgement and judgement.verdict:
        case "supported":
            claim.verdict = "supported"
        case "partial" | "unsupported" if judgement:
            gap = clean(judgement.gap, known=lambda _: False).text
            claim.fail(gap or "the cited passages do not establish it")
        case "no_fact" if may_be_no_fact:
            claim.verdict, claim.passages = None, []


def _settle_uncited(
    claims: Sequence[Claim], judgements: Mapping[Claim, Judgement], told: Sequence[str]
) -> None:
    """Whatever a judge says, a new amount or quotation is a fact. With no judge, rules decide."""
    source_facts, known = SourceFacts.joined(map(SourceFacts.of, told)), set(terms(" ".join(told)))
    for claim in claims:
        ruling = judgements[claim].verdict if claim in judgements else None
        text = _CROSS_REFERENCE.sub("it", claim.text)
        found = ClaimFacts.of(text)
        amounts = [each for each in found.figures if each.kind == "number" and not each.is_year]
        speech = [each for each in found.quotations if len(each.split()) > 3]
        leaves_open = bool(_LEAVES_OPEN.search(claim.text))
        if ruling in ("unsupported", "partial") or source_facts.lacks(
            ClaimFacts(speech, [], amounts)
        ):
            is_fact = True
        elif ruling == "no_fact" or leaves_open:
            is_fact = False
        else:
            restates = bool(amounts) and not _REASONING.match(claim.text)
            is_new = source_facts.lacks(found) or _tells_something_new(text, known)
            is_fact = restates or bool(is_new)
        if is_fact:
            claim.fail(NO_CITATION)


def _tells_something_new(text: str, known: set[str]) -> bool:
    if not known.issuperset(terms(" ".join(_NAME.findall(text)))):
        return True
    return not _REASONING.match(text) and len(set(terms(text)) - known) >= _NEW_TERMS_OF_A_FACT
