"""A run's tables. A file is loaded when it is first described or named in a query."""

import asyncio
import re
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Event
from typing import TypeVar

from documents.files import read_bytes
from documents.formats import extension_of
from documents.options import ReadingOptions
from documents.raw_file import file_name
from documents.reading import raw_file
from documents.tidying import Tidier
from models.errors import UnreadableError
from models.evidence import Document, Source, digest_of
from sources.tables.columns import examples
from sources.tables.database import TableDatabase, on_one_line, quoted
from sources.tables.loading import PART_SEPARATOR, FileTable, file_names, read_tables
from sources.tables.results import result_document
from sources.versions import path_of

T = TypeVar("T")

EXTENSIONS = (".csv", ".tsv", ".xlsx", ".xlsm")
SAMPLE_ROWS = 3
_MOST_LISTED_VALUES = 12
_NAMES_SUGGESTED = 30


@dataclass(frozen=True)
class Overview:
    """A loaded table, of whose rows only the first are kept here."""

    table: FileTable
    count: int
    values: dict[str, str]  # by column: its few texts, or the range of its dates


class Tables:
    """Close it with `aclose`."""

    def __init__(
        self, files: Iterable[Source], options: ReadingOptions, given: Mapping[str, bytes] = {}
    ) -> None:
        """`given` has the bytes of the files that are on no disk, by source id."""
        self._given = given
        self.files = file_names(
            [
                each
                for each in sorted(files, key=lambda each: each.url)
                if extension_of(file_name(each.url)) in EXTENSIONS
                and each.url not in options.already_read
                and (each.id in given or not each.given)
            ]
        )
        self._options = options
        self._thread = ThreadPoolExecutor(1, "tables")
        self._closing = Event()
        self._is_used = False
        self._loaded: dict[str, list[Overview] | UnreadableError] = {}

    async def overviews(self, names: Sequence[str]) -> list[Overview]:
        """Of the tables in these of `files`. One that cannot be loaded has none."""

        def load(_: Event) -> list[Overview]:
            found = []
            for name in names:
                with suppress(UnreadableError):
                    found += self._load(name)
            return found

        return await self._call(load)

    async def query(self, sql: str) -> Document:
        """Raises UnreadableError, worded so that the query can be put right."""
        return await self._call(lambda stop: self._query(on_one_line(sql), stop))

    async def aclose(self) -> None:
        self._closing.set()
        if self._is_used:
            self._thread.submit(lambda: self._database.close())
        self._thread.shutdown(wait=False)

    @cached_property
    def _database(self) -> TableDatabase:
        return TableDatabase()

    async def _call(self, work: Callable[[Event], T]) -> T:
        stop, self._is_used = Event(), True
        try:
            return await asyncio.wrap_future(self._thread.submit(work, stop))
        finally:
            stop.set()

    def _query(self, sql: str, stop: Event) -> Document:
        words = {each.partition(PART_SEPARATOR)[0] for each in re.findall(r"\w+", sql.lower())}
        tables, failures = [], []
        for name in sorted(words & self.files.keys()):
            try:
                tables += [each.table for each in self._load(name)]
            except UnreadableError as error:
                failures.append(f"{self.files[name].name}: {error}")
        try:
            result = self._database.query(sql, lambda: stop.is_set() or self._closing.is_set())
        except UnreadableError as error:
            if str(error).startswith("no such table"):
                names = [each.name for each in tables] or [*self.files]
                failures.append(f"there are: {', '.join(names[:_NAMES_SUGGESTED])}")
            elif str(error).startswith("no such column"):
                names = [quoted(column.name) for each in tables for column in each.columns]
                failures.append(f"there are: {', '.join(names[:_NAMES_SUGGESTED])}")
            raise UnreadableError("; ".join([str(error), *failures])) from None
        read = [each for each in tables if each.name in result.read]
        return result_document(sql, result, read, self._options)

    def _load(self, name: str) -> list[Overview]:
        if name not in self._loaded:
            try:
                self._loaded[name] = [*map(self._add, self._read(name))]
            except (UnreadableError, sqlite3.Error) as error:
                self._loaded[name] = UnreadableError(str(error))
        if isinstance(loaded := self._loaded[name], UnreadableError):
            raise loaded.with_traceback(None)
        return loaded

    def _read(self, name: str) -> list[FileTable]:
        source = self.files[name]
        data = self._given[source.id] if source.given else read_bytes(path_of(source.url))
        if source.digest and source.digest != digest_of(data):
            raise UnreadableError("it has changed since this run began")
        file = raw_file(data, source.url, self._options, stop=self._closing)
        if tables := read_tables(file, source, name, Tidier(self._options.secrets)):
            return tables
        raise UnreadableError("it holds no table with rows")

    def _add(self, table: FileTable) -> Overview:
        self._database.add(table)
        values = {}
        for at, column in enumerate(table.columns):
            texts = {each for row in table.rows if isinstance(each := row[at], str)}
            if texts and column.kind == "date":
                values[column.name] = f"{min(texts)} to {max(texts)}"
            elif len(texts) <= _MOST_LISTED_VALUES and len(table.rows) > SAMPLE_ROWS:
                values[column.name] = ", ".join(examples([each]) for each in sorted(texts))
        return Overview(replace(table, rows=table.rows[:SAMPLE_ROWS]), len(table.rows), values)
