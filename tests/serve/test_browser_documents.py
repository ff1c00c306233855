"""Documents on the page: the form, collections, deleting and tables."""

import re
import threading
from pathlib import Path

from openpyxl import load_workbook

from runs.stored import Runs, store_of
from tests.batch.contracts import CLERK, COLUMNS
from tests.documents.samples import pdf
from tests.runs.helpers import stored_bytes, tables_in_use
from tests.serve.browsing import PHONE, expect, in_browser, press, upload, visit
from tests.serve.collecting import BROKEN, CONTRACTS, FEE, collect

pytestmark = in_browser

LONG = "Service contract between the harbour board and the Birch company, {} version.pdf"
MAIL = (
    b"Message-ID: <1@example.org>\nSubject: Keys\nMIME-Version: 1.0\n"
    b"Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/plain\n\n"
    b"The keys are with the porter.\n--b\nContent-Type: application/octet-stream\n"
    b'Content-Disposition: attachment; filename="plan.doc"\n\n\xd0\xcf\x11\xe0\n--b--\n'
)
# A browser starts a read only once the writes before it are done.
FILES_ARE_STORED = """new Promise((resolve) => {
  indexedDB.open("drafts").onsuccess = ({ target: { result: database } }) => {
    database.transaction("files").objectStore("files").count().onsuccess = () => resolve();
  };
})"""


async def add(page, files):
    await page.locator("[type=file]").set_input_files([upload(*each) for each in files.items()])


async def go(page, name):
    await page.get_by_role("link", name=name, exact=True).click()


def unforeseen(page):
    """The browser logs each refusal."""
    return [fault for fault in page.faults if "status of 422" not in str(fault)]


async def test_the_form_keeps_its_files_and_never_switches_the_web_on(serve, world, page):
    web, question = page.get_by_label("Search the web"), page.get_by_label("Your question")
    chips, alert = page.locator(".files li:visible span"), page.get_by_role("alert")
    async with serve(model="none") as client:
        await visit(page, client)
        other = await page.context.new_page()
        await visit(other, client)
        await expect(other.get_by_label("Search the web")).to_be_checked()
        await question.fill("Zanzibar merger?")
        await add(page, {"cut.pdf": BROKEN})
        await expect(other.get_by_label("Search the web")).not_to_be_checked()
        await press(page, "Research")
        await expect(alert).to_contain_text("No file could be read. cut.pdf: corrupt")
        await press(page, "Remove cut.pdf")
        await expect(web).not_to_be_checked()
        await press(page, "Research")
        await expect(alert).to_contain_text("There is nothing to read")

        await add(page, {"birch.pdf": CONTRACTS["birch.pdf"], "alder.pdf": CONTRACTS["alder.pdf"]})
        await page.get_by_text("Sources, report and budget").click()
        await page.get_by_label("Quick").check()
        await page.get_by_label("Words").fill("300")
        assert (await client.get("/api/runs")).json() == []

        await other.get_by_label("Your question").fill("What does Cedar pay?")
        await add(other, {"cedar.pdf": CONTRACTS["cedar.pdf"]})
        await press(other, "Research")
        await expect(other.locator(".held summary")).to_have_text("Documents: cedar.pdf")
        await page.reload()
        await expect(question).to_have_value("Zanzibar merger?")
        await expect(chips).to_have_text(["birch.pdf", "alder.pdf"])
        await press(page, "Research")
        await expect(page.locator(".setback")).to_contain_text("No evidence")
        await go(page, "New research")
        await expect(question).to_be_empty()
        await expect(web).not_to_be_checked()

        await page.go_back()
        await go(page, "Ask again")
        await expect(question).to_have_value("Zanzibar merger?")
        await expect(page.get_by_label("Quick")).to_be_checked()
        await expect(page.get_by_label("Words")).to_have_value("300")
        await expect(web).not_to_be_checked()
        await press(page, "Remove alder.pdf")
        await question.fill(FEE)
        await page.reload()
        await expect(chips).to_have_text(["birch.pdf"])
        await question.press("Enter")
        await expect(page.locator(".report")).to_contain_text("2200 euros")
        await expect(page.locator(".held summary")).to_have_text("Documents: birch.pdf")

        await go(other, "New research")
        await other.get_by_label("Your question").fill("Left unsent")
        await add(other, {"cedar.pdf": CONTRACTS["cedar.pdf"]})
        await other.evaluate(FILES_ARE_STORED)
        await other.goto("about:blank")
        third = await page.context.new_page()
        await visit(third, client)
        await expect(third.get_by_label("Your question")).to_have_value("Left unsent")
        await expect(third.get_by_label("Documents")).to_contain_text("cedar.pdf")
        await expect(third.get_by_label("Search the web")).not_to_be_checked()
        assert unforeseen(page) == []
    assert world.web.requests == []


async def test_a_collection_is_asked_about_and_deleted_with_its_copies(serve, page):
    files = {
        LONG.format(2023): CONTRACTS["birch.pdf"],
        LONG.format(2024): pdf(["Parking is free."]),
    }
    files |= {"keys.eml": MAIL, "photo.png": b"\x89PNG\r\n\x1a\n\0"}
    items, dialog = page.locator(".documents li"), page.get_by_role("dialog")
    async with serve() as client:
        await visit(page, client)
        await page.get_by_text("Sources, report and budget").click()
        await expect(page.get_by_label("Words")).to_be_visible()
        for needs_a_model in ("approve the plan", "Template", "Outline", "Tokens", "Cost"):
            await expect(page.get_by_label(needs_a_model)).to_have_count(0)
        await go(page, "Collections")
        await page.get_by_label("New collection").fill("Harbour")
        await press(page, "Create")
        await expect(page.get_by_text("No files yet")).to_be_visible()
        await add(page, files)
        await expect(items.locator("strong")).to_have_text(
            ["Read in part", "Not read", "Read", "Read"]
        )
        await expect(items).to_contain_text(["plan.doc", "not a valid image", *list(files)[:2]])
        await expect(items.nth(2)).to_contain_text("2 pages")
        await press(page, "Rename")
        await page.keyboard.type("Quay")
        await page.keyboard.press("Enter")
        await expect(page).to_have_title(re.compile("^Quay"))
        await press(page, "Remove keys.eml")
        await press(dialog, "Remove")
        await expect(items).to_have_count(3)

    async with serve(port=client.base_url.port):
        await press(page, "Ask a question")
        await expect(page.get_by_label("Search the web")).not_to_be_checked()
        await page.get_by_label("Your question").fill(FEE)
        await press(page, "Research")
        await expect(page.locator(".report")).to_contain_text("2200 euros")
        first = page.url
        await page.get_by_label("Follow-up question").fill("When does the contract end?")
        await press(page, "Ask")
        await expect(page.get_by_role("link", name="Earlier question")).to_be_visible()
        await expect(page.locator(".state")).to_have_text("Finished")
        await page.get_by_text("1 not read").click()
        await expect(items).to_contain_text(["Not read", "2023 version.pdf", "2024 version.pdf"])
        await go(page, "Ask again")
        await expect(page.get_by_label("Collection").locator(":checked")).to_have_text(
            "Quay (3 files)"
        )

        await page.goto(first)
        await expect(page.get_by_role("navigation", name="Follow-ups")).to_be_visible()
        await page.get_by_label("Follow-up question").fill("Does Birch really pay?")
        await press(page, "Delete")
        await expect(dialog.get_by_role("link")).to_have_text(["When does the contract end?"])
        await expect(dialog).to_contain_text("Copies remain in the collection “Quay”")
        await press(dialog, "Cancel")
        await press(page, "Delete")
        await dialog.get_by_label("Delete that run too").check()
        await dialog.get_by_label("Remove them from “Quay” too").check()
        await press(dialog, "Delete")
        await expect(page.get_by_text("Your runs will be listed here.")).to_be_visible()
        assert "Birch" not in await page.evaluate("JSON.stringify(localStorage)")
        assert page.faults == []
    async with Runs() as runs:
        assert await tables_in_use(store_of(runs)) == {"research_collections"}
    assert b"Birch" not in stored_bytes()


async def test_too_small_a_cap_is_refused_on_the_form(serve, world, page):
    alert = page.get_by_role("alert")
    async with serve() as client:
        await visit(page, client)
        await page.get_by_label("Your question").fill(FEE)
        await page.get_by_text("Sources, report and budget").click()
        for label, cap, cause in [
            ("Cost", "0.008", "one search costs"),
            ("Tokens", "9", "token cap"),
        ]:
            await page.get_by_label(label).fill(cap)
            await press(page, "Research")
            await expect(alert).to_contain_text(cause)
        await expect(page.get_by_label("Your question")).to_have_value(FEE)
        assert (await client.get("/api/runs")).json() == []


async def test_a_table_is_filled_stopped_resumed_and_saved(serve, world, page):
    gate = threading.Event()
    world.model.reply = lambda call: gate.wait(60) and CLERK(call)
    states = page.locator("td [data-status]")

    async def caps_of_rows():
        async with Runs() as runs:
            rows = await runs.list(search="fee")
            return [(await runs.get(row.run_id)).settings.max_cost for row in rows]

    async with serve(concurrency=4, max_cost=2) as client:
        await page.goto(f"{client.base_url}#/collections/{await collect(client, CONTRACTS)}")
        await press(page, "Fill a table")
        await page.get_by_role("textbox", name=re.compile("^Columns")).fill(COLUMNS)
        await press(page, "Fill the table")
        await expect(states).to_have_text(["Working", "Working", "Waiting"])
        await press(page, "Stop")
        await expect(states).to_have_text(["Stopped", "Stopped", "Waiting"])
        await press(page, "Resume")
        await expect(states.first).to_have_text("Working")
    assert await caps_of_rows() == [2, 2]
    async with serve(port=client.base_url.port, max_cost=1):
        gate.set()
        await press(page, "Resume")
        await expect(states).to_have_text(["Finished"] * 3)
        await page.get_by_role("button", name="2200").click()
        await expect(page.locator("#panel")).to_contain_text(re.compile("birch.pdf"))
        await expect(page.locator("#panel")).to_contain_text(re.compile("page 2", re.I))
        await page.keyboard.press("Escape")
        async with page.expect_download() as saving:
            await press(page, "Download Excel")
        await (await saving.value).save_as(Path("table.xlsx"))
        assert [f for f in page.faults if "ERR_CONNECTION" not in str(f)] == []
    assert await caps_of_rows() == [1, 1, 1]
    header, *rows = load_workbook("table.xlsx").active.values
    assert [row[header.index("fee")] for row in rows] == [1100, 2200, 3300]


async def test_a_spreadsheet_of_questions_is_answered_on_a_phone_with_no_model(serve, page):
    await page.set_viewport_size(PHONE)
    async with serve() as client:
        await collect(client, CONTRACTS)
        await page.goto(f"{client.base_url}#/tables")
        await page.get_by_label("A spreadsheet of questions").check()
        await expect(page.get_by_label("Search the web")).not_to_be_checked()
        assert await page.locator("[name=columns]").count() == 0
        await add(page, {"firms.csv": b"company,town\nCedar,<b>Oslo\n,Bergen\n"})
        await page.locator("select").select_option(index=1)
        await page.locator("[name=question]").fill("What fee does {company} pay?")
        await press(page, "Fill the table")
        await expect(page.locator("td [data-status]")).to_contain_text(
            ["Finished", "cell is empty"]
        )
        await expect(page.locator("tbody")).to_contain_text("<b>Oslo")
        assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        await page.get_by_role("button", name="Cedar pays a fee of 3300").click()
        await expect(page.locator("#panel")).to_contain_text("cedar.pdf")
        await page.keyboard.press("Escape")
        await press(page, "Delete")
        await press(page.get_by_role("dialog"), "Delete")
        await expect(page.get_by_role("heading", name="Fill a table")).to_be_visible()
        assert (await client.get("/api/runs?search=Cedar")).json() == []
        assert page.faults == []
