"""Rows per minute of `research batch` on 1, 2 and 4 workers, and what a row costs the machines.

python -m benchmarks.workers [--rows 500] [--workers 1 2 4] [--concurrency 9] [--latency 1.3]

The database, the command and the workers are real. The model and the search are simulated, and
take `latency` seconds to answer. Linux only: CPU time is read from /proc.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.simulation.process import OUR_COMMAND, measure, print_table
from tests.batch.companies import ANALYST, TEMPLATE, fact, pages, read_rows, write_companies
from tests.servers.islands import services
from tests.servers.postgres import PostgresServer, why_no_postgres
from tests.servers.variables import without_services

CPU_USERS = ("workers", "database", "command", "simulation")
_WRITES = """
    SELECT pg_current_xact_id()::text::bigint, (pg_current_wal_lsn() - '0/0')::bigint
"""
_CONNECTIONS = "SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database()"


@contextmanager
def worker_process(log, concurrency, variables):
    """It has a home of its own beside its log, as if on another machine."""
    command = [*OUR_COMMAND, "worker", "--concurrency", str(concurrency)]
    environment = without_services(os.environ) | variables | {"RESEARCH_HOME": log.stem}
    with (
        log.open("wb") as file,
        subprocess.Popen(command, stderr=file, env=environment, cwd=log.parent) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


def stat_of(pid):
    """The fields of /proc/PID/stat from the third on, or zeros for a process that has gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text("utf-8").rpartition(")")[2].split()
    except OSError:
        return ["0"] * 15


def cpu_seconds(pids):
    """With that of their children which have ended."""
    return sum(int(n) for pid in pids for n in stat_of(pid)[11:15]) / os.sysconf("SC_CLK_TCK")


def counters(database, workers):
    backends = [pid for (pid,) in database.execute("SELECT pid FROM pg_stat_activity")]
    postmaster = stat_of(database.info.backend_pid)[1]
    commits, log_bytes = database.execute(_WRITES).fetchone()
    return Counter(
        workers=cpu_seconds(each.pid for each in workers),
        database=cpu_seconds([postmaster, *backends]),
        simulation=time.process_time(),
        commits=commits,
        log_bytes=log_bytes,
    )


def run_batch(file, rows, url):
    write_companies(range(rows), file)
    output = file.with_suffix(".out.csv")
    command = [*OUR_COMMAND, "batch", file, "--question", TEMPLATE, "--depth", "quick"]
    done = measure([*command, "-o", output], {"RESEARCH_DATABASE_URL": url}, patience=3600)
    done.checked()
    if [row["answer"] for row in read_rows(output)] != [f"{fact(n)} [1]" for n in range(rows)]:
        raise SystemExit("Some rows came back wrong.")
    return done


def trial(postgres, worker_count, options):
    """The figures of one batch, on workers that an earlier one has warmed up."""
    import psycopg

    url, warm_up = postgres.new_database(), worker_count * options.concurrency
    delays = {"model_delay": options.latency, "search_delay": options.latency}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        world = stack.enter_context(services(ANALYST, pages(max(options.rows, warm_up)), **delays))
        database = stack.enter_context(psycopg.connect(url, autocommit=True))
        variables = world.variables | {"RESEARCH_DATABASE_URL": url}
        logs = [folder / f"worker-{n}.log" for n in range(worker_count)]
        workers = [
            stack.enter_context(worker_process(log, options.concurrency, variables)) for log in logs
        ]
        while not all(log.stat().st_size for log in logs):
            time.sleep(0.1)
        run_batch(folder / "warm-up.csv", warm_up, url)

        before, connections = counters(database, workers), 0
        world.model.requests.clear()
        world.web.requests.clear()
        with ThreadPoolExecutor(1) as thread:
            batch = thread.submit(run_batch, folder / "companies.csv", options.rows, url)
            while wait([batch], timeout=1).not_done:
                connections = max(connections, database.execute(_CONNECTIONS).fetchone()[0])
        return (
            counters(database, workers)
            - before
            + Counter(
                seconds=batch.result().seconds,
                command=batch.result().cpu_seconds,
                connections=connections,
                requests=len(world.model.requests) + len(world.web.requests),
            )
        )


def speed(workers, figures, first, options):
    seconds_waited = figures["requests"] * options.latency / (workers * options.concurrency)
    return {
        "workers": workers,
        "rows per minute": f"{options.rows * 60 / figures['seconds']:.0f}",
        "speed-up": f"{first['seconds'] / figures['seconds']:.2f}",
        "share of time waiting on services": f"{seconds_waited / figures['seconds']:.0%}",
        "cores busy": f"{sum(figures[user] for user in CPU_USERS) / figures['seconds']:.2f}",
        "most connections": figures["connections"],
    }


def costs(workers, figures, rows):
    return {
        "for each row, on workers": workers,
        "requests": f"{figures['requests'] / rows:.1f}",
        **{f"CPU s, {user}": f"{figures[user] / rows:.3f}" for user in CPU_USERS},
        "write transactions": f"{figures['commits'] / rows:.0f}",
        "KiB of WAL": f"{figures['log_bytes'] / rows / 1024:.0f}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500)
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2, 4])
    parser.add_argument("--concurrency", type=int, default=9, help="rows at once on each worker")
    parser.add_argument("--latency", type=float, default=1.3, help="seconds for each request")
    options = parser.parse_args()
    if reason := why_no_postgres():
        raise SystemExit(f"This benchmark {reason}")
    with PostgresServer() as postgres:
        trials = {workers: trial(postgres, workers, options) for workers in options.workers}
    first = trials[options.workers[0]]
    for table in (
        [speed(workers, each, first, options) for workers, each in trials.items()],
        [costs(workers, each, options.rows) for workers, each in trials.items()],
    ):
        print_table([*table[0]], [row.values() for row in table])


if __name__ == "__main__":
    main()
