import threading
from contextlib import asynccontextmanager

import httpx
import pytest
import pytest_asyncio

from models.settings import Settings
from tests.runs.conftest import world  # noqa: F401
from tests.servers.chromium import find_chromium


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


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser():
    from tests.serve.browsing import PATIENCE, expect, playwright

    chromium = find_chromium()
    expect.set_options(timeout=PATIENCE)
    async with playwright.async_playwright() as driver:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = await driver.chromium.launch(executable_path=chromium, args=[only_loopback])
        yield browser
        await browser.close()


@pytest_asyncio.fixture(loop_scope="session")
async def page(browser):
    """A tab of a new profile. Dialogs, uncaught errors and console errors collect in `page.faults`.

    `page.context.new_page()` opens another tab, whose errors collect there too.
    """
    from tests.serve.browsing import DESKTOP, PATIENCE

    # With no graphics card, the spinners of live tabs keep the processor busy.
    context = await browser.new_context(viewport=DESKTOP, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE)
    page = await context.new_page()
    page.faults = []
    context.on("console", lambda said: said.type == "error" and page.faults.append(said.text))
    context.on("weberror", lambda failure: page.faults.append(failure.error))
    page.on("dialog", lambda dialog: page.faults.append(dialog) or dialog.dismiss())
    yield page
    await context.close()
