"""Verifying a report on the page, as a run of its own."""

import os
import threading
from pathlib import Path

from tests.serve.browsing import expect, in_browser, pdf, press, upload, visit
from tests.serve.calls import NOTES, at_rest, refusal, until
from tests.servers.model import API_KEY

pytestmark = in_browser

SURVEY = pdf("Gulls nest on the quay.", "The harbour crane lifts 85 tonnes.")


async def verify(client, report, *cited):
    files = [("report", report), *(("files", file) for file in cited)]
    return await client.post("/page/verifications", files=files)


async def test_a_file_is_verified_with_those_it_cites_across_a_restart(serve, world, page):
    web, panel = world.web.url, page.locator("#panel")
    report = pdf(
        "The crane of the harbour lifts as much as 85 tonnes [1]. Veldra has 42 wind turbines [2]. "
        "The ferry sails at 9 [3][4].",
        f"References\n[1] survey.pdf\n[2] {web}/veldra\n[3] {web}/gone\n[4] {web}/lost",
    )
    judging, analyst = threading.Event(), world.model.reply
    world.model.reply = lambda call: judging.wait(120) and analyst(call)
    try:
        async with serve() as client:
            await visit(page, client)
            await page.get_by_role("link", name="Verify a report").click()
            await press(page, "Verify")
            await expect(page.get_by_role("alert")).to_contain_text("Paste the report")
            pickers = page.locator("[type=file]")
            await pickers.last.set_input_files(upload("survey.pdf", SURVEY))
            await pickers.first.set_input_files(upload("audit.pdf", b"%PDF-1.4 cut off"))
            await press(page, "Verify")
            await expect(page.get_by_role("alert")).to_contain_text("Cannot verify audit.pdf")
            await pickers.first.set_input_files(upload("audit.pdf", report))
            await expect(page.get_by_label("Cited files")).to_contain_text("survey.pdf")
            await press(page, "Verify")
            await expect(page.locator("[aria-current=step]")).to_have_text("Check its claims")
            await page.reload()
            await expect(page.get_by_label("Progress")).to_contain_text("2 sources read")
    finally:
        judging.set()
    async with serve(port=client.base_url.port):
        await press(page, "Resume")
        await page.locator(".claim", has_text="The crane of the harbour").last.click()
        await expect(panel.locator(".verdict")).to_have_text("supported")
        await expect(panel.locator("figcaption")).to_contain_text("2")
        await page.locator(".claim", has_text="The ferry sails").last.click()
        await expect(panel.locator(".dead")).to_contain_text([f"{web}/gone", f"{web}/lost"])
        await expect(panel).not_to_contain_text("Veldra")
    assert world.web.fetched.count("/veldra") == 1


async def test_a_stopped_verification_asks_for_no_verdict_twice(serve, world):
    sheds = range(1, 31)
    facts = "\n\n".join(f"Shed {n} holds {n + 100} nets." for n in sheds)
    claims = "\n\n".join(f"There are {n + 100} nets kept in shed {n} [1]." for n in sheds)
    judging, analyst, answered = threading.Event(), world.model.reply, []

    def reply(call):
        if "101 nets kept" not in call.user and not judging.is_set():
            judging.wait(120)
        else:
            answered.append(call.user)
        return analyst(call)

    world.model.reply = reply
    async with serve() as client:
        report = ("audit.md", f"{claims}\n\n[1] sheds.txt".encode())
        made = await verify(client, report, ("sheds.txt", facts.encode()))
        run = f"/api/runs/{made.json()['run_id']}"
        await until(client, run, "usage_changed")
        stopped = (await client.post(f"{run}/stop")).json()
        judging.set()
        await client.post(f"{run}/resume")
        result = (await at_rest(client, run))["result"]
    assert stopped["status"] == "interrupted"
    assert [claim["verdict"] for claim in result["claims"]] == ["supported"] * len(sheds)
    assert len(answered) == len(set(answered)) == result["usage"]["model_calls"] > 1


async def test_only_the_uploaded_files_are_opened(serve, monkeypatch):
    private = Path("private.md").absolute()
    private.write_text("The pier is 300 m long.")
    monkeypatch.setenv("RESEARCH_DOCS", str(private.parent))
    text = (
        "The harbour crane lifts 85 tonnes [1]. The pier is 300 m long [2][3].\n\n"
        f"[1] notes.md\n[2] {private.as_uri()}\n[3] plans/pier.pdf"
    )
    async with serve() as client:
        made = await verify(client, ("notes.md", text.encode()), ("notes.md", NOTES))
        run = await at_rest(client, f"/api/runs/{made.json()['run_id']}")
        shown = await client.get(f"/page/reports/{run['run_id']}")
        bundle = await client.get(f"/api/runs/{run['run_id']}/report.zip")
        again = await verify(client, ("checked.zip", bundle.content))
        rechecked = await at_rest(client, f"/api/runs/{again.json()['run_id']}")
    crane, pier = run["result"]["claims"]
    assert (crane["verdict"], pier["verdict"]) == ("quoted", "unverifiable")
    assert "private.md" in pier["reason"] and "pier.pdf" in pier["reason"]
    assert "was not uploaded" in shown.text and "--docs" not in shown.text
    assert os.environ["RESEARCH_HOME"] not in str(run)
    assert rechecked["result"]["claims"][0]["verdict"] == "quoted"


async def test_a_report_that_cannot_be_checked_leaves_no_run(serve, world):
    refused = [
        (("empty.md", b" \n"), "Cannot verify empty.md"),
        (("sheet.csv", b"a,b\n1,2"), "must be Markdown"),
        (("broken.zip", b"PK"), "not a report bundle"),
        (("leak.md", f"The key is {API_KEY}.".encode()), "holds a key"),
    ]
    async with serve() as client:
        for report, cause in refused:
            status, detail = refusal(await verify(client, report))
            assert status == 422 and cause in detail and API_KEY not in detail
        assert (await client.get("/api/runs")).json() == []
