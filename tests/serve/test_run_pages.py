"""Steering runs on the page, in Chromium."""

import os
import re
from pathlib import Path

from environment.variables import export_dotenv
from models.settings import Settings
from runs.stored import Runs
from tests.serve.browsing import PHONE, expect, in_browser, pdf, press, visit
from tests.serve.calls import CRANE, at_rest, start
from tests.servers.analyst import Analyst, plan, task
from tests.servers.islands import ISLANDS, TARIFF_PLAN
from tests.servers.loopback import Response

pytestmark = in_browser

MANUAL = ("manual.pdf", pdf("Gulls nest on the quay.", "The harbour crane lifts 85 tonnes."))
LONG_NAME = "Veldra wind, with every turbine that was put up or taken down since the farm opened"


async def test_a_seventh_live_tab_loads_and_can_stop_its_run(serve, world, gate, page):
    analyst = world.model.reply
    world.model.reply = lambda call: gate.wait(300) and analyst(call)
    async with serve() as client:
        run = await start(client)
        for _ in range(7):
            tab = await page.context.new_page()
            await visit(tab, client, run)
            await expect(tab.get_by_label("Progress")).to_be_visible()
        await press(tab, "Stop")
        await expect(tab.get_by_role("button", name="Resume")).to_be_visible()
        assert (await client.get(run)).json()["status"] == "interrupted"


async def test_a_key_corrected_in_dotenv_is_used_by_resume(serve, world, gate, page, monkeypatch):
    old, new, gated = "sk-the-mistyped-key", "sk-the-corrected-key", world.model.reply
    refusal = Response({"error": {"message": "Incorrect API key"}}, status=401)
    world.model.reply = lambda call: gated(call) if new in str(call.request.headers) else refusal
    monkeypatch.delenv("OPENAI_API_KEY")
    Path(".env").write_text(f"OPENAI_API_KEY={old}")
    export_dotenv()  # as the command does when it starts
    assert os.environ["OPENAI_API_KEY"] == old
    async with serve() as client:
        run = await start(client, CRANE, [MANUAL])
        await visit(page, client, run)
        await expect(page.locator(".setback")).to_contain_text("Check OPENAI_API_KEY")
        Path(".env").write_text(f"OPENAI_API_KEY={new}")
        await press(page, "Resume")
        await expect(page.get_by_label("Working").first).to_be_visible()
        assert "OPENAI_API_KEY" not in await page.locator("main").inner_text()
        await page.reload()
        await expect(page.get_by_label("Working").first).to_be_visible()
        assert "OPENAI_API_KEY" not in await page.locator("main").inner_text()
        gate.set()
        await expect(page.locator(".state")).to_have_text("Finished")
        asked = await client.post(f"{run}/follow-ups", json={"query": f"Is {new} mine?"})
        assert asked.json()["query"] == "Is <OPENAI_API_KEY> mine?"


async def test_the_plan_editor_loses_nothing_and_approves_only_what_it_shows(serve, world, page):
    first = plan([task(name) for name in (LONG_NAME, "Norvik tides", "Askoy solar", "Cable")])
    second = plan([task("Household tariff")])
    world.model.reply = Analyst(
        first,
        override=lambda call: second if call.schema == "Plan" and "tariffs" in call.user else None,
    )
    await page.set_viewport_size(PHONE)
    async with serve() as client:
        run = await start(client, approve="true", depth="quick")
        stale = await page.context.new_page()
        for tab in (stale, page):
            await visit(tab, client, run)
            await expect(tab.locator(".dock")).to_contain_text("4 of at most 5 tasks")
        name = page.get_by_label("Task", exact=True).first
        assert await name.evaluate("box => box.scrollWidth <= box.clientWidth")
        assert await name.evaluate("box => box.scrollHeight <= box.clientHeight + 1")

        remove = page.get_by_role("button", name="Remove the task Norvik tides")
        await remove.scroll_into_view_if_needed()
        places = "[scrollY, document.querySelector('.replan').offsetTop]"
        before = await page.evaluate(places)
        await remove.dblclick()
        await expect(page.locator(".dock")).to_contain_text("3 of at most 5 tasks")
        assert await page.evaluate(places) == before
        await page.reload()
        await press(page, "Undo removing the task Norvik tides")
        await press(page, "+ Add a task")
        await expect(page.get_by_role("button", name="Add a task")).to_be_disabled()

        await page.get_by_label("Or say what to change").fill("Only the tariffs")
        await press(page, "Approve and start")
        await expect(page.locator(".dock .alert")).to_contain_text("not in this plan yet")
        await press(page, "Plan again")
        await expect(name).to_have_value("Household tariff")

        await press(stale, "Approve and start")
        await expect(stale.get_by_role("alert").first).to_contain_text("Nothing was sent")
        await expect(stale.get_by_label("Task", exact=True)).to_have_value("Household tariff")
        assert (await client.get(run)).json()["status"] == "waiting"
        assert (await client.post(f"{run}/resume", json={})).status_code == 200
        assert "31 cents" in (await at_rest(client, run))["result"]["report"]


async def test_what_failed_or_was_cut_is_done_from_the_reports_note(serve, world, page):
    note, report = page.locator(".report .note").first, page.locator(".report")
    world.model.reply = Analyst(plan(*([each] for each in ISLANDS), [task("Household tariff")]))
    async with serve(max_cost=1) as client:
        await visit(page, client, await start(client, max_cost=0.03))
        await expect(note.get_by_label("Cost cap")).to_have_value("0.06")
        await expect(report).not_to_contain_text(re.compile("--retry|--max|31 cents"))
        cut_short = page.url
        await press(page, "Edit the text…")
        markdown = page.get_by_label("The report, as Markdown")
        await markdown.fill((await markdown.input_value()).replace("has 42", "runs 42"))
        await press(page, "Make a new version")
        await note.get_by_role("link", name="the version that it was left in").click()
        await expect(page).to_have_url(cut_short)
        await note.get_by_label("Cost cap").fill("1")
        world.web.pages["/search"] = Response({"detail": "Out of credit"}, status=432)
        await press(page, "Go on in a new version")

        await expect(page.get_by_role("button", name="Try again in a new version")).to_be_visible()
        del world.web.pages["/search"]
        await press(page, "Try again in a new version")
        await expect(report).to_contain_text("31 cents")
        await expect(page.locator(".changes")).to_contain_text("by doing what was missing")
        await expect(page.locator(".retry")).to_have_count(0)
        first = (await client.get("/api/runs")).json()[-1]["run_id"]
        beyond = await client.post(f"/page/runs/{first}/retries", json={"max_cost": 2})
        assert beyond.status_code == 422 and "at most 1" in beyond.text
        await expect(page.locator("#past small")).to_contain_text(["version 3", "version 2"])
        await expect(page.locator("#past li")).to_have_count(2)

        world.model.reply = Analyst(plan([task("Zanzibar")]), TARIFF_PLAN)
        await visit(page, client, await start(client, "Zanzibar?", max_iter=1))
        await expect(page.locator(".setback")).to_contain_text("No evidence")
        await page.get_by_label("Cap on searches and reads").fill("9")
        await press(page, "Go on in a new version")
        await expect(report).to_contain_text("31 cents")


async def test_runs_link_to_each_other_and_are_found_by_their_words(serve, page):
    question, listed = "How much does the harbour crane of Málaga lift?", page.locator("#past")
    async with serve() as client:
        run = await start(client, question, [MANUAL])
        await visit(page, client, run)
        await page.get_by_label("Follow-up question").fill("  ")
        await press(page, "Ask")
        await expect(page.locator(".follow-up .alert")).to_have_text(
            "The question cannot be empty."
        )
        await page.get_by_label("Follow-up question").fill("Where do gulls nest?")
        await press(page, "Ask")
        await expect(page.locator(".report")).to_contain_text("on the quay")
        await page.get_by_role("link", name="Earlier question").click()
        later = page.get_by_label("Follow-ups").get_by_role("link", name="Where do gulls nest?")
        await expect(later).to_be_visible()

        search, run_id = page.get_by_label("Search past runs"), run.rpartition("/")[2]
        for words, found in [("MALAGA", question), (run_id[:7], "No run"), (run_id, question)]:
            await search.fill(words)
            await expect(listed).to_have_text(re.compile(f"^{re.escape(found)}[^?]*$"))

        await client.delete(run)
        await later.click()
        await expect(page.locator(".facts")).to_contain_text("Follows a deleted run")
        await expect(page.get_by_role("link", name="Earlier question")).to_have_count(0)
    await search.fill("gulls")
    await expect(listed).to_contain_text("The server cannot be reached")


async def test_a_changed_token_brings_the_sign_in_back_and_one_can_sign_out(
    serve, page, monkeypatch
):
    async def sign_in(token):
        await page.get_by_label("Access token").fill(token)
        await press(page, "Continue")

    async with Runs() as runs:
        await runs.create("A private question", settings=Settings(model="none"))
    monkeypatch.setenv("RESEARCH_SERVE_TOKEN", "the-token-of-monday")
    async with serve() as client:
        await visit(page, client)
        await sign_in("the-token-of-monday")
        await page.get_by_label("Your question").fill(CRANE)
    monkeypatch.setenv("RESEARCH_SERVE_TOKEN", "the-token-of-friday")
    async with serve(port=client.base_url.port):
        await page.get_by_label("Search past runs").fill("private")
        await expect(page.locator("main")).to_contain_text("no longer accepted")
        await sign_in("the-token-of-monday")
        await expect(page.get_by_role("alert")).to_have_text("That is not this server's token.")
        await sign_in("the-token-of-friday")
        await expect(page.get_by_label("Your question")).to_have_value(CRANE)

        other = await page.context.new_page()
        await visit(other, client)
        await expect(other.locator("#past")).to_contain_text("A private question")
        await press(page, "Sign out")
        for tab in (page, other):
            await expect(tab.get_by_label("Access token")).to_be_visible()
            assert "A private question" not in await tab.content()
        assert "friday" not in await page.evaluate("JSON.stringify(localStorage)")
