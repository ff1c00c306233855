"""Runs in PostgreSQL, shared by any number of machines."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import sleep
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from sqlalchemy import Connection, Table, create_engine, text
from sqlalchemy.dialects.postgresql import Insert, insert

from models.errors import SettingsError
from models.evidence import content_id

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.checkpoint.serde.base import SerializerProtocol

SILENT_SECONDS = 15  # after which the server takes a frozen or cut-off process for dead
OUTAGE_SECONDS = 120  # how long a lost database is waited for
_SECONDS_BETWEEN_PINGS = 0.5
_SETTING_UP = "setting up"
# Lost connections, deadlocks, restarts, no free connection, a transaction left idle.
_TEMPORARY_STATES = ("08", "40", "57P", "53300", "25P03")
_IS_LOCKED = text("""
    SELECT count(*) FROM pg_locks JOIN pg_database ON pg_database.oid = database
    WHERE locktype = 'advisory' AND granted AND datname = current_database()
      AND (classid::bigint << 32 | objid::bigint) = :key
""")


class Postgres:
    """A `Backend` with five connections at most: four for work and one that holds the locks."""

    threads = 4
    errors: tuple[type[Exception], ...] = (psycopg.Error,)

    def __init__(self, url: str) -> None:
        try:
            given = conninfo_to_dict(url.replace("postgresql+psycopg:", "postgresql:", 1))
        except psycopg.Error:  # whose message would quote the password
            raise SettingsError(
                "RESEARCH_DATABASE_URL must read postgresql://user:password@host:port/database"
            ) from None
        defaults = {"connect_timeout": 10, "tcp_user_timeout": 30_000, "keepalives_idle": 15}
        self._address = make_conninfo("", **{**defaults, **given})
        self._ever_connected = False
        self._locks = _Locks(self)
        self.engine = create_engine(
            "postgresql+psycopg://",
            creator=lambda: self.connect("idle_in_transaction_session_timeout", autocommit=False),
            pool_size=self.threads,
        )

    def connect(self, timeout_setting: str, *, autocommit: bool) -> psycopg.Connection[Any]:
        connection = psycopg.connect(self._address, autocommit=True, client_encoding="utf8")
        try:
            connection.execute(
                "SELECT set_config(%s, %s, false)", [timeout_setting, f"{SILENT_SECONDS}s"]
            )
        except psycopg.Error:
            connection.close()
            raise
        connection.autocommit, self._ever_connected = autocommit, True
        return connection

    def explain(self, error: BaseException) -> str:
        cause = str(error).partition("\n")[0]
        return f"Cannot use the database: {cause}. Check the server and RESEARCH_DATABASE_URL."

    def worth_retrying(self, error: BaseException, seconds_waited: float) -> bool:
        state: str | None = getattr(error, "sqlstate", None)
        lost = isinstance(error, psycopg.OperationalError)
        is_temporary = state.startswith(_TEMPORARY_STATES) if state else lost
        return is_temporary and self._ever_connected and seconds_waited < OUTAGE_SECONDS

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        # Waiting inside the server would deadlock with CREATE INDEX CONCURRENTLY.
        while not self.lock(_SETTING_UP):
            sleep(0.05)
        try:
            yield
        finally:
            self.unlock(_SETTING_UP)

    def remove(self, transaction: Callable[[], None]) -> None:
        transaction()

    def begin_writing(self, connection: Connection) -> None:
        """Row locks do that here."""

    def insert(self, table: Table) -> Insert:
        return insert(table)

    def saver(
        self, connection: Connection, serde: "SerializerProtocol"
    ) -> "BaseCheckpointSaver[str]":
        from langgraph.checkpoint.postgres import PostgresSaver

        return PostgresSaver(driver_of(connection), serde=serde)

    def set_up_checkpoints(self) -> None:
        from langgraph.checkpoint.postgres import PostgresSaver

        with self.connect("idle_session_timeout", autocommit=True) as connection:
            PostgresSaver(connection).setup()

    def lock(self, run_id: str) -> bool:
        return self._locks.take(_key(run_id))

    def unlock(self, run_id: str) -> None:
        self._locks.release(_key(run_id))

    def is_locked(self, connection: Connection, run_id: str) -> bool:
        return bool(connection.scalar(_IS_LOCKED, {"key": _key(run_id)}))

    def close(self) -> None:
        self._locks.close()
        self.engine.dispose()


def driver_of(connection: Connection) -> psycopg.Connection[Any]:
    driver = connection.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    return driver


def _key(name: str) -> int:
    return int(content_id("research-graph", name), 16) >> 1


class _Locks:
    """Advisory locks on one session. A thread keeps it alive, and retakes them after a restart."""

    def __init__(self, backend: Postgres) -> None:
        self._backend = backend
        self._held: set[int] = set()
        self._session: psycopg.Connection[Any] | None = None
        self._one_at_a_time = threading.Lock()
        self._closing = threading.Event()
        self._pinger = threading.Thread(target=self._ping_until_closed, name="locks", daemon=True)
        self._pinger.start()

    def take(self, key: int) -> bool:
        with self._one_at_a_time:
            if key in self._held or not _try_lock(self._live_session(), key):
                return False
            self._held.add(key)
            return True

    def release(self, key: int) -> None:
        with (
            self._one_at_a_time,
            suppress(psycopg.OperationalError),
        ):  # a lost session holds no lock
            self._held.discard(key)
            if self._session:
                self._session.execute("SELECT pg_advisory_unlock(%s)", [key])

    def close(self) -> None:
        self._closing.set()
        self._pinger.join()
        if self._session:
            self._session.close()

    def _ping_until_closed(self) -> None:
        while not self._closing.wait(_SECONDS_BETWEEN_PINGS):
            with self._one_at_a_time, suppress(psycopg.Error):
                if self._held:
                    self._live_session().execute("SELECT 1")

    def _live_session(self) -> psycopg.Connection[Any]:
        if self._session is None or self._session.closed:
            self._session = self._backend.connect("idle_session_timeout", autocommit=True)
            for key in self._held:  # if another process has it now, the run's next write fails
                _try_lock(self._session, key)
        return self._session


def _try_lock(session: psycopg.Connection[Any], key: int) -> bool:
    return session.execute("SELECT pg_try_advisory_lock(%s)", [key]).fetchone() == (True,)
