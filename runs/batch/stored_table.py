"""A batch whose input is in the store: an uploaded list of questions, or a collection's files."""

import json
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, field_serializer, field_validator

from models.errors import SettingsError
from models.settings import Settings
from runs.batch.folder import FILE_COLUMN
from runs.batch.outcome import Outcome
from runs.batch.questions import BatchRow, Questions
from runs.batch.schedule import Schedule
from runs.dispatch import Dispatcher
from store.collections import CollectionStore, UnknownCollectionError
from store.stored_settings import settings_of
from store.uploads import StoredUpload

_FILE_GONE = "Its file is no longer in the collection."


class StoredTable(BaseModel):
    """A row with `docs` is researched from those of the collection's files, any other from all."""

    table_id: str
    title: str
    settings: Settings
    questions: Questions
    collection_id: str = ""

    @property
    def batch_key(self) -> str:
        return f"table {self.table_id}"

    @field_validator("settings", mode="before")
    @classmethod
    def _of_any_version(cls, settings: object) -> object:
        return settings_of(json.dumps(settings)) if isinstance(settings, dict) else settings

    @field_serializer("questions")
    def _by_name(self, questions: Questions) -> dict[str, object]:
        """So that what is stored does not depend on the order of a row's fields."""
        return {"header": questions.header, "rows": [row._asdict() for row in questions.rows]}


def rows_of_files(files: Mapping[str, StoredUpload], question: str) -> Questions:
    def row(name: str, file: StoredUpload) -> BatchRow:
        if file.summary and not file.summary.is_readable:
            return BatchRow([name], "", f"It cannot be read: {file.summary.left_out[0]}.")
        asked = question.replace(f"{{{FILE_COLUMN}}}", name)
        return BatchRow([name], asked, docs=(Path(name),), digests=(file.digest,))

    return Questions([FILE_COLUMN], [row(name, file) for name, file in files.items()])


class TableSchedule(Schedule):
    def __init__(self, dispatcher: Dispatcher, table: StoredTable, concurrency: int) -> None:
        super().__init__(dispatcher, table.batch_key, table.settings, [], concurrency)
        self._table = table
        self._files: dict[str, StoredUpload] = {}

    @property
    def outcomes(self) -> dict[str, Outcome]:
        outcomes = super().outcomes
        for row in self._table.questions.rows:
            if row.docs and not outcomes[row.key].run_id and not self._files_of(row):
                outcomes[row.key] = Outcome("skipped", _FILE_GONE)
        return outcomes

    async def open(self) -> None:
        await self._list_files()
        await self.load(self._table.questions.rows)

    async def create_run(
        self, row: BatchRow, settings: Settings, batch_key: str, row_key: str
    ) -> str:
        await self._list_files()
        files = self._files_of(row)
        if self._table.collection_id and not files:  # the run would turn to the web
            raise SettingsError(_FILE_GONE if row.docs else "The collection has no files left.")
        return await self._dispatcher.create(
            row.question, settings, attached=files, batch_key=batch_key, row_key=row_key
        )

    async def _list_files(self) -> None:
        store = CollectionStore(self._dispatcher.store.database)
        try:
            self._files = (await store.get(self._table.collection_id)).files
        except UnknownCollectionError:
            self._files = {}

    def _files_of(self, row: BatchRow) -> dict[str, StoredUpload]:
        if not row.docs:
            return self._files
        file = self._files.get(name := row.docs[0].name)
        return {name: file} if file and file.digest in row.digests else {}
