"""Deletes retired versions of files from the index, in transactions that keep no run waiting."""

from threading import Event

from retrieval.index_database import ROWS_AT_ONCE, IndexDatabase, first_row

_UNUSED = """
    SELECT id, size, EXISTS (SELECT 1 FROM files WHERE url = old.url AND keys != old.keys)
    FROM files AS old WHERE kept_for_run < ? AND id NOT IN (SELECT file_id FROM chosen)
"""
_PAGES_MERGED_AT_ONCE = 500


def delete_retired(database: IndexDatabase, stop: Event, *, without_trace: bool = False) -> None:
    """Those that no open run can be using. What a stop leaves, the next call deletes."""
    connection = database.connection
    with database.writing():
        unused = connection.execute(_UNUSED, (database.runs.oldest_other(connection),)).fetchall()
    for file_id, size, _ in unused:
        _delete_passages(database, range(first_row(file_id), first_row(file_id) + size), stop)
    without_trace |= any(keys_changed for _, _, keys_changed in unused)  # it may hold a key
    if without_trace:
        _drop_deleted_terms(database, stop)
    if unused and not stop.is_set():
        with database.writing():
            connection.executemany("DELETE FROM files WHERE id = ?", [row[:1] for row in unused])
        if without_trace:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _delete_passages(database: IndexDatabase, rows: range, stop: Event) -> None:
    for start in rows[::ROWS_AT_ONCE]:
        if stop.is_set():
            return
        with database.writing():
            database.connection.execute(
                "DELETE FROM passages WHERE rowid >= ? AND rowid < ?",
                (start, min(start + ROWS_AT_ONCE, rows.stop)),
            )


def _drop_deleted_terms(database: IndexDatabase, stop: Event) -> None:
    """FTS5 only marks terms as deleted, until it merges the parts of its index."""
    connection = database.connection
    pages = -_PAGES_MERGED_AT_ONCE  # less than 0 starts a merge of all parts
    while not stop.is_set():
        before = connection.total_changes
        with database.writing():
            connection.execute(
                "INSERT INTO passages (passages, rank) VALUES ('merge', ?)", (pages,)
            )
        if connection.total_changes - before < 2:  # the command itself counts as one
            return
        pages = _PAGES_MERGED_AT_ONCE
