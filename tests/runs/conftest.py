import pytest

from runs.dispatch import InProcess
from tests.servers.islands import services
from tests.servers.postgres import PostgresServer, why_no_postgres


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


@pytest.fixture
async def store(either_database):
    async with InProcess(1) as runs:
        yield runs.store


@pytest.fixture
def world(monkeypatch):
    """The scripted model and web, as this process's services. Set `world.model.reply` to steer."""
    with services(raw_content=False) as servers:
        for name, value in servers.variables.items():
            monkeypatch.setenv(name, value)
        yield servers
