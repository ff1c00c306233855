import pytest

from sources.web.caller import BACK_OFF_SECONDS
from tests.cli.conftest import research, set_variables
from tests.graph.conftest import serve

__all__ = ["research", "serve", "set_variables"]


@pytest.fixture
def no_waits(monkeypatch):
    monkeypatch.setattr("llm.request.FIRST_WAIT", 0)
    monkeypatch.setattr("sources.web.caller.BACK_OFF_SECONDS", (0,) * len(BACK_OFF_SECONDS))
