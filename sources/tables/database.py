"""A private SQLite database, in which a model's query can only read, and only within limits."""

import re
import sqlite3
from collections.abc import Callable
from decimal import Decimal
from itertools import islice
from time import monotonic
from typing import Any, NamedTuple

from models.errors import UnreadableError
from sources.tables.columns import Value
from sources.tables.loading import MOST_COLUMNS, FileTable

QUERY_SECONDS = 10.0
MOST_ROWS = 200
LONGEST_CELL = 300  # characters, of a result
LONGEST_QUERY = 2000
LONGEST_VALUE = 140_000  # bytes, which is room for the longest cell of a CSV file
_STEPS_BETWEEN_CHECKS = 1000
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE, sqlite3.SQLITE_FUNCTION)
# Some would give another answer each time, and the others make values of any size.
_REFUSED_FUNCTIONS = {"load_extension", "fts3_tokenizer", "random", "randomblob", "zeroblob"}
_TOKEN = re.compile(
    r"""(?P<gap>(?:\s|--[^\n]*|/\*.*?\*/)+)|'(?:[^']|'')*'|"(?P<name>(?:[^"]|"")*)"|`[^`]*`"""
    r"|\[[^\]]*\]",
    re.DOTALL,
)


class QueryResult(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]
    is_cut: bool
    read: dict[str, set[str]]  # by table, the columns that the query used


class _Sum:
    """Adds decimals exactly, and refuses text, which SQLite would count as zero."""

    def __init__(self) -> None:
        self.total, self.count = Decimal(0), 0

    def step(self, value: Value, sign: int = 1) -> None:
        if isinstance(value, str):
            raise TypeError
        if value is not None:
            self.total += sign * Decimal(repr(value))
            self.count += sign

    def inverse(self, value: Value) -> None:
        self.step(value, -1)

    def value(self) -> float | None:
        return float(self.total) if self.count else None

    def finalize(self) -> float | None:
        return self.value()


class _Average(_Sum):
    def value(self) -> float | None:
        return float(self.total / self.count) if self.count else None


def on_one_line(sql: str) -> str:
    """Without its comments, as it is run and shown."""
    if len(sql) > LONGEST_QUERY:
        raise UnreadableError(f"a query may have {LONGEST_QUERY:,} characters at most")
    return _TOKEN.sub(lambda token: " " if token["gap"] else token[0], sql).strip("; ")


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class TableDatabase:
    """For one thread. Its methods block."""

    def __init__(self) -> None:
        # With no name, what outgrows a small cache goes to a temporary file, as a large sort does.
        self._connection = sqlite3.connect("", cached_statements=0)
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, 2 * MOST_COLUMNS)
        self._connection.setlimit(sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 200)
        self._longest_row = self._connection.getlimit(sqlite3.SQLITE_LIMIT_LENGTH)
        self._tables: set[str] = set()
        aggregates: dict[str, Any] = {"sum": _Sum, "total": _Sum, "avg": _Average}
        for name, aggregate in aggregates.items():
            self._connection.create_window_function(name, 1, aggregate)

    def add(self, table: FileTable) -> None:
        # No column holds integers, whose division would drop the remainder.
        columns = ", ".join(
            f"{quoted(each.name)} {'REAL' if each.kind == 'number' else 'TEXT COLLATE NOCASE'}"
            for each in table.columns
        )
        name, places = quoted(table.name), ", ".join("?" * len(table.columns))
        with self._connection:
            self._connection.execute(f"CREATE TABLE {name} ({columns})")
            self._connection.executemany(f"INSERT INTO {name} VALUES ({places})", table.rows)
        self._tables.add(table.name)

    def query(self, sql: str, is_stopped: Callable[[], bool]) -> QueryResult:
        read: dict[str, set[str]] = {}

        def authorise(action: int, first: str | None, second: str | None, *_: object) -> int:
            if action == sqlite3.SQLITE_READ:
                if (table := (first or "").lower()) in self._tables:
                    read.setdefault(table, set()).add(second or "")
                is_allowed = table in self._tables or not second  # as in counting a WITH's rows
            else:
                is_allowed = action in _READING and (second or "").lower() not in _REFUSED_FUNCTIONS
            return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY

        connection, deadline = self._connection, monotonic() + QUERY_SECONDS
        connection.set_authorizer(authorise)
        connection.set_progress_handler(
            lambda: is_stopped() or monotonic() > deadline, _STEPS_BETWEEN_CHECKS
        )
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_VALUE)
        cursor = connection.cursor()
        try:
            cursor.execute(_TOKEN.sub(_strictly_named, sql))
            names = [each[0] for each in cursor.description or ()]
            rows = [tuple(map(_shortened, row)) for row in islice(cursor, MOST_ROWS + 1)]
        except (sqlite3.Error, ValueError, MemoryError) as error:
            raise UnreadableError(_explained(error)) from None
        finally:
            cursor.close()
            connection.set_authorizer(None)
            connection.set_progress_handler(None, 0)
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, self._longest_row)
        if not (read and sql.upper().startswith(("SELECT", "WITH"))):
            raise UnreadableError("a query must SELECT from one of the tables")
        return QueryResult(names, rows[:MOST_ROWS], len(rows) > MOST_ROWS, read)

    def close(self) -> None:
        self._connection.close()


def _strictly_named(token: re.Match[str]) -> str:
    """SQLite takes a misspelt name in double quotes for a text, but not one in backticks."""
    if token["name"] is None:
        return token[0]
    return "`" + token["name"].replace('""', '"').replace("`", "``") + "`"


def _shortened(value: object) -> object:
    if isinstance(value, bytes):
        value = value.hex()
    return f"{value[:LONGEST_CELL]}…" if isinstance(value, str) and value[LONGEST_CELL:] else value


def _explained(error: Exception) -> str:
    message = str(error)
    if message == "interrupted":
        return f"it took over {QUERY_SECONDS:g} seconds"
    if "user-defined" in message:
        return "SUM and AVG need numbers, and were given text"
    if "authoriz" in message or "prohibited" in message:
        return f"only a SELECT from the listed tables is allowed ({message})"
    return message or type(error).__name__
