"""The page, in Chromium."""

import re
from pathlib import Path

import pytest

from tests.serve.browsing import expect, in_browser, press
from tests.servers.analyst import Analyst
from tests.servers.islands import QUESTION, TWO_PHASES

pytestmark = in_browser

HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script>"
NOTES = (
    f"Notes on the quay.\n\nThe harbour crane lifts 85 tonnes, says {HOSTILE} its plate.\n\n"
    + "\n\n".join(
        f"Gulls nest on the roof of shed {'ab' * n}, and nobody minds." for n in range(40)
    )
)


@pytest.fixture
def curious(world):
    """A model that asks a question before it plans."""
    asking = {"questions": [f"Which years? {HOSTILE}"]}
    world.model.reply = Analyst(
        TWO_PHASES, override=lambda call: asking if call.schema == "Clarification" else None
    )


async def test_from_upload_to_download(serve, world, curious, gate, page):
    question, main, panel = f"{QUESTION} {HOSTILE}", page.locator("main"), page.locator("#panel")
    async with serve() as client:
        await page.goto(str(client.base_url))
        await page.get_by_label("Your question").fill(question)
        upload = {"name": "<b>notes.txt", "mimeType": "text/plain", "buffer": NOTES.encode()}
        await page.locator("[type=file]").set_input_files(upload)
        await expect(page.get_by_label("Search the web")).not_to_be_checked()
        await page.get_by_label("Search the web").check()
        await page.get_by_label("approve the plan").check()
        await page.reload()
        await expect(page.get_by_label("Your question")).to_have_value(question)
        await expect(page.get_by_label("Documents")).to_contain_text("<b>notes.txt")
        await page.get_by_label("Your question").press("Enter")

        await page.get_by_label(f"Which years? {HOSTILE}").fill("The last ten")
        await press(page, "Continue")
        await press(page, "Remove the task Askoy solar")
        await page.get_by_role("button", name="Add a task").first.click()
        await page.keyboard.type("Harbour crane")
        await page.reload()
        await press(page, "Approve and start")

        working = page.locator(".tasks li", has=page.get_by_label("Working"))
        for _ in range(2):
            await expect(working).to_contain_text(["Veldra wind", "Norvik tides", "Harbour crane"])
            await expect(main).to_contain_text(re.compile(r"sources read · .* tokens · \$0\.0"))
            await expect(page.get_by_role("heading", level=1)).to_have_text(question)
            await page.reload()
        await press(page, "Stop")
        await press(page, "Resume")
        gate.set()

        crane = main.locator(".claim", has_text=re.compile("^The harbour crane")).first
        await crane.click()
        await expect(panel.locator(".verdict")).to_have_text(re.compile("^(quoted|supported)$"))
        await expect(panel.locator(".cited")).to_contain_text(HOSTILE)
        await expect(panel.locator(".cited")).to_be_in_viewport()
        await expect(panel.locator(".text")).to_contain_text(f"shed {'ab' * 39},")
        await page.keyboard.press("Escape")
        await expect(panel).to_be_hidden()
        await (
            main.locator(".claim", has_text=re.compile("^Veldra has 42"))
            .locator(".marker")
            .first.press("Enter")
        )
        await expect(panel.get_by_role("link")).to_have_attribute("href", f"{world.web.url}/veldra")
        await expect(panel.locator("mark")).to_have_text("Veldra has 42 wind turbines.")
        assert await page.locator(":is(#side, main, #panel) :is(img, script, b)").count() == 0

        await page.get_by_label("Follow-up question").fill("When was the cable laid?")
        await press(page, "Ask")
        await expect(main.get_by_role("link", name="Earlier question")).to_be_visible()
        await main.get_by_text("Download").click()
        async with page.expect_download() as saving:
            await page.get_by_role("button", name="Markdown").click()
        download = await saving.value
        assert download.suggested_filename.startswith("when_was_the_cable_laid")
        assert "2022" in Path(await download.path()).read_text(encoding="utf-8")

        await page.get_by_label("Search past runs").fill("veldra")
        await expect(page.locator("#past .question")).to_have_text([question])
        await page.get_by_role("link", name="Verify a report").click()
        await page.get_by_label("The report").fill(
            f"Veldra has 77 wind turbines [1].\n\n[1] {world.web.url}/veldra"
        )
        await press(page, "Verify")
        await main.locator(".mark").first.press("Enter")
        await expect(panel.locator(".verdict")).to_have_text("unsupported")
        await expect(panel.locator(".cited")).to_contain_text("42 wind turbines")
        await press(page, "Stored text")
        await expect(panel.locator(".text")).to_contain_text("avoids jargon")
        assert page.faults == []
    assert "The last ten" in world.calls("Plan")[0].user


async def test_an_open_phone_page_gets_through_a_token_and_a_restart(
    serve, gate, page, monkeypatch
):
    monkeypatch.setenv("RESEARCH_SERVE_TOKEN", "a-token-of-the-tests")
    await page.set_viewport_size({"width": 360, "height": 740})
    async with serve() as client:
        await page.goto(str(client.base_url))
        await page.get_by_label("Access token").fill("a-token-of-the-tests")
        await press(page, "Continue")
        await page.get_by_label("Your question").fill(QUESTION)
        await press(page, "Research")
        await expect(page.get_by_label("Working")).to_have_count(3)
    await expect(page.get_by_role("alert")).to_contain_text("connection to the server is lost")
    async with serve(port=client.base_url.port):
        await press(page, "Resume")
        gate.set()
        await page.locator(".claim .marker").first.click()
        await expect(page.locator(".cited")).to_be_in_viewport()
        assert await page.evaluate("document.documentElement.scrollWidth") <= 360
