"""A verification stored as a finished run, to be found, read and saved like any other."""

from evidence.verify.run import verify_keeping_sources
from models.settings import Settings
from store.lease import RunLease, locked
from store.runs import NewRun, RunStore
from store.stored_journal import StoredJournal

_LONGEST_NAME = 200


async def verify_and_store(store: RunStore, markdown: str, settings: Settings) -> str:
    """The id of the run. Nothing is stored until the verdicts are in."""
    database = store.database
    await database.set_up(database.backend.set_up_checkpoints)
    result, documents = await verify_keeping_sources(markdown, settings)
    opening = result.claims[0].text if result.claims else ""
    name = f"Verification: {result.query}. {opening}"[:_LONGEST_NAME].strip()
    result.run_id = await store.add(NewRun(name, settings))
    async with locked(database, result.run_id):
        lease = RunLease(database, result.run_id)
        await lease.take()
        journal = StoredJournal(lease)
        for document in documents:
            await journal.keep(document)
        await lease.save({"result": result, "usage": result.usage}, status=result.status)
    return result.run_id
