"""Headings and sentences that cite nothing. Each adds no fact, or follows from claims that do."""

import re
from collections.abc import Mapping, Sequence

from evidence.claims import Claim
from evidence.conversation import addresses_the_reader, gives_no_answer, is_advice
from evidence.facts import ClaimFacts, SourceFacts
from evidence.judge_replies import Judgement
from text.terms import terms

NO_CITATION = "it states a fact with no citation"
DOES_NOT_FOLLOW = "it cites nothing, and does not follow from the claims around it"
UNFOUNDED_HEADING = "it does not follow from the claims under it"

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


def settle_uncited(
    claims: Sequence[Claim], judgements: Mapping[Claim, Judgement], known_texts: Sequence[str]
) -> None:
    """Whatever a judge says, a new amount or quotation is a fact. With no judge, rules decide."""
    source_facts, known = (
        SourceFacts.joined(map(SourceFacts.of, known_texts)),
        set(terms(" ".join(known_texts))),
    )
    for claim in claims:
        judgement = judgements.get(claim)
        claim.unjudged = judgement is None
        if claim.heading_level:
            if judgement and judgement.fails:
                claim.fail(_why(judgement, UNFOUNDED_HEADING))
                claim.neutral_heading = judgement.neutral_heading
        elif _adds_a_fact(claim.text, judgement, source_facts, known):
            claim.fail(NO_CITATION)
        elif judgement and judgement.fails:
            claim.fail(_why(judgement, DOES_NOT_FOLLOW))


def replace_failed_headings(claims: Sequence[Claim]) -> None:
    """In a report of ours, by the judge's neutral wording. With none, the text is left empty."""
    for claim in claims:
        if claim.heading_level and claim.verdict:
            is_reworded = terms(claim.neutral_heading) != terms(claim.text)
            claim.text = claim.neutral_heading if is_reworded else ""
            claim.verdict, claim.reason = None, ""


def _why(judgement: Judgement, failure: str) -> str:
    return ": ".join(filter(None, [failure, judgement.reason]))


def _adds_a_fact(
    sentence: str, judgement: Judgement | None, source_facts: SourceFacts, known: set[str]
) -> bool:
    if addresses_the_reader(sentence):
        return False
    text = _CROSS_REFERENCE.sub("it", sentence)
    found = ClaimFacts.of(text)
    amounts = [each for each in found.figures if each.kind == "number" and not each.is_year]
    speech = [each for each in found.quotations if len(each.split()) > 3]
    if source_facts.lacks(ClaimFacts(speech, [], amounts)):
        return True
    if judgement or _LEAVES_OPEN.search(sentence) or gives_no_answer(sentence):
        return False
    restates = bool(amounts) and not (_REASONING.match(sentence) or is_advice(sentence))
    return restates or bool(source_facts.lacks(found)) or _tells_something_new(text, known)


def _tells_something_new(text: str, known: set[str]) -> bool:
    if not known.issuperset(terms(" ".join(_NAME.findall(text)))):
        return True
    if _REASONING.match(text) or is_advice(text):
        return False
    return len(set(terms(text)) - known) >= _NEW_TERMS_OF_A_FACT
