"""What the store grows by with each run that cites one large CSV, and what such a run costs.

    python -m benchmarks.storage [--megabytes 10] [--runs 20] [--project CHECKOUT]

Each run is a process of its own, with no model. `--project` measures another checkout.
"""

import argparse
import random
import statistics
import tempfile
from pathlib import Path

from benchmarks.indexing import PROJECT, cost_of

QUESTION = "What did Quenby Optics order, and for how much?"
_SYLLABLES = ["bar", "den", "fol", "gri", "hem", "kal", "lor", "mus", "nor", "pel", "ras", "tin"]
_GOODS = ["bolts", "cable", "filters", "gaskets", "lamps", "paint", "pumps", "valves"]


def write_orders(path: Path, size: int) -> None:
    """Random names and amounts, so that it compresses no better than real rows."""
    chance = random.Random(1)
    with path.open("w", encoding="utf-8") as file:
        written = file.write(
            "order,customer,goods,date,amount\n0,Quenby Optics,lenses,2024-03-01,812\n"
        )
        while written < size:
            name = "".join(chance.choices(_SYLLABLES, k=4)).title()
            day = f"2024-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
            cells = chance.randrange(10**8), name, chance.choice(_GOODS), day
            written += file.write(f"{','.join(map(str, cells))},{chance.uniform(1, 9999):.2f}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=10)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--project", type=Path, default=PROJECT)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        home, orders = Path(name, "home"), Path(name, "orders.csv")
        write_orders(orders, int(args.megabytes * 1e6))
        command = [args.project / "main.py", QUESTION, "--docs", orders, "--model", "none"]
        sizes, seconds = [], []
        for _ in range(args.runs):
            seconds.append(cost_of([*command, "-o", "report.md"], home).cpu_seconds)
            sizes.append(sum(file.stat().st_size for file in (home / "runs").iterdir()) / 1e6)
    print(f"After 1 run: {sizes[0]:.2f} MB, {seconds[0]:.1f} s of CPU with indexing")
    if args.runs > 1:
        growth, usual = (sizes[-1] - sizes[0]) / (args.runs - 1), statistics.median(seconds[1:])
        print(f"After {args.runs} runs: {sizes[-1]:.2f} MB")
        print(f"Each later run: {growth:.3f} MB, {usual:.1f} s of CPU (median)")


if __name__ == "__main__":
    main()
