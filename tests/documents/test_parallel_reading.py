import asyncio
import os
import subprocess
import sys
from pathlib import Path

import pytest

from retrieval import parallel_reading
from tests.documents import worker_calls
from tests.documents.indexes import found, opened, write
from tests.documents.samples import pdf
from tests.documents.test_workers import busy_worker, is_running


@pytest.fixture
def started(monkeypatch):
    """The command lines of the workers."""
    commands, start = [], subprocess.Popen

    def record(command, **options):
        commands.append(command)
        return start(command, **options)

    monkeypatch.setattr(subprocess, "Popen", record)
    return commands


@pytest.fixture
def two_workers(monkeypatch):
    monkeypatch.setattr(parallel_reading, "_BYTES_PER_WORKER", 1)
    monkeypatch.setattr(parallel_reading, "usable_cores", lambda: 2)


class Stamper:
    extensions = ("pdf", ".log")

    def __init__(self, word):
        self.word = word

    def read(self, data, name):
        return f"Otters {self.word} in process {os.getpid()}."


async def contents(docs, **options):
    async with opened(docs, folder=None, **options) as index:
        return [await index.document(each.id) for each in index.sources.values()], index.problems


async def test_workers_give_what_this_process_gives_in_the_same_order(request, started):
    files = {f"{n}.md": f"Otter {n} has key-{'7' * 9}. " * (n % 7 * 40 + 1) for n in range(20)}
    docs = write(files | {"bad.pdf": "?", "deep/good.pdf": pdf(["Herons wade."])})
    secrets = {"SHOP_KEY": f"key-{'7' * 9}"}
    alone = await contents(docs, secrets=secrets)
    assert started == []
    request.getfixturevalue("two_workers")
    assert await contents(docs, secrets=secrets) == alone
    assert len(started) == 2
    assert secrets["SHOP_KEY"] not in repr([started, alone])


@pytest.mark.usefixtures("two_workers")
async def test_an_unchanged_folder_starts_no_worker(started):
    docs = write({"a.txt": "Otters swim."})
    for _ in range(2):
        assert await found(docs, "otters") == ["Otters swim."]
    assert len(started) == 1


@pytest.mark.usefixtures("two_workers")
async def test_a_killed_worker_costs_one_file_and_only_this_time(monkeypatch):
    docs = write({f"{name}.txt": "Otters swim." for name in ["fatal", *"abcdefghij"]})
    with monkeypatch.context() as patch:
        patch.setattr(parallel_reading, "read_rows_in_worker", worker_calls.read_or_fail)
        async with opened(docs) as index:
            (problem,) = index.problems
            assert Path(problem.subject).name == "fatal.txt"
            assert "lack of memory" in problem.reason
            assert len(index.sources) == 10
    async with opened(docs) as index:
        assert len(index.sources) == 11


@pytest.mark.usefixtures("two_workers")
async def test_cancelling_ends_a_worker_that_is_stuck(monkeypatch):
    monkeypatch.setattr(parallel_reading, "read_rows_in_worker", worker_calls.read_or_fail)
    task = asyncio.create_task(found(write({"endless.txt": "Otters swim."}), "otters"))
    pid = await asyncio.to_thread(busy_worker)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert not is_running(pid)


@pytest.mark.usefixtures("two_workers")
async def test_a_frozen_program_reads_its_files_itself(monkeypatch, started):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert await found(write({"a.txt": "Otters swim."}), "otters") == ["Otters swim."]
    assert started == []


@pytest.mark.usefixtures("two_workers")
async def test_the_users_reader_runs_here_also_for_a_file_known_only_by_its_signature():
    docs = write({"2401.0123v2": pdf(["Herons wade."]), "a.log": "?", "b.txt": "Terns dive."})
    documents, problems = await contents(docs, readers=[Stamper("swim")])
    here = f"Otters swim in process {os.getpid()}."
    assert ([each.text for each in documents], problems) == ([here, here, "Terns dive."], [])


async def test_a_reader_is_told_from_one_with_other_settings_but_not_from_its_equal(monkeypatch):
    docs = write({"a.log": "?"})
    await found(docs, "otters", readers=[Stamper("swim")])
    diving = await found(docs, "otters", readers=[Stamper("dive")])
    assert "dive" in diving[0]
    monkeypatch.setattr(parallel_reading, "read_rows", None)
    assert await found(docs, "otters", readers=[Stamper("dive")]) == diving
