"""The steps from the first format to this one. Add new ones at the end, and change none.

Each runs in a transaction. One with many rows to go through does some and returns True, and is
then called again in a new transaction. They spell out their SQL, as the tables in store/schema.py
will go on changing.
"""

from collections.abc import Callable

from sqlalchemy import Connection, text

from models.evidence import Document
from store.blobs import Blob
from store.packing import pack

_BYTES_PER_TRANSACTION = 4 * 2**20
_TO_RUN = "FOREIGN KEY (run_id) REFERENCES research_runs (run_id) ON DELETE CASCADE"
_TO_BLOB = "FOREIGN KEY (digest) REFERENCES research_blobs (digest)"


def declare_format_2(connection: Connection) -> None:
    """An older process that is carrying out a run loses it, and so writes no more old rows."""
    _execute(
        connection,
        "UPDATE research_format SET version = 2",
        "UPDATE research_runs SET owner = NULL WHERE status = 'running'",
        "ALTER TABLE research_uploads RENAME TO research_old_uploads",
    )


def add_blobs(connection: Connection) -> None:
    is_sqlite = connection.dialect.name == "sqlite"
    binary, moment = ("BLOB", "DATETIME") if is_sqlite else ("BYTEA", "TIMESTAMP")
    _execute(
        connection,
        f"""CREATE TABLE research_blobs (
            digest TEXT NOT NULL PRIMARY KEY, content {binary} NOT NULL)""",
        f"""CREATE TABLE research_documents (
            run_id TEXT NOT NULL, source_id TEXT NOT NULL, url TEXT NOT NULL, read_on DATE NOT NULL,
            stored_at {moment} NOT NULL, from_memory BOOLEAN NOT NULL, description TEXT NOT NULL,
            digest TEXT NOT NULL, PRIMARY KEY (run_id, source_id), {_TO_RUN}, {_TO_BLOB})""",
        f"""CREATE TABLE research_originals (
            run_id TEXT NOT NULL, digest TEXT NOT NULL,
            PRIMARY KEY (run_id, digest), {_TO_RUN}, {_TO_BLOB})""",
        f"""CREATE TABLE research_uploaded_files (
            run_id TEXT NOT NULL, name TEXT NOT NULL, is_read BOOLEAN NOT NULL,
            digest TEXT NOT NULL, PRIMARY KEY (run_id, name), {_TO_RUN}, {_TO_BLOB})""",
        "DROP TABLE research_memory",  # it is rebuilt on demand, and terms are made differently now
        f"""CREATE TABLE research_memory (
            digest TEXT NOT NULL PRIMARY KEY, terms TEXT NOT NULL, {_TO_BLOB} ON DELETE CASCADE)""",
        "CREATE INDEX ix_research_documents_source_id ON research_documents (source_id)",
        *(
            f"CREATE INDEX ix_{table}_digest ON {table} (digest)"
            for table in ("research_documents", "research_originals", "research_uploaded_files")
        ),
    )


def move_documents_to_blobs(connection: Connection) -> bool:
    first = text("SELECT run_id, key, entry FROM research_journal WHERE kind = 'document' LIMIT 1")
    its_row = "run_id = :run_id AND kind = 'document' AND key = :key"
    copy = f"""
        INSERT INTO research_documents
        SELECT run_id, key, :url, written_on, created_at, :from_memory, :description, :digest
        FROM research_journal JOIN research_runs USING (run_id) WHERE {its_row}"""
    moved = 0
    while moved < _BYTES_PER_TRANSACTION and (row := connection.execute(first).first()):
        document = Document.model_validate_json(row.entry)
        description, blob = pack(document)
        values = {
            "run_id": row.run_id,
            "key": row.key,
            "url": document.source.url.replace("\0", ""),
            "from_memory": document.source.read_on is not None,
            "description": description,
            "digest": _put(connection, blob),
        }
        connection.execute(text(copy), values)
        connection.execute(text(f"DELETE FROM research_journal WHERE {its_row}"), values)
        moved += len(row.entry)
    return moved > 0


def move_uploads_to_blobs(connection: Connection) -> bool:
    row = connection.execute(text("SELECT * FROM research_old_uploads LIMIT 1")).first()
    if row is None:
        _execute(connection, "DROP TABLE research_old_uploads")
        return False
    digest = _put(connection, Blob.of(row.content))
    for statement in (
        "INSERT INTO research_uploaded_files VALUES (:run_id, :name, FALSE, :digest)",
        "DELETE FROM research_old_uploads WHERE run_id = :run_id AND name = :name",
    ):
        values = {"run_id": row.run_id, "name": row.name, "digest": digest}
        connection.execute(text(statement), values)
    return True


def add_versions(connection: Connection) -> None:
    _execute(
        connection,
        "ALTER TABLE research_runs ADD COLUMN version INTEGER DEFAULT '1' NOT NULL",
        "ALTER TABLE research_runs ADD COLUMN previous_version TEXT",
        "CREATE INDEX ix_research_runs_previous_version ON research_runs (previous_version)",
    )


def add_collections(connection: Connection) -> None:
    binary = "BLOB" if connection.dialect.name == "sqlite" else "BYTEA"
    _execute(
        connection,
        f"""CREATE TABLE research_readings (
            digest TEXT NOT NULL, name TEXT NOT NULL, stamp TEXT NOT NULL, summary TEXT NOT NULL,
            content {binary} NOT NULL, PRIMARY KEY (digest, name), {_TO_BLOB} ON DELETE CASCADE)""",
        """CREATE TABLE research_collections (
            collection_id TEXT NOT NULL PRIMARY KEY, name TEXT NOT NULL)""",
        f"""CREATE TABLE research_collection_files (
            collection_id TEXT NOT NULL, name TEXT NOT NULL, is_read BOOLEAN NOT NULL,
            digest TEXT NOT NULL, PRIMARY KEY (collection_id, name), {_TO_BLOB},
            FOREIGN KEY (collection_id) REFERENCES research_collections (collection_id))""",
        "CREATE INDEX ix_research_collection_files_digest ON research_collection_files (digest)",
    )


def add_verifications(connection: Connection) -> None:
    _execute(connection, "ALTER TABLE research_runs ADD COLUMN verifies TEXT")


def add_tables(connection: Connection) -> None:
    moment = "DATETIME" if connection.dialect.name == "sqlite" else "TIMESTAMP"
    _execute(
        connection,
        f"""CREATE TABLE research_tables (
            table_id TEXT NOT NULL PRIMARY KEY, created_at {moment} NOT NULL, title TEXT NOT NULL,
            definition TEXT NOT NULL, stopped_because TEXT NOT NULL)""",
    )


STEPS: dict[str, Callable[[Connection], bool | None]] = {
    step.__name__: step
    for step in (
        declare_format_2,
        add_blobs,
        move_documents_to_blobs,
        move_uploads_to_blobs,
        add_versions,
        add_collections,
        add_verifications,
        add_tables,
    )
}


def _execute(connection: Connection, *statements: str) -> None:
    for statement in statements:
        connection.execute(text(statement))


def _put(connection: Connection, blob: Blob) -> str:
    statement = "INSERT INTO research_blobs VALUES (:digest, :content) ON CONFLICT DO NOTHING"
    connection.execute(text(statement), blob._asdict())
    return blob.digest
