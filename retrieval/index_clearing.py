"""Takes files out of the index, with every trace of their text."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from threading import Event

from models.errors import RunError
from retrieval.index_database import IndexDatabase
from retrieval.index_deletion import delete_retired


def clear_from_index(folder: Path, paths: Sequence[Path]) -> None:
    """The files at or below `paths`. Blocks. A later run that is given them reads them again."""
    if not (paths and folder.is_dir()):
        return
    roots = [Path(os.path.realpath(path)) for path in paths]
    try:
        with closing(IndexDatabase(folder)) as database:
            database.retire(
                [
                    url
                    for url, path in database.others()
                    if any(map(Path(os.fsdecode(path)).is_relative_to, roots))
                ]
            )
            delete_retired(database, Event(), without_trace=True)
            is_in_use = database.holds_retired()
    except (sqlite3.Error, OSError) as error:
        raise RunError(
            f"Cannot clear the index: {error}. It is safe to remove {folder}."
        ) from error
    if is_in_use:
        raise RunError("Another run has the index open. Try again once it has ended.")
