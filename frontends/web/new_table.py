"""The form for a table. Whatever can be refused is refused here, before anything is spent."""

import asyncio
import secrets
from pathlib import Path

from fastapi import UploadFile
from pydantic import Field

from environment.secrets import redact
from environment.variables import read_variables
from frontends.web.asking import check_readable, files_of_collection
from frontends.web.run_service import RunService
from frontends.web.schemas import NewRun, RequestBody
from models.columns import columns_schema
from models.errors import SettingsError
from models.settings import NO_MODEL, Depth, Settings
from models.state import MAX_QUERY_LENGTH
from runs.batch.folder import question_for
from runs.batch.opening import for_a_row
from runs.batch.questions import Questions, read_questions
from runs.batch.stored_table import StoredTable, rows_of_files
from runs.pinning import storable
from runs.uploads import names_for

MOST_ROWS = 1000
_ITS_FILE_ALONE: dict[str, object] = {"docs": [], "urls": [], "mcp_config": None}


class NewTable(RequestBody):
    """With no `spreadsheet`, each file of the collection is a row."""

    spreadsheet: UploadFile | None = None
    collection: str = Field("", max_length=40)
    question: str = Field("", max_length=MAX_QUERY_LENGTH)
    columns: str = Field("", max_length=MAX_QUERY_LENGTH)
    depth: Depth = "quick"
    web: bool = False


async def table_for(asked: NewTable, service: RunService) -> StoredTable:
    variables = read_variables()

    def clean(text: str) -> str:
        return redact(storable(text), variables)

    if not (asked.spreadsheet or asked.collection):
        raise SettingsError("Choose a collection, or a spreadsheet of questions.")
    question = clean(asked.question).strip()
    files = await files_of_collection(asked.collection, service)
    settings = await asyncio.to_thread(_settings, asked, clean(asked.columns), service)
    check_readable(files, settings)
    await service.check(settings)
    if asked.spreadsheet:
        title = next(names_for(clean(asked.spreadsheet.filename or "")))
        data = await asked.spreadsheet.read()
        header, rows = await asyncio.to_thread(_read, title, data, question, settings)
        questions = Questions(
            [*map(clean, header)],
            [r._replace(cells=[*map(clean, r.cells)], question=clean(r.question)) for r in rows],
        )
    elif question or settings.output_schema:
        title = (await service.collections.get(asked.collection)).name
        questions = rows_of_files(files, question or question_for(settings))
    else:
        raise SettingsError("Say what to find in each file.")
    return StoredTable(
        table_id=secrets.token_hex(6),
        title=f"{title}: {', '.join(settings.wanted_fields) or question}".removesuffix(": ")[:200],
        settings=settings,
        questions=questions,
        collection_id=asked.collection,
    )


def _settings(asked: NewTable, columns: str, service: RunService) -> Settings:
    changed = {} if asked.spreadsheet else dict(_ITS_FILE_ALONE)
    if columns.strip():
        if service.offer.model == NO_MODEL:
            raise SettingsError("Columns need a model. Ask a question instead.")
        try:
            changed["output_schema"] = columns_schema(columns)
        except ValueError as error:
            raise SettingsError(f"The columns are not clear: {error}.") from None
    web, has_files = asked.web and bool(asked.spreadsheet), bool(asked.collection)
    row = NewRun.model_validate({"query": "A row", "depth": asked.depth})
    settings = service.policy.for_page(row, changed, web=web, has_files=has_files)
    return for_a_row(Settings(**settings.model_dump(exclude={"template"})), read_variables())


def _read(name: str, data: bytes, question: str, settings: Settings) -> Questions:
    questions = read_questions(Path(name), question or None, settings.encodings, data=data)
    if len(questions.rows) > MOST_ROWS:
        raise SettingsError(f"A table may have {MOST_ROWS:,} rows. For more, use: research batch")
    if not any(row.question for row in questions.rows):
        raise SettingsError(f"No row of {name} asks a question. {questions.rows[0].fault}")
    return questions
