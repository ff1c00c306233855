"""Every test runs in an empty folder, with no keys, and can reach only loopback."""

import gc
import ipaddress
import os
import socket
import tempfile

import pytest
from hypothesis import settings

from documents.workers import usable_cores
from sources.web.caller import BACK_OFF_SECONDS
from tests.servers.postgres import PostgresServer, why_no_postgres
from tests.servers.variables import SERVICE_VARIABLE

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # as on the command line
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each new process would compile our source


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    for name in filter(SERVICE_VARIABLE.fullmatch, list(os.environ)):
        monkeypatch.delenv(name)
    base = tmp_path_factory.getbasetemp()  # its `mktemp` would list all the earlier folders
    monkeypatch.setenv("RESEARCH_HOME", tempfile.mkdtemp(prefix="home", dir=base))
    monkeypatch.chdir(tempfile.mkdtemp(prefix="work", dir=base))
    resolve, connect = socket.getaddrinfo, socket.socket.connect

    def resolve_loopback(host, *args, **kwargs):
        if host is not None and not _is_loopback(host):
            raise socket.gaierror(socket.EAI_NONAME, "tests reach only loopback")
        return resolve(host, *args, **kwargs)

    def connect_loopback(self, address):
        if isinstance(address, tuple) and not _is_loopback(address[0]):
            raise OSError("tests reach only loopback")
        return connect(self, address)

    def refuse_ddgs(*args, **kwargs):
        raise OSError("tests reach only loopback")

    monkeypatch.setattr("ddgs.DDGS", refuse_ddgs)  # it connects in native code, past the guard
    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)
    monkeypatch.setattr(socket.socket, "connect", connect_loopback)


@pytest.fixture(autouse=True)
def no_back_off(monkeypatch):
    """A failed request is tried again at once."""
    monkeypatch.setattr("llm.request.FIRST_WAIT", 0)
    monkeypatch.setattr("sources.web.caller.BACK_OFF_SECONDS", (0,) * len(BACK_OFF_SECONDS))


@pytest.fixture(scope="session")
def postgres():
    if reason := why_no_postgres():
        pytest.skip(reason)
    with PostgresServer() as server:
        yield server


@pytest.fixture
def in_postgres(postgres, monkeypatch):
    monkeypatch.setenv("RESEARCH_DATABASE_URL", postgres.new_database())


@pytest.fixture(params=["sqlite", "postgres"])
def either_database(request):
    if request.param == "postgres":
        request.getfixturevalue("in_postgres")


def _is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def pytest_xdist_auto_num_workers():
    """One more than there are cores, to fill the time in which a test waits."""
    return None if "PYTEST_XDIST_AUTO_NUM_WORKERS" in os.environ else usable_cores() + 1


def pytest_collection_finish():
    gc.freeze()  # what the imports made never dies


def pytest_sessionfinish(session):
    """CI installs everything, so a skip there hides a test."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("FAIL_ON_SKIP") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
