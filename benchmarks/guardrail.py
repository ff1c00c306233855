"""How well and how fast `verify_text(answer, sources=chunks)` checks uncited text, with no model.

    python -m benchmarks.guardrail PATH

PATH holds pairs.jsonl, as for benchmarks.attribution. Each supported claim is checked against ten
chunks: its own evidence, and that of nine other pairs. With --cut, the chunks are instead pieces of
1,000 characters, and all those of its own evidence are among them.
"""

import argparse
import asyncio
import random
import statistics
import textwrap
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.attribution import WORD, Pair, edits, group_of, replaced
from benchmarks.labelled import read_lines, share
from research_graph import Settings, verify_text

CHUNKS = SENTENCES = 10
CHUNK_CHARACTERS = 1000
NO_MODEL = Settings(model="none")


def pieces(text, size=CHUNK_CHARACTERS):
    return textwrap.wrap(text, size, replace_whitespace=False, break_on_hyphens=False)


async def failure(text, chunks):
    claims = (await verify_text(text, sources=chunks, settings=NO_MODEL)).claims
    return next((each.reason for each in claims if each.verdict == "unsupported"), "")


async def accuracy(pairs, args):
    rng, tally = random.Random(args.seed), defaultdict(list)
    vocabulary = sorted({word.lower() for pair in pairs for word in WORD.findall(pair.claim)})
    supported = [pair for pair in pairs if pair.supported]
    for pair in rng.sample(supported, min(args.sample, len(supported))):
        strangers = [each.evidence for each in pairs if each.evidence != pair.evidence]
        own, others = [pair.evidence], rng.sample(strangers, CHUNKS - 1)
        if args.cut:
            own, others = pieces(pair.evidence), [rng.choice(pieces(each)) for each in others]
        chunks = rng.sample([*own, *others], len(own) + len(others))
        reason, cited = await failure(pair.claim, chunks), f"{pair.claim} [1]"
        fails_cited = await failure(cited, [pair.evidence])
        tally["supported claims flagged"].append(bool(reason))
        tally["  the same, citing their evidence"].append(bool(fails_cited))
        tally["flagged without their evidence"].append(bool(await failure(pair.claim, others)))
        if reason and args.show and not fails_cited:
            print(f"flagged: {reason}: {pair.claim}")
        for kind, span, new in [] if reason else edits(pair, vocabulary, rng):
            if group_of(pair, kind, span, new).endswith("to one that is not"):
                edited = replaced(pair.claim, span, new)
                is_caught = bool(await failure(edited, chunks))
                tally[f"caught, {kind}"].append(is_caught)
                if args.show and not is_caught:
                    print(f"missed {new}: {edited}")
    for name, results in tally.items():
        print(f"{name}: {share(sum(results), len(results))}")


async def speed(pairs, size):
    """Each answer is checked twice. The first time, no cache holds any of its texts."""
    distinct = list({pair.evidence: pair for pair in pairs}.values())
    random.Random(1).shuffle(distinct)
    times = []
    for start in range(0, len(distinct) - SENTENCES + 1, SENTENCES):
        own = distinct[start : start + SENTENCES]
        answer, chunks = " ".join(e.claim for e in own), [best_piece(each, size) for each in own]
        before = time.process_time()
        await verify_text(answer, sources=chunks, settings=NO_MODEL)
        between = time.process_time()
        await verify_text(answer, sources=chunks, settings=NO_MODEL)
        times.append((1000 * (between - before), 1000 * (time.process_time() - between)))
    for name, each in zip(("new texts", "repeated"), zip(*times[1:], strict=True), strict=True):
        median = statistics.median(each)
        print(f"CPU ms, {name}: median {median:.0f}, most {max(each):.0f}, of {len(each)} calls")


def best_piece(pair, size):
    words = set(WORD.findall(pair.claim))
    return max(pieces(pair.evidence, size), key=lambda each: len(words & set(WORD.findall(each))))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("path", type=Path)
    parser.add_argument("--cut", action="store_true", help="cut the evidence into chunks")
    parser.add_argument("--sample", type=int, default=200, help="claims; 0 measures only speed")
    parser.add_argument("--characters", type=int, default=CHUNK_CHARACTERS, help="of a timed chunk")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print what it gets wrong")
    args = parser.parse_args()
    pairs = [*map(Pair, read_lines(args.path / "pairs.jsonl"))]
    asyncio.run(speed(pairs, args.characters))
    asyncio.run(accuracy(pairs, args))


if __name__ == "__main__":
    main()
