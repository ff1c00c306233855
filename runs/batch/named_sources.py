"""A column that names each row's own files and addresses."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from documents.files import FoundFiles
from documents.options import ReadingOptions
from environment.secrets import redact
from environment.variables import Variables
from models.errors import SettingsError
from models.settings import Settings
from runs.batch.folder import with_files
from runs.batch.questions import BatchRow, Questions, place_of
from sources.web.urls import check_urls
from text.normalising import comparable

_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_BEFORE_AN_ADDRESS = re.compile(r"[\s,;|]+(?=https?://)", re.IGNORECASE)
# A name may hold any of these, so each is tried only where the whole names nothing.
_SEPARATORS = ("\n", ";", "|", ",")
_ROWS_SAMPLED = 3


class _NoSourceError(Exception):
    """Why a cell leads to nothing that may be read."""


def with_named_sources(
    table: Questions, column: str, path: Path, settings: Settings, variables: Variables
) -> Questions:
    """Files must lie under `settings.docs`, or with none in the folder of the table at `path`."""
    place = place_of(column, table.header)
    files = _AllowedFiles(settings.docs, path.parent, ReadingOptions.of(settings, variables))

    def with_sources(row: BatchRow) -> BatchRow:
        try:
            found = [*dict.fromkeys(files.named_in(row.cells[place]))]
            check_urls([each for each in found if isinstance(each, str)])
        except (_NoSourceError, SettingsError) as error:
            return BatchRow(row.cells, "", str(error))
        if not found:
            return BatchRow(row.cells, "", f"Its {column} cell is empty.")
        urls = tuple(redact(each, variables) for each in found if isinstance(each, str))
        return with_files(row._replace(urls=urls), [e for e in found if isinstance(e, Path)])

    return table._replace(rows=[row if row.fault else with_sources(row) for row in table.rows])


def column_naming_files(
    table: Questions, path: Path, settings: Settings, variables: Variables
) -> str:
    """One whose first cells each name something under `settings.docs`, or ""."""
    files = _AllowedFiles(settings.docs, path.parent, ReadingOptions.of(settings, variables))
    rows = [row for row in table.rows if not row.fault][:_ROWS_SAMPLED]
    for place, column in enumerate(table.header):
        with suppress(_NoSourceError):
            named = [files.named_in(row.cells[place]) for row in rows]
            if named and all(each and isinstance(each[0], Path) for each in named):
                return column
    return ""


class _AllowedFiles:
    """A table may come from anyone, so it must not lead to files that its user did not offer."""

    def __init__(self, docs: Sequence[Path], beside_table: Path, options: ReadingOptions) -> None:
        self._roots = [each.expanduser().resolve() for each in docs or [beside_table]]
        self._starts = [*self._roots, beside_table, Path()]
        self._where = "under --docs" if docs else "in the table's folder"
        self._options = options

    def named_in(self, cell: str) -> list[Path | str]:
        return [each for part in _BEFORE_AN_ADDRESS.split(cell) for each in self._sources(part)]

    def _sources(self, text: str) -> list[Path | str]:
        if not (text := text.strip()):
            return []
        if _ADDRESS.match(text):
            address, *rest = text.split(maxsplit=1)
            return [address.rstrip(",;|"), *self._sources("".join(rest))]
        if path := self._path(text.strip('"')):
            return [path]
        if separator := next((each for each in _SEPARATORS if each in text), None):
            return [each for part in text.split(separator) for each in self._sources(part)]
        raise _NoSourceError(
            f"There is no file {text[:200]} {self._where}. Give its folder with --docs, "
            "or start an address with https://."
        )

    def _path(self, name: str) -> Path | None:
        if name.startswith("file:///"):
            name = unquote(urlsplit(name).path)
        name = name.replace("\\", "/")
        for start in self._starts if name and "\0" not in name else ():
            path = Path(os.path.realpath(start / os.path.expanduser(name)))  # noqa: PTH111
            if self._is_allowed(path) and os.path.exists(path):  # noqa: PTH110  # never raises
                return path
        alike = self._by_name.get(comparable(name), [])
        if len(alike) > 1:
            raise _NoSourceError(f"{len(alike)} files are named {name}. Add its folder or ending.")
        return alike[0] if alike else None

    def _is_allowed(self, path: Path) -> bool:
        """Hidden files are passed over in a folder, and so they are here."""
        below = (path.relative_to(root) for root in self._roots if path.is_relative_to(root))
        return any(not any(part.startswith(".") for part in each.parts) for each in below)

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        """Each file by its bare name, with and without its ending, in any letter case."""
        paths = defaultdict(list)
        for path in FoundFiles(self._roots, self._options).files:
            for name in {comparable(path.name), comparable(path.stem)}:
                paths[name].append(path)
        return paths
