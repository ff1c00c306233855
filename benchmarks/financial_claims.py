"""How well `verify` tells true from false among experts' claims about company filings.

    python -m benchmarks.financial_claims PATH                       code alone, on one half
    python -m benchmarks.financial_claims PATH --model openai:NAME   with a judge, on 100 claims

PATH holds claims.jsonl, {file, claim, true, kind}, and the filings in sources/. The halves share no
filing. A judge is shown claims and passages in a shuffled order, and no label.
"""

import argparse
import asyncio
import hashlib
import random
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.labelled import HALVES, read_lines, share
from evidence.verify.run import verify_text
from models.settings import Settings


def half_of(row):
    return HALVES[hashlib.sha256(row["file"].encode()).digest()[0] % 2]


async def verified(rows, folder, model):
    """One report holds all the claims, a paragraph each, so that a judge gets few requests."""
    files = {name: n for n, name in enumerate(dict.fromkeys(row["file"] for row in rows), 1)}
    claims = "\n\n".join(f"{row['claim']} [{files[row['file']]}]" for row in rows)
    sources = "\n\n".join(
        f"[{n}] {(folder / Path(name).name).as_uri()}" for name, n in files.items()
    )
    text = f"# Claims\n\n{claims}\n\n## References\n\n{sources}"
    return await verify_text(text, settings=Settings(model=model, docs=[str(folder)]))


def report(rows, result, show):
    flagged = defaultdict(list)
    for row, block in zip(rows, result.document.blocks, strict=True):
        failed = [e for e in block.sentences if e.verdict in ("unsupported", "unverifiable")]
        for kind in ("all", row["kind"]):
            flagged[kind, row["true"]].append(bool(failed))
        if show and (failed or not row["true"]):
            why = failed[0].reason if failed else block.sentences[0].calculations
            print(row["true"], "flagged" if failed else "passed", row["file"], row["claim"], why)
    for kind in sorted({kind for kind, _ in flagged}):
        true, false = flagged[kind, True], flagged[kind, False]
        print(f"{kind}: true flagged {share(sum(true), len(true))}", end=", ")
        print(f"false caught {share(sum(false), len(false))}", end=", ")
        print(f"right {share(true.count(False) + sum(false), len(true + false))}")
    print("verdicts:", dict(Counter(claim.verdict for claim in result.claims)), *result.errors)
    usage = result.usage
    print(f"{usage.model_calls} calls, {usage.input_tokens} tokens in, {usage.output_tokens} out")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("path", type=Path)
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--model", default="none", help="judge a sample with this model")
    parser.add_argument("--sample", type=int, default=100, help="the half first, then the other")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print flagged and false claims")
    args = parser.parse_args()
    rows = read_lines(args.path / "claims.jsonl")
    rng = random.Random(args.seed)
    rng.shuffle(rows)
    own = [row for row in rows if half_of(row) == args.half]
    if args.model != "none":
        own = [*own, *(row for row in rows if row not in own)][: args.sample]
        rng.shuffle(own)
    result = asyncio.run(verified(own, (args.path / "sources").resolve(), args.model))
    report(own, result, args.show)


if __name__ == "__main__":
    main()
