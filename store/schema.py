"""The stored format, the same in SQLite and PostgreSQL. Structured values are JSON text.

The format also covers the models whose JSON is stored, and the names of the graph's nodes.

- A new setting, optional field or type of event needs nothing: other versions pass it over.
- A change to the tables needs a step in store/migration_steps.py.
- Whatever an earlier release would misread, such as a new status or rows that have moved, needs a
  step that raises the stored version, a new `FORMAT_VERSION`, and new files in tests/runs/stores.
"""

from sqlalchemy import (
    Boolean,
    Column,
    Date,
    DateTime,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

FORMAT_VERSION = 2

metadata = MetaData()

store_format = Table("research_format", metadata, Column("version", Integer, primary_key=True))

migrations = Table("research_migrations", metadata, Column("name", Text, primary_key=True))

blobs = Table(
    "research_blobs",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

runs = Table(
    "research_runs",
    metadata,
    Column("run_id", Text, primary_key=True),
    Column("created_at", DateTime, nullable=False, index=True),  # UTC
    Column("today", Date, nullable=False),
    Column("status", Text, nullable=False),
    Column("owner", Text),  # the token of the only lease that may write
    Column("stop_requested", Boolean, nullable=False, default=False),
    Column("queued", Boolean, nullable=False, default=False),  # some worker should carry it on
    Column("batch_key", Text),  # the id of the input's path, a dot, the id of the settings
    Column("row_key", Text),  # the id of the question, a dot, the attempt from 1
    Column("follows", Text),
    Column("query", Text, nullable=False),
    Column("usage", Text, nullable=False, default="{}"),
    Column("settings", Text, nullable=False),
    Column("plan", Text),
    Column("pause", Text),
    Column("reply", Text),  # to the pause, until a checkpoint holds it
    Column("result", Text),
    Column("earlier", Text),  # what a follow-up or a new version starts from
    Column("evidence", Text),  # what a follow-up of this run would start from
    Column("version", Integer, nullable=False, server_default="1"),
    Column("previous_version", Text, index=True),
    Column("verifies", Text),  # the upload that is a report to check; then no graph runs
    UniqueConstraint("batch_key", "row_key"),
)


def _run_id() -> Column[str]:
    return Column("run_id", ForeignKey(runs.c.run_id, ondelete="CASCADE"), primary_key=True)


journal = Table(
    "research_journal",
    metadata,
    _run_id(),
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("written_on", Date, nullable=False),
    Column("entry", Text, nullable=False),
)

events = Table(
    "research_events",
    metadata,
    _run_id(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("event", Text, nullable=False),
)

documents = Table(
    "research_documents",
    metadata,
    _run_id(),
    Column("source_id", Text, primary_key=True, index=True),
    Column("url", Text, nullable=False),
    Column("read_on", Date, nullable=False),
    Column("stored_at", DateTime, nullable=False),  # UTC
    Column("from_memory", Boolean, nullable=False),
    Column("description", Text, nullable=False),  # the document without its passages
    Column("digest", ForeignKey(blobs.c.digest), nullable=False, index=True),  # of its passages
)

# The bytes of a run's PDFs. A source finds its own by `Source.digest`.
originals = Table(
    "research_originals",
    metadata,
    _run_id(),
    Column("digest", ForeignKey(blobs.c.digest), primary_key=True, index=True),
)

uploads = Table(
    "research_uploaded_files",
    metadata,
    _run_id(),
    Column("name", Text, primary_key=True),
    Column("is_read", Boolean, nullable=False),
    Column("digest", ForeignKey(blobs.c.digest), nullable=False, index=True),
)

# What was read of an uploaded file. Its name counts, as it gives the format and perhaps the title.
readings = Table(
    "research_readings",
    metadata,
    Column("digest", ForeignKey(blobs.c.digest, ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("stamp", Text, nullable=False),
    Column("summary", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),  # the document, compressed
)

collections = Table(
    "research_collections",
    metadata,
    Column("collection_id", Text, primary_key=True),
    Column("name", Text, nullable=False),
)

collection_files = Table(
    "research_collection_files",
    metadata,
    Column("collection_id", ForeignKey(collections.c.collection_id), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("is_read", Boolean, nullable=False),
    Column("digest", ForeignKey(blobs.c.digest), nullable=False, index=True),
)

# A table of the web page. Its rows are the runs whose `batch_key` is "table " and its id.
tables = Table(
    "research_tables",
    metadata,
    Column("table_id", Text, primary_key=True),
    Column("created_at", DateTime, nullable=False),  # UTC
    Column("title", Text, nullable=False),
    Column("definition", Text, nullable=False),
    Column("stopped_because", Text, nullable=False, default=""),
)

# Derived from the documents, when a run first asks for memory.
memory = Table(
    "research_memory",
    metadata,
    Column("digest", ForeignKey(blobs.c.digest, ondelete="CASCADE"), primary_key=True),
    Column("terms", Text, nullable=False),
)
