"""How well claims are checked, on claim and source pairs that people labelled.

    python -m benchmarks.attribution PATH                      the checks in code, on seeded edits
    python -m benchmarks.attribution PATH --model openai:NAME  a judge's balanced accuracy

PATH holds pairs.jsonl: {id, claim, evidence, label, source}. Each pair goes the way of
`research verify`: the evidence is split into passages, and those bearing on the claim are chosen.
"""

import argparse
import asyncio
import calendar
import random
import re
from collections import Counter, defaultdict
from datetime import date
from pathlib import Path

from benchmarks.labelled import read_lines, share
from documents.reading import document_from_text
from environment.variables import read_variables, resolve_settings
from evidence.judging import ClaimJudge
from evidence.verdicts import give_verdicts
from evidence.verify.relevant_passages import SourceIndex, claim_with_passages
from llm.call_context import CallContext
from llm.opening import open_models
from models.settings import Settings

# The edits use none of the product's parsers, so what those overlook is still edited.
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
MONTHS = list(calendar.month_name)[1:]
MONTH = re.compile(rf"\b(?:{'|'.join(MONTHS)})\b")
QUOTATION = re.compile(r'["“]([^"“”]+)["”]')
WORD = re.compile(r"[A-Za-z]+")
SMALL = (
    "one|first two|second three|third four|fourth five|fifth six|sixth seven|seventh eight|eighth"
)
SPELLED = {str(n): words for n, words in enumerate(f"{SMALL} nine|ninth ten|tenth".split(), 1)}
PASSING = ("quoted", "supported", "unchecked")


class Pair:
    def __init__(self, row):
        self.claim, self.evidence, self.origin = row["claim"], row["evidence"], row["source"]
        self.supported = row["label"] == "supported"
        # Neither the row's id nor its label goes into anything that a model is shown.
        self.index = SourceIndex(
            document_from_text(self.evidence, "pair:" + self.evidence, "Source")
        )

    def gives(self, value):
        """Whether a number, month or quotation is anywhere in the evidence, by plain search."""
        digits = value.replace(",", "")
        if digits in (each.replace(",", "") for each in NUMBER.findall(self.evidence)):
            return True
        if value in MONTHS:
            return bool(re.search(rf"\b{value[:3]}(?:{value[3:]})?\b", self.evidence))
        words = SPELLED.get(value) or r"\W+".join(WORD.findall(value))
        return bool(words and re.search(rf"\b(?:{words})\b", self.evidence, re.IGNORECASE))


async def check(pairs, texts, models=None):
    claims = [
        claim_with_passages(text, [pair.index]) for pair, text in zip(pairs, texts, strict=True)
    ]
    sources = {pair.index.document.source.id: pair.index.document.source for pair in pairs}
    judge = ClaimJudge(models, sources, date.today()) if models else None
    await give_verdicts(claims, sources, judge, unrelated=True)
    return claims


def replaced(text, span, new):
    return text[: span[0]] + new + text[span[1] :]


def edits(pair, vocabulary, rng):
    """At most one edit of each kind, as (kind, the old value's span, the new value)."""
    claim = pair.claim
    if numbers := list(NUMBER.finditer(claim)):
        number = rng.choice(numbers)
        place = rng.choice([at for at, char in enumerate(number[0]) if char.isdigit()])
        barred = number[0][place] + "0" * (place == 0)
        digit = rng.choice([each for each in "0123456789" if each not in barred])
        yield "one digit", number.span(), replaced(number[0], (place, place + 1), digit)
        others = set(NUMBER.findall(pair.evidence)) - {number[0]}
        if alike := sorted(each for each in others if len(each) == len(number[0])):
            yield "swap", number.span(), rng.choice(alike)
    if months := list(MONTH.finditer(claim)):
        month = rng.choice(months)
        yield "month", month.span(), rng.choice([each for each in MONTHS if each != month[0]])
    if quotations := [each for each in QUOTATION.finditer(claim) if WORD.search(each[1])]:
        quotation = rng.choice(quotations)
        word = rng.choice(list(WORD.finditer(quotation[1])))
        new = rng.choice([each for each in vocabulary if each != word[0].lower()])
        new = new.title() if word[0].istitle() else new
        yield "quoted word", quotation.span(1), replaced(quotation[1], word.span(), new)


def group_of(pair, kind, span, new):
    if kind == "swap":
        return "figure swapped for another of its length from the same source"
    if pair.gives(new):
        return "edit that happens to give a value found elsewhere in the source"
    if not pair.gives(pair.claim[slice(*span)]):
        return "edit of a value that the source does not give in so many words"
    return "edit of a value in the source to one that is not"


async def without_a_model(pairs, seeds, show):
    pairs = [pair for pair in pairs if pair.supported]
    claims = await check(pairs, [pair.claim for pair in pairs])
    flagged = [claim.verdict not in PASSING for claim in claims]
    print(f"untouched supported claims flagged: {share(sum(flagged), len(pairs))}")
    for origin in sorted({pair.origin for pair in pairs}):
        own = [flag for pair, flag in zip(pairs, flagged, strict=True) if pair.origin == origin]
        print(f"  {origin}: {share(sum(own), len(own))}")
    for claim in claims if show else []:
        if claim.verdict not in PASSING:
            print(f"  flagged: {claim.reason}: {claim.text}")
    # Editing a claim that is flagged anyway would count as a catch, so those are left out.
    clean = [pair for pair, flag in zip(pairs, flagged, strict=True) if not flag]
    vocabulary = sorted({word.lower() for pair in pairs for word in WORD.findall(pair.claim)})
    caught = defaultdict(lambda: defaultdict(list))
    for seed in seeds:
        rng = random.Random(seed)
        made = [(pair, *edit) for pair in clean for edit in edits(pair, vocabulary, rng)]
        texts = [replaced(pair.claim, span, new) for pair, _, span, new in made]
        for edit, claim in zip(made, await check([each[0] for each in made], texts), strict=True):
            kind, group, is_caught = edit[1], group_of(*edit), claim.verdict not in PASSING
            caught[group][kind].append(is_caught)
            if kind != "swap":
                caught["any edit"][kind].append(is_caught)
            if show and not is_caught and group.endswith("is not"):
                print(f"  missed {edit[3]}: {claim.text}")
    for group, kinds in sorted(caught.items()):
        results = [result for each in kinds.values() for result in each]
        print(f"caught, {group}: {share(sum(results), len(results))}")
        for kind, each in sorted(kinds.items()):
            print(f"  {kind}: {share(sum(each), len(each))}")


async def with_a_judge(pairs, model, size, seed, rest=False):
    sample = random.Random(seed).sample(pairs, min(size, len(pairs)))
    if rest:
        sample = [pair for pair in pairs if pair not in sample]
        random.Random(seed).shuffle(sample)  # so that no order hints at a label
    variables = read_variables()
    settings = resolve_settings(Settings(model=model), variables)
    context = await CallContext.open(settings, variables)
    async with open_models(context) as models:
        claims = await check(sample, [pair.claim for pair in sample], models)
    print(f"{model}, {len(sample)} pairs, seed {seed}; partial counts as not supported")
    print("verdicts:", dict(Counter(claim.verdict for claim in claims)))
    for origin in [None, *sorted({pair.origin for pair in sample})]:
        right = defaultdict(list)
        for pair, claim in zip(sample, claims, strict=True):
            if origin in (None, pair.origin):
                right[pair.supported].append((claim.verdict in PASSING) == pair.supported)
        accuracy = sum(sum(each) / len(each) for each in right.values()) / len(right)
        passed, flagged = (share(sum(right[side]), len(right[side])) for side in (True, False))
        print(f"{origin or 'all'}: balanced accuracy {accuracy:.1%}", end=" ")
        print(f"(supported passed {passed}, others flagged {flagged})")
    usage = context.budget.usage
    print(f"{usage.model_calls} calls, {usage.input_tokens} tokens in, {usage.output_tokens} out")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("path", type=Path)
    parser.add_argument("--model", help="judge with this model")
    parser.add_argument("--sample", type=int, default=120, help="pairs to judge (default: 120)")
    parser.add_argument("--rest", action="store_true", help="judge the pairs outside the sample")
    parser.add_argument("--seed", type=int, default=1, help="of the sample, or the first of edits")
    parser.add_argument("--seeds", type=int, default=10, help="rounds of edits (default: 10)")
    parser.add_argument("--show", action="store_true", help="print what the code checks get wrong")
    args = parser.parse_args()
    pairs = [*map(Pair, read_lines(args.path / "pairs.jsonl"))]
    if args.model:
        asyncio.run(with_a_judge(pairs, args.model, args.sample, args.seed, args.rest))
    else:
        asyncio.run(without_a_model(pairs, range(args.seed, args.seed + args.seeds), args.show))


if __name__ == "__main__":
    main()
