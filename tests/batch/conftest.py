import pytest

from tests.batch.companies import ANALYST, pages
from tests.cli.conftest import research  # noqa: F401
from tests.graph.conftest import serve  # noqa: F401


@pytest.fixture
def world(serve):  # noqa: F811
    """The scripted model, and a page on each company."""
    return serve(ANALYST, pages(12))
