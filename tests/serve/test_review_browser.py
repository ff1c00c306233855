"""Reviewing a report in Chromium: its evidence, decisions on it, and its versions."""

import asyncio
import re
from pathlib import Path

from formats.html import to_html
from models.report import Report
from runs.cancelling import cancel_and_wait
from runs.stored import Runs
from tests.serve.browsing import PHONE, expect, in_browser, press, visit
from tests.serve.freezers import (
    DIFFERENCE,
    PARAPHRASE,
    REMARK,
    UNJUDGED,
    WRONG,
    write_report,
)
from tests.servers.editor import Editor, edit
from tests.versions.memo import TURBINES, change_page, write_memo

pytestmark = in_browser

# The middle of each mark, in points from the top left corner of a letter page.
MIDDLES = """(marks) => marks.map((mark) => [
  (mark.offsetLeft + mark.offsetWidth / 2) / mark.parentNode.offsetWidth * 612,
  (mark.offsetTop + mark.offsetHeight / 2) / mark.parentNode.offsetHeight * 792,
])"""


def sentence(page, text):
    return page.locator(".report :is(.claim, [data-sentence-id])", has_text=text).first


async def click(page, text):
    await sentence(page, text).click(position={"x": 3, "y": 8})


async def marked_cells(page, count):
    """Of the survey's table, each as its row and column."""
    marks = page.locator(".sheet mark")
    await expect(marks).to_have_count(count)
    for mark in await marks.all():
        await expect(mark).to_be_in_viewport(ratio=1)
    middles = await marks.evaluate_all(MIDDLES)
    return [(round((y - 557) / 13), sum(x > edge for edge in (200, 320, 440))) for x, y in middles]


async def test_the_original_stands_beside_each_kind_of_claim(serve, world, page):
    panel = page.locator("#panel")
    async with serve() as client:
        run = await write_report(client, world)
        await visit(page, client, run)
        await page.locator(".report td", has_text=re.compile(r"^12\b")).click()
        assert await marked_cells(page, 4) == [(2, 0), (2, 1), (2, 2), (2, 3)]
        await expect(panel.locator("figcaption")).to_have_text("Page 7 (PDF page 2)")
        await expect(panel.locator("dd")).to_have_text(["Cryotherm", "9,650", "-28 C", "12"])
        await expect(panel.locator("dl [aria-current] > *")).to_have_text(["Warranty", "12"])
        await press(page, "Next page")
        await expect(panel.locator("figcaption span").last).to_have_text("Page 8 (PDF page 3)")
        await press(page, "Text")
        await expect(panel.locator("td mark")).to_have_text(["Cryotherm", "9,650", "-28 C", "12"])
        await press(page, "Page")

        await click(page, DIFFERENCE)
        await expect(panel.get_by_label("Calculation")).to_contain_text("9650 - 8400 = 1250")
        assert sorted(await marked_cells(page, 2)) == [(1, 1), (2, 1)]
        await panel.get_by_role("button", name="8,400 Polaris 2012, Price").click()
        assert await marked_cells(page, 1) == [(1, 1)]

        await sentence(page, REMARK).dispatch_event("click")
        await expect(panel.locator(".verdict")).to_have_text("no verdict")
        await expect(panel.locator(".sheet")).to_have_count(0)
        await page.go_back()
        await expect(panel).to_be_hidden()
        assert page.url.endswith(run.removeprefix("/api"))
        async with page.context.expect_page() as opening:
            await page.locator("a.marker").first.click(modifiers=["Control"])
        await expect((await opening.value).locator(".report h1")).to_have_text("Choosing a freezer")

        await page.set_viewport_size(PHONE)
        await sentence(page, PARAPHRASE).dispatch_event("click")
        deciding = ["Cryotherm", "engineers will arrive", "48 hours"]
        await expect(panel.locator(".gist mark")).to_have_text(deciding)
        await expect(panel.locator("figcaption span")).to_have_text("Page 8 (PDF page 3)")
        await expect(panel.locator(".sheet mark").last).to_be_in_viewport(ratio=1)
        await press(page, "Text")
        await expect(panel.locator(".text mark")).to_have_text(deciding)
        await expect(panel.locator(".text mark").last).to_be_in_viewport(ratio=1)
        assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        report = Report(**(await client.get(run)).json()["result"]["document"])
    assert page.faults == []

    export = Path("report.html").absolute()
    export.write_text(to_html(report), encoding="utf-8")
    await page.goto(export.as_uri())
    await page.locator("td .marker").first.click()
    await expect(page.locator("mark:visible")).to_have_text(["Cryotherm | 9,650 | -28 C | 12"])


async def test_stepping_accepting_and_editing_with_a_queue(serve, world, page, in_postgres):
    from runs.worker import work

    panel, counts, keys = page.locator("#panel"), page.locator(".counts button"), page.keyboard
    async with serve() as client:
        worker = asyncio.create_task(work(1, lambda _: None))
        try:
            await visit(page, client, await write_report(client, world))
            await expect(counts).to_have_text(["1 flagged", "1 never judged"])
            for key, text in [("n", WRONG), ("n", UNJUDGED), ("n", WRONG), ("p", UNJUDGED)]:
                await keys.press(key)
                await expect(panel.locator(".sentence")).to_have_text(text)
            await keys.press("a")
            await keys.type("Heard <b>it</b>")
            await keys.press("Tab")
            await keys.type("Ann Berg\n")
            await expect(counts).to_have_text(["1 flagged", "0 never judged", "1 accepted"])
            await expect(panel.locator(".acceptance")).to_contain_text("Heard <b>it</b>")
            await keys.press("u")
            await expect(counts).to_have_text(["1 flagged", "1 never judged"])
            await press(page, "Accept…")
            await keys.type("Measured\n")
            await expect(sentence(page, UNJUDGED)).to_contain_text("accepted by Ann Berg")

            await keys.press("n")
            await keys.press("e")
            await page.get_by_label("The sentence").fill(WRONG.replace("61", "52"))
            await keys.press("Enter")
            await expect(page.locator(".changes :is(del, ins)")).to_have_text(["61", "52"])
            await expect(counts).to_have_text(["0 flagged", "0 never judged", "1 accepted"])
            await page.locator(".changes").get_by_role("button", name="Evidence").click()
            await expect(panel.locator(".verdict")).to_have_text("quoted")
            await expect(panel.locator(".sheet mark")).to_be_in_viewport()

            await page.get_by_role("cell", name="7,120").click()
            await press(page, "Edit…")
            await page.get_by_label("Warranty").fill("63")
            await press(page, "Save as a new version")
            await expect(page.get_by_role("row", name="Borealis")).to_contain_text("unsupported")
            await page.get_by_role("link", name="Version 1").click()
            await expect(page.get_by_label("Versions")).to_have_text("Version123Not the latest")
            await expect(sentence(page, WRONG)).to_be_visible()
        finally:
            await cancel_and_wait(worker)
    assert page.faults == []


async def test_revising_and_refreshing(serve, world, page):
    changes, version = page.locator(".changes"), page.locator(".versions [aria-current]")
    async with Runs() as runs:
        memo = await write_memo(runs, world)
    async with serve() as client:
        await visit(page, client, f"/runs/{memo.run_id}")
        world.model.reply = Editor(edit("drop", "Sun"))
        await page.set_viewport_size({"width": 1400, "height": 500})
        await press(page, "1 flagged")
        await expect(page.locator(".chosen")).to_be_in_viewport()
        await page.keyboard.press("r")
        await page.keyboard.press("Enter")
        await expect(changes.locator("del", has_text="71 hectares")).to_be_visible()
        assert "Revise only this sentence: “Askoy covers 71" in world.calls("RevisionPlan")[0].user

        world.model.reply = Editor(edit("drop", "Cable"))
        await press(page, "Revise…")
        await page.keyboard.type("Drop the cable\n")
        await expect(changes).to_contain_text("Drop the cable")
        await press(page, "Edit the text…")
        markdown = page.get_by_label("The report, as Markdown")
        await markdown.fill((await markdown.input_value()).replace("in 2019", "in 1919"))
        await press(page, "Make a new version")
        await expect(changes.locator("ins")).to_have_text("1919.")

        change_page(world, "/veldra", "42", "45")
        await press(page, "Refresh…")
        await press(page, "Only check the sources")
        stale = page.locator(".findings li", has_text=TURBINES).first
        await expect(stale.locator("del, ins")).to_have_text(["42", "45"])
        await press(page, "Refresh")
        await expect(version).to_have_text("5")
        await changes.locator("summary").click()
        await expect(changes.locator(".passage-change ins").first).to_have_text("45")

        text = (
            f"Veldra has 45 wind turbines [1]. It snows there [2][3].\n\n[1] {world.web.url}/veldra"
        )
        text += f"\n[2] {world.web.url}/gone\n[3] {world.web.url}/lost"
        verified = (await client.post("/api/verifications", json={"text": text})).json()
        await visit(page, client, f"/runs/{verified['run_id']}")
        await press(page, "1 flagged")
        await expect(page.locator("#panel .dead")).to_contain_text(["/gone", "/lost"])
        await expect(page.locator("#panel")).not_to_contain_text("veldra")
        await expect(page.locator("#panel footer button")).to_have_text([re.compile("Accept")])
    assert page.faults == []
