"""The page as a person uses it. A module of browser tests sets `pytestmark = in_browser`."""

import io

import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate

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
    style, file = getSampleStyleSheet()["BodyText"], io.BytesIO()
    parts = [part for text in pages for part in (PageBreak(), Paragraph(text, style))]
    SimpleDocTemplate(file, invariant=True).build(parts[1:])
    return file.getvalue()
