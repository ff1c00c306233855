"""A throwaway PostgreSQL cluster on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path

PASSWORD = "loopback-database-password"


def _programs():
    on_path = [Path(found).resolve()] if (found := shutil.which("initdb")) else []
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    return next((initdb.parent for initdb in on_path + debian), None)


def why_no_postgres():
    """The reason to skip a test that needs PostgreSQL, or ""."""
    if not find_spec("procrastinate"):
        return 'needs the postgres extra: pip install ".[postgres]"'
    return "" if _programs() else "needs PostgreSQL's initdb: apt-get install postgresql"


class PostgresServer:
    """`with PostgresServer() as server`, then `server.new_database()` for an empty one's URL."""

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self._run("initdb", "-U", "research", "-A", "trust", "-E", "UTF8", "--locale=C", "-N")
        with (self._folder / "data/postgresql.conf").open("a", encoding="utf-8") as file:
            file.write(f"port={self._port}\nlisten_addresses='127.0.0.1'\n")
            file.write("unix_socket_directories=''\nfsync=off\n")
        self.start()
        return self

    def __exit__(self, *_):
        self._run("pg_ctl", "stop", "-m", "immediate")
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "-l", "log")

    def stop(self):
        self._run("pg_ctl", "stop", "-m", "fast")

    def new_database(self):
        import psycopg

        name = f"runs_{secrets.token_hex(4)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database):
        return f"postgresql://research:{PASSWORD}@127.0.0.1:{self._port}/{database}"

    def _run(self, program, *arguments):
        subprocess.run(
            [_programs() / program, "-D", "data", *arguments],
            cwd=self._folder,
            user=self._user,
            stdout=subprocess.DEVNULL,
            check=True,
        )
