import pytest

from runs.dispatch import InProcess
from tests.servers.islands import services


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
