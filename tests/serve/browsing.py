"""The page as a person uses it. A module of browser tests sets `pytestmark = in_browser`."""

from textwrap import wrap

import pytest

from tests.documents.pdf_samples import drawn, lines

playwright = pytest.importorskip("playwright.async_api", reason="needs Playwright (the dev extra)")
expect = playwright.expect

# One browser serves every test, so they run on the event loop that it was started on.
in_browser = pytest.mark.asyncio(loop_scope="session")

DESKTOP = {"width": 1400, "height": 900}
PHONE = {"width": 360, "height": 740}
PATIENCE = 60_000


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).click()


async def visit(page, client, run=""):
    """Opens the first view, or the run with that path in the API."""
    await page.goto(
        f"{client.base_url}#{run.removeprefix('/api')}" if run else str(client.base_url)
    )


def upload(name, content):
    """For `set_input_files`."""
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def pdf(*pages):
    """A PDF with one paragraph on each page."""
    wrapped = ([line for part in text.split("\n") for line in wrap(part, 95)] for text in pages)
    return drawn(*(lines(90, *page) for page in wrapped))
