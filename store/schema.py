"""The stored format, the same in SQLite and PostgreSQL. Structured values are JSON text.

The format also covers the models whose JSON is stored, and the names of the graph's nodes. Raise
`FORMAT_VERSION` whenever an earlier release could not read what is written: a new setting, event
type or status is enough. Then migrate in `Database.open`, and add to tests/runs/stores.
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

FORMAT_VERSION = 1

metadata = MetaData()

store_format = Table("research_format", metadata, Column("version", Integer, primary_key=True))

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
    Column("earlier", Text),  # what a follow-up starts from
    Column("evidence", Text),  # what a follow-up of this run would start from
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

uploads = Table(
    "research_uploads",
    metadata,
    _run_id(),
    Column("name", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

# Derived from the journal's documents, when a run first asks for memory.
memory = Table(
    "research_memory",
    metadata,
    _run_id(),
    Column("source_id", Text, primary_key=True),
    Column("terms", Text, nullable=False),
)
