"""The little that differs between SQLite and PostgreSQL."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Protocol

from sqlalchemy import Connection, Engine, Table

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.checkpoint.serde.base import SerializerProtocol
    from sqlalchemy.dialects import postgresql, sqlite


class Backend(Protocol):
    """Every method blocks."""

    engine: Engine
    threads: int
    errors: tuple[type[Exception], ...]  # of the driver

    def explain(self, error: BaseException) -> str:
        """The cause and the remedy, without a password."""

    def worth_retrying(self, error: BaseException, seconds_waited: float) -> bool:
        """Whether the failure may pass by itself."""

    def setting_up(self) -> AbstractContextManager[object]:
        """Keeps other processes from creating or migrating tables meanwhile."""

    def remove(self, transaction: Callable[[], None]) -> None:
        """Carries out a transaction that deletes, on a full disk too if it can be done."""

    def begin_writing(self, connection: Connection) -> None:
        """Starts a transaction in which what is read stays true."""

    def insert(self, table: Table) -> "sqlite.Insert | postgresql.Insert":
        """An insert that takes ON CONFLICT."""

    def saver(
        self, connection: Connection, serde: "SerializerProtocol"
    ) -> "BaseCheckpointSaver[str]":
        """LangGraph's checkpointer, working inside the connection's transaction."""

    def set_up_checkpoints(self) -> None:
        """Creates or migrates the checkpointer's own tables."""

    def lock(self, run_id: str) -> bool:
        """Takes the run's lock if it is free. It is lost when this process dies."""

    def unlock(self, run_id: str) -> None:
        """Gives the lock back, even when the database is out of reach."""

    def is_locked(self, connection: Connection, run_id: str) -> bool:
        """Whether any live process holds the lock."""

    def close(self) -> None:
        """Closes every connection."""
