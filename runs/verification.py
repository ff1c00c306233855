"""A verification stored as a finished run, to be found, read and saved like any other."""

from evidence.verify.run import verify_keeping_sources
from models.settings import Settings
from runs.pinning import storable
from store.lease import RunLease, locked
from store.new_run import RunToStore
from store.runs import RunStore
from store.stored_journal import StoredJournal

_LONGEST_NAME = 200


def name_of_verification(title: str, opening: str) -> str:
    """What stands for its question in the list of runs."""
    return storable(f"Verification: {title}. {opening}")[:_LONGEST_NAME].strip()


async def verify_and_store(store: RunStore, markdown: str, settings: Settings) -> str:
    """The id of the run. Nothing is stored until the verdicts are in."""
    database = store.database
    await database.set_up(database.backend.set_up_checkpoints)
    result, documents = await verify_keeping_sources(markdown, settings)
    opening = result.claims[0].text if result.claims else ""
    result.run_id = await store.add(
        RunToStore(name_of_verification(result.query, opening), settings)
    )
    async with locked(database, result.run_id):
        lease = RunLease(database, result.run_id)
        await lease.take()
        journal = StoredJournal(lease)
        for document in documents:
            await journal.keep(document)
        await lease.save({"result": result, "usage": result.usage}, status=result.status)
    return result.run_id
