"""From claims to verdicts: first the checks in code, then the judge."""

import asyncio
from collections.abc import Collection, Mapping, Sequence

from evidence.claims import Claim
from evidence.figure_checks import check_figures, check_proposed
from evidence.figures.results import ReportResults
from evidence.judge_batches import JudgeInput
from evidence.judge_replies import Judgement
from evidence.judging import ClaimJudge
from evidence.premises import Premises
from evidence.uncited import settle_uncited
from evidence.verbatim import is_quoted, stands_whole
from models.evidence import Source
from text.terms import terms


async def give_verdicts(
    claims: Sequence[Claim],
    sources: Mapping[str, Source],
    judge: ClaimJudge | None,
    *,
    question: str = "",
    only: Collection[Claim] | None = None,
    maybe_no_fact: Collection[Claim] = (),
    unrelated: bool = False,
    results: ReportResults | None = None,
) -> None:
    """Give a verdict to the claims that have none, or `only` to some. The rest are their context.

    A cited claim always gets one, unless it is `maybe_no_fact` and the judge finds no fact in it.
    Claims that are `unrelated` are no context for each other. `results` are those that other
    parts of the report have computed.
    """
    pending = [each for each in (claims if only is None else only) if each.verdict is None]
    waiting = await _left_for_the_judge(pending, sources, results or ReportResults())
    places = {claim: place for place, claim in enumerate(claims) if claim in waiting}

    uncited = [claim for claim in waiting if not claim.is_grounded]
    premises_shown: dict[Claim, list[Claim]] = {}

    async def judged(chosen: Collection[Claim], *, in_full: bool) -> dict[Claim, Judgement]:
        if not judge:
            return {}
        premises = Premises(claims)
        inputs = []
        for claim in chosen:
            if claim.passages:
                before = [] if unrelated else claims[max(places[claim] - 1, 0) : places[claim]]
                inputs.append(_with_passages(claim, before, waiting))
            else:
                premises_shown[claim] = (
                    [] if unrelated else premises.of(places[claim], in_full=in_full)
                )
                inputs.append(_with_premises(claim, premises_shown[claim]))
        return await judge.judge(inputs)

    if judge:
        await asyncio.to_thread(judge.add_further_passages, waiting)
    judgements = await judged(waiting, in_full=False)
    for claim in waiting:
        if claim.underived:
            _settle_underived(claim, judgements.get(claim), sources)
        elif claim.is_grounded:
            _settle_cited(claim, judgements.get(claim), may_be_no_fact=claim in maybe_no_fact)
    # A conclusion was judged beside its premises, so one that lost any has to be judged again.
    undermined = [
        claim
        for claim in uncited
        if claim in judgements and judgements[claim].verdict == "supported"
        if any(each.verdict == "unsupported" for each in premises_shown[claim])
    ]
    for claim in undermined:
        del judgements[claim]
    # A heading that failed beside a few of its claims may follow from the rest.
    premises = Premises(claims)
    abridged = [
        claim
        for claim in uncited
        if claim.heading_level and claim in judgements and judgements[claim].fails
        if len(premises.of(places[claim], in_full=True)) > len(premises_shown[claim])
    ]
    judgements |= await judged([*undermined, *abridged], in_full=True)
    if uncited:
        known_texts = [
            question,
            *(claim.text for claim in claims if claim.passages or claim.verdict),
        ]
        await asyncio.to_thread(settle_uncited, uncited, judgements, known_texts)


async def judge_early(
    claims: Sequence[Claim],
    sources: Mapping[str, Source],
    judge: ClaimJudge,
    results: ReportResults,
) -> None:
    """Makes the first calls that `give_verdicts` will make for any claims that begin with these."""
    pending = [each for each in claims if each.verdict is None]
    waiting = await _left_for_the_judge(pending, sources, results)
    await judge.judge_early(
        [
            _with_passages(claim, claims[max(place - 1, 0) : place], waiting)
            for place, claim in enumerate(claims)
            if claim in waiting
        ]
    )


async def _left_for_the_judge(
    claims: Sequence[Claim], sources: Mapping[str, Source], results: ReportResults
) -> dict[Claim, None]:
    await asyncio.to_thread(_check_in_code, claims, sources, results)
    return dict.fromkeys(
        each
        for each in claims
        if each.verdict in (None, "unchecked") or each.underived
        if terms(each.text)
    )


def _check_in_code(
    claims: Sequence[Claim], sources: Mapping[str, Source], results: ReportResults
) -> None:
    for claim in claims:
        if whole := [each for each in claim.passages if stands_whole(claim.text, each)]:
            quoted = claim.is_excerpt or any(is_quoted(claim.text, each) for each in whole)
            claim.verdict, claim.calculations = "quoted" if quoted else "unchecked", []
            claim.assumptions = []
    check_figures([each for each in claims if not each.verdict], sources, results)


def _with_passages(claim: Claim, before: Sequence[Claim], waiting: Collection[Claim]) -> JudgeInput:
    context = "".join(each.text for each in before if each not in waiting)
    return JudgeInput(claim, claim.passages, claim.context or context)


def _with_premises(claim: Claim, premises: Sequence[Claim]) -> JudgeInput:
    context = " ".join([*(each.text for each in premises), claim.context]).strip()
    return JudgeInput(claim, [], context, {"kind": "heading"} if claim.heading_level else {})


def _settle_cited(claim: Claim, judgement: Judgement | None, *, may_be_no_fact: bool) -> None:
    match judgement and judgement.verdict:
        case "supported":
            claim.verdict = "supported"
        case "partial" | "unsupported" if judgement:
            claim.fail(judgement.reason or "the cited passages do not establish it")
        case "no_fact" if may_be_no_fact:
            claim.verdict, claim.passages = None, []


def _settle_underived(
    claim: Claim, judgement: Judgement | None, sources: Mapping[str, Source]
) -> None:
    """It has failed, and stays so unless the judge supports it with arithmetic that holds."""
    if judgement and judgement.verdict == "supported":
        if check_proposed(claim, judgement.calculations, sources):
            claim.verdict, claim.reason = "supported", ""
    elif judgement and judgement.fails and judgement.reason:
        claim.fail(f"{claim.reason}: {judgement.reason}")
