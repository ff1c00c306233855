"""A verification that is stored before it starts, so that it is stopped and resumed like any run.

Its uploads are the report and the files that the report cites. No other file is opened.
"""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from documents.formats import is_pdf
from documents.options import ReadingOptions
from evidence.verify.run import opening_statement, pair_file
from evidence.verify.verification import open_verification
from models.errors import SettingsError, UnreadableError
from models.events import Emit, RunStarted, StageChanged
from models.result import RunResult
from models.settings import NO_MODEL, Settings
from runs.host import Host
from runs.uploads import names_for, prepared, unpacked, workspace
from runs.verification import name_of_verification
from store.lease import RunLease
from store.new_run import RunToStore
from store.stored_journal import StoredJournal
from store.uploads import Upload

_HOLDS_A_KEY = "it holds a key or password of this server; take that out"


async def new_verification(
    name: str, report: bytes, cited: Mapping[str, bytes], settings: Settings
) -> RunToStore:
    """A report that could never be checked raises SettingsError now, while its owner is there."""
    unjudged = settings.model_copy(update={"model": NO_MODEL})  # the keys may be a worker's
    async with open_verification(next(names_for(name)), unjudged) as check:
        uploads = await prepared(cited, check.options)
        name, upload = await _prepared_report(name, report, uploads, check.options)
        with TemporaryDirectory() as folder:
            await asyncio.to_thread((path := Path(folder, name)).write_bytes, upload.data)
            opening = await opening_statement(check, path)
    query = name_of_verification(path.stem, opening)
    return RunToStore(query, settings, uploads=uploads | {name: upload}, verifies=name)


async def _prepared_report(
    given: str, report: bytes, cited: Mapping[str, Upload], options: ReadingOptions
) -> tuple[str, Upload]:
    """The cited files keep their names, since the report finds them by those."""
    [(safe, upload)] = (await prepared({given: report}, options)).items()
    if upload.is_read:
        raise UnreadableError(_HOLDS_A_KEY)
    taken = {name.casefold() for name in cited}
    name = next(name for name in names_for(safe) if name.casefold() not in taken)
    return name, upload if name == safe else Upload(report)


async def carry_out_verification(
    host: Host, lease: RunLease, settings: Settings, files: Mapping[str, Upload], emit: Emit
) -> RunResult:
    """Pages and verdicts that an earlier stretch got come from the journal."""
    report, journal = str(lease.verifies), StoredJournal(lease)
    if files[report].is_read:
        raise SettingsError(f"Cannot verify {report}: {_HOLDS_A_KEY}.")
    async with unpacked(files, workspace(host.home, lease.run_id)) as (folder, readings):
        cited = {folder / name: file for name, file in sorted(files.items()) if name != report}
        settings = settings.model_copy(update={"docs": [*cited]})
        async with open_verification(
            report, settings, host.models, journal=journal, emit=emit
        ) as run:
            already_read = [path.as_uri() for path, file in cited.items() if file.is_read]
            run.options = replace(run.options, already_read=already_read, readings=readings)
            run.today = lease.today
            emit(RunStarted(query=report, model=run.models.name if run.models else NO_MODEL))
            emit(StageChanged(status="executing"))
            paired = await pair_file(run, folder / report, Path(report).stem)
            pdfs = {path.as_uri(): file.data for path, file in cited.items() if is_pdf(file.data)}
            for document in run.documents:
                await journal.keep(document)
                if (source := document.source).digest and source.url in pdfs:
                    await journal.keep_original(source.digest, partial(pdfs.get, source.url))
            emit(StageChanged(status="evaluating"))
            result = await run.conclude(paired)
    result.run_id = lease.run_id
    return result
