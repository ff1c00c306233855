import threading
from contextlib import asynccontextmanager

import httpx
import pytest

from models.settings import Settings
from tests.runs.conftest import world  # noqa: F401


@pytest.fixture
def gate(world):  # noqa: F811
    """The model answers no worker until this is set, which holds a run in its first phase."""
    opened, analyst = threading.Event(), world.model.reply

    def reply(call):
        if call.schema.startswith("Findings"):
            opened.wait(60)
        return analyst(call)

    world.model.reply = reply
    yield opened
    opened.set()


@pytest.fixture
def serve():
    """`async with serve(**settings) as client`: a real uvicorn on loopback."""
    for package in ("fastapi", "python_multipart", "uvicorn"):
        pytest.importorskip(package, reason="needs the serve extra")
    from frontends.web.server import serving

    @asynccontextmanager
    async def serve(*, host="127.0.0.1", port=0, concurrency=8, **settings):
        async with (
            serving(Settings(**settings), host, port, concurrency) as (address, _),
            httpx.AsyncClient(base_url=address, timeout=60) as client,
        ):
            yield client

    return serve
