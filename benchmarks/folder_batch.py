"""What `research batch FOLDER` costs for each file as the folder grows, and what kills lose.

    python -m benchmarks.folder_batch [--files 200 2000] [--kills 5]

The model is simulated and answers at once. One file in ten is long enough to be searched, and the
others are read whole. The kills fall evenly through a batch of the first size.
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.simulation.process import OUR_COMMAND, measure, print_table
from tests.batch.companies import name, read_rows
from tests.batch.contracts import CLERK, COLUMNS, terms
from tests.servers.model import ModelServer
from tests.servers.variables import without_services

_WORDS = "the supplier shall give notice of any change to its contract and keep records"
_CALLS_PER_ROW = 3
_PATIENCE = 7200


def write_folder(folder: Path, files: int) -> None:
    folder.mkdir()
    words = _WORDS.split()
    for number in range(files):
        chance = random.Random(number)
        clauses = [" ".join(chance.choices(words, k=80)) for _ in range(4 if number % 10 else 60)]
        sections = [f"## Clause {n}\n\n{text}." for n, text in enumerate(clauses, 1)]
        sections.insert(2, f"## Fee\n\n{terms(name(number), 5000 + number)}")
        (folder / f"{number:05}.md").write_text("\n\n".join(sections), encoding="utf-8")


def command_for(place: Path) -> list[str]:
    folder, table = str(place / "contracts"), str(place / "table.csv")
    return [*OUR_COMMAND, "batch", folder, "--columns", COLUMNS, "-o", table]


def rows_right(place: Path) -> int:
    rows = read_rows(place / "table.csv")
    return sum(
        (row["party"], row["fee"], row["fee_source"][-8:]) == (name(n), str(5000 + n), f"{n:05}.md")
        for n, row in enumerate(rows)
    )


def cost(files: int) -> list[object]:
    with tempfile.TemporaryDirectory() as folder, ModelServer(CLERK) as model:
        place = Path(folder)
        write_folder(place / "contracts", files)
        variables = model.variables | {"RESEARCH_HOME": str(place / "home")}
        first = measure(command_for(place), variables, patience=_PATIENCE).checked()
        stored = sum(each.stat().st_size for each in place.glob("home/**/*") if each.is_file())
        again = measure(command_for(place), variables, patience=_PATIENCE).checked()
        return [
            *(files, rows_right(place), len(model.calls), f"{first.cpu_seconds:.0f} s"),
            *(f"{1000 * first.cpu_seconds / files:.0f} ms", f"{stored / files / 1000:.1f} kB"),
            *(f"{first.peak_mib:.0f} MiB", f"{again.cpu_seconds:.1f} s"),
        ]


def kill_and_finish(files: int, kills: int) -> str:
    with tempfile.TemporaryDirectory() as folder, ModelServer(CLERK) as model:
        place = Path(folder)
        write_folder(place / "contracts", files)
        variables = model.variables | {"RESEARCH_HOME": str(place / "home")}
        environment = without_services(os.environ) | variables
        for kill in range(1, kills + 1):
            calls = _CALLS_PER_ROW * files * kill // (kills + 1)
            with subprocess.Popen(
                command_for(place), env=environment, cwd=place, stderr=subprocess.DEVNULL
            ) as batch:
                while len(model.calls) < calls:
                    if batch.poll() is not None:
                        raise SystemExit("The batch ended before it could be killed.")
                    time.sleep(0.02)
                batch.kill()
        measure(command_for(place), variables, patience=_PATIENCE).checked()
        repeated = len(model.calls) - len({call.user for call in model.calls})
        return (
            f"After {kills} kills: {rows_right(place)} of {files} rows right, "
            f"{repeated} of {len(model.calls)} model calls made twice"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--kills", type=int, default=5)
    args = parser.parse_args()
    header = ["Files", "Rows right", "Model calls", "CPU", "CPU a file", "Stored a file"]
    print_table([*header, "Peak memory", "CPU to run it again"], map(cost, args.files))
    if args.kills:
        print(kill_and_finish(args.files[0], args.kills))


if __name__ == "__main__":
    main()
