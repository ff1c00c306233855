"""Texts, uploads and PDFs are stored once, hold no key, and go with the last run that has them."""

import asyncio
import threading
from contextlib import AsyncExitStack
from pathlib import Path

import docx
import pytest
from sqlalchemy import event, select, text

from models.settings import Settings
from runs.cancelling import cancel_and_wait
from runs.dispatch import InProcess
from runs.dispatcher_choice import open_dispatcher
from runs.stored import Runs, store_of
from store import schema
from store.blobs import uncompressed
from store.documents import RunDocuments
from store.lease import RunLease, delete_run
from store.new_run import RunToStore
from store.packing import pack, unpack
from store.stored_journal import StoredJournal
from tests.documents.samples import pdf, read, saved
from tests.runs.fixtures import FILES
from tests.runs.helpers import assert_sound, new_run, stored_bytes, until
from tests.servers.analyst import Analyst, plan, task, task_name
from tests.servers.loopback import Response
from tests.servers.model_faults import faulty, no_credit
from tests.servers.web import Page

FEE = "What is the mooring fee?"
KEY = "sk-harbour-0123456789abcdef"
WITH_KEY = f"The mooring fee is 18 crowns a night, paid with {KEY} at the office."
TARIFF = pdf(["The mooring fee is 18 crowns a night, and is paid at the harbour office."])


async def blobs_in(store):
    query = select(schema.blobs.c.content)
    return [*map(uncompressed, await store.database.read(lambda c: c.scalars(query).all()))]


def word_file(words):
    document = docx.Document()
    document.add_paragraph(words)
    return saved(document)


@pytest.mark.parametrize("name", FILES)
def test_a_document_comes_back_as_it_was(name):
    document = read(FILES[name] + "Größe\u2028水,7\n", name)
    document.passages[0].id = "not the usual id"
    description, blob = pack(document)

    assert unpack(description, blob.content) == document


async def test_runs_share_a_file_until_the_last_is_deleted(store, monkeypatch):
    Path("tariff.pdf").write_bytes(TARIFF)
    settings = Settings(model="none", docs="tariff.pdf")
    first = await new_run(FEE, settings)
    held = await blobs_in(store)
    monkeypatch.setattr("store.stored_journal.pack", None)  # nothing is serialised again
    second = await new_run(FEE, settings)
    assert (await blobs_in(store), len(held)) == (held, 2)

    Path("tariff.pdf").unlink()
    async with Runs() as runs:
        await runs.delete(first.run_id)
        await assert_sound(runs, second)
        assert await store.original(second.run_id, second.result.sources[0]) == TARIFF
        await runs.delete(second.run_id)
    assert await blobs_in(store) == []


async def test_an_upload_and_its_text_are_stored_once_whatever_the_run(store):
    async with InProcess(1) as runs:
        for _ in range(2):
            run_id = await runs.create(FEE, Settings(model="none"), uploads={"tariff.pdf": TARIFF})
            await runs.run(run_id)
        answer = await runs.run(await runs.follow_up(run_id, FEE))

    assert len(await blobs_in(store)) == 2
    assert await store.original(answer.run_id, answer.result.sources[0]) == TARIFF


async def test_a_fetched_pdf_is_kept_only_if_it_is_cited(world, either_database):
    files = {"/fee.pdf": TARIFF, "/rules.pdf": pdf(["Mooring is allowed along the northern quay."])}
    world.web.pages = {
        path: Page("Mooring fee", "Mooring", response=Response(data))
        for path, data in files.items()
    }
    world.model.reply = Analyst()
    async with InProcess(1) as runs:
        for _ in range(2):  # the second run has them from the cache of pages
            done = await runs.run(await runs.create(FEE))
            assert done.result.document.account.sources_read == 2
            assert await runs.store.original(done.run_id, done.result.sources[0]) == TARIFF
            assert files["/rules.pdf"] not in await blobs_in(runs.store)
            await runs.delete(done.run_id)


async def test_bytes_that_are_no_longer_those_read_are_not_kept(store):
    lease = RunLease(store.database, await store.add(RunToStore(FEE, Settings())))
    await lease.take()
    await StoredJournal(lease).keep_original(read(TARIFF, "a.pdf").source.digest, lambda: b"edited")

    assert await blobs_in(store) == []


async def test_a_pdf_with_a_key_is_kept_only_as_blotted_text(monkeypatch):
    monkeypatch.setenv("HARBOUR_API_KEY", KEY)
    Path("tariff.pdf").write_bytes(pdf([WITH_KEY]))
    done = await new_run(FEE, Settings(model="none", docs="tariff.pdf"))

    assert "HARBOUR_API_KEY" in done.result.claims[0].text
    assert (KEY.encode() in stored_bytes(), b"%PDF" in stored_bytes()) == (False, False)


@pytest.mark.parametrize(
    ("name", "make"),
    [("a.txt", str.encode), ("a.docx", word_file), ("a.pdf", lambda it: pdf(["Tariff", it]))],
)
async def test_an_upload_with_a_key_is_resumed_from_its_blotted_text(
    world, store, monkeypatch, name, make
):
    monkeypatch.setenv("HARBOUR_API_KEY", KEY)
    uploads = {name: make(WITH_KEY), f"{KEY}.txt": b"\0unreadable " + KEY.encode() + b"\xff\x81"}
    paid = Analyst(plan([task("mooring fee")]))
    world.model.reply = faulty(paid, no_credit, task_name)
    async with InProcess(1) as runs:
        run_id = await runs.create(FEE, uploads=uploads)
        assert not {*uploads.values()} & {*await blobs_in(store)}
        assert (await runs.run(run_id)).status == "interrupted"
        world.model.reply = paid
        done = await runs.run(run_id)
        answer = await runs.run(await runs.follow_up(run_id, FEE))
        for record in (done, answer):
            await assert_sound(runs, record)
            [citation] = record.result.claims[0].citations
            assert "paid with <HARBOUR_API_KEY>" in citation.quote
            assert citation.page == (2 if name == "a.pdf" else None)

    assert KEY.encode() not in stored_bytes() + b"".join(await blobs_in(store))


async def test_a_worker_blots_a_key_that_only_it_has(in_postgres, monkeypatch):
    from runs.worker import work

    upload = word_file(WITH_KEY)
    async with open_dispatcher(1) as runs, AsyncExitStack() as stack:
        run_id = await runs.create(FEE, Settings(model="none"), uploads={"a.docx": upload})
        monkeypatch.setenv("HARBOUR_API_KEY", KEY)
        stack.push_async_callback(cancel_and_wait, asyncio.create_task(work(1, print)))
        await runs.start(run_id)

        assert "18 crowns" in (await runs.wait(run_id)).result.report
        assert not any(
            blob == upload or KEY.encode() in blob for blob in await blobs_in(runs.store)
        )


@pytest.mark.parametrize("goes_first", ["taker", "deleter"])
async def test_a_text_that_one_run_takes_as_another_frees_it_is_kept(in_postgres, goes_first):
    """The first transaction is held open until the second waits for it."""
    document = read(FILES["harbour.md"], "harbour.md")
    async with Runs() as one, Runs() as other, Runs() as third:
        store, taking, deleting = (store_of(each) for each in (one, other, third))
        old, new = [await store.add(RunToStore(FEE, Settings())) for _ in range(2)]
        await deleting.database.set_up(deleting.database.backend.set_up_checkpoints)

        def keep(run_id):
            documents = RunDocuments(taking.database, run_id)
            return taking.database.write(
                lambda c: documents.put(c, document.source, pack(document))
            )

        await keep(old)
        steps = {"taker": lambda: keep(new), "deleter": lambda: delete_run(deleting.database, old)}
        at_commit, may_commit = threading.Event(), threading.Event()
        engine = (taking if goes_first == "taker" else deleting).database.backend.engine
        event.listen(engine, "commit", lambda _: at_commit.set() or may_commit.wait(30))
        first = asyncio.ensure_future(steps.pop(goes_first)())
        await until(at_commit.is_set)
        second = asyncio.ensure_future(steps.popitem()[1]())
        waiting = text("SELECT count(*) FROM pg_locks WHERE NOT granted")

        async def second_waits():
            return second.done() or await store.database.read(lambda c: c.scalar(waiting))

        await until(second_waits)
        may_commit.set()
        await asyncio.gather(first, second)

        assert await store.documents(new, [document.source.id]) == {document.source.id: document}
        await one.delete(new)
        assert await blobs_in(store) == []
