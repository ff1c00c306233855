import pytest

from runs.stored import Runs
from tests.cli.conftest import research  # noqa: F401
from tests.runs.conftest import world  # noqa: F401
from tests.versions.memo import write_memo


@pytest.fixture
async def runs(world):  # noqa: F811
    async with Runs() as runs:
        yield runs


@pytest.fixture
async def memo(runs, world):  # noqa: F811
    """The first version's record. The model and the web have forgotten what it asked of them."""
    return await write_memo(runs, world)
