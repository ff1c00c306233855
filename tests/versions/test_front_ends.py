"""Versions over HTTP and MCP."""

from pathlib import Path

from models.settings import Settings
from tests.embed.test_mcp import call, connect
from tests.serve.calls import NOTES, at_rest, start
from tests.serve.conftest import serve  # noqa: F401
from tests.servers.editor import Editor, edit
from tests.versions.memo import TURBINES, WRONG, change_page, claim


async def test_over_http(serve, world, memo):  # noqa: F811
    async def version(route, **body):
        response = await client.post(f"{run}/{route}", json=body or None)
        assert response.status_code == 201, response.text
        return await at_rest(client, f"/api/runs/{response.json()['run_id']}")

    run = f"/api/runs/{memo.run_id}"
    acceptance = f"{run}/claims/{claim(memo, WRONG).id}/acceptance"
    async with serve() as client:
        accepted = (await client.put(acceptance, json={"by": "Ann", "note": "Seen."})).json()
        undone = (await client.delete(acceptance)).json()
        world.model.reply = Editor(edit("drop", "Cable"))
        revised = await version("revisions", instruction="Drop the cable.")
        markdown = memo.result.report.replace("42 wind", "41 wind")
        edited = await version("revisions", markdown=markdown)
        change_page(world, "/veldra", "42", "45")
        check = (await client.post(f"{run}/source-checks")).json()
        refreshed = await version("refreshes")
        for wrong in ({}, {"from": "memo.md"}, {"instruction": "Cut.", "markdown": "Text."}):
            assert (await client.post(f"{run}/revisions", json=wrong)).status_code in (400, 422)
        later = (await client.get(run)).json()["next_versions"]

    assert "accepted by Ann" in accepted["result"]["report"]
    assert undone["result"]["report"] == memo.result.report
    assert "megawatts" not in revised["result"]["report"]
    assert "41 wind turbines. [2] **[⚠" in edited["result"]["report"]
    assert check["stale"][0]["text"] == TURBINES
    assert "No longer stands" in refreshed["result"]["report"]
    assert later == [each["run_id"] for each in (revised, edited, refreshed)]


async def test_a_report_on_uploads_comes_back_as_the_server_showed_it(serve):  # noqa: F811
    async with serve(model="none") as client:
        run = await start(client, "harbour crane", [("my notes.md", NOTES)])
        report = (await at_rest(client, run))["result"]["report"]
        response = await client.post(f"{run}/revisions", json={"markdown": report})
        same = await at_rest(client, f"/api/runs/{response.json()['run_id']}")
        check = (await client.post(f"{run}/source-checks")).json()

    assert same["result"]["document"]["changes"]["sentences"] == []
    assert (len(same["result"]["sources"]), check["stale"], check["unread"]) == (1, [], [])


async def test_over_mcp(runs, world, memo):
    Path("notes.md").write_bytes(NOTES)
    private = await runs.create("harbour crane", settings=Settings(docs="notes.md", model="none"))
    await runs.run(private)
    Path("notes.md").write_bytes(NOTES.replace(b"85", b"95"))
    change_page(world, "/veldra", "42", "45")
    async with connect() as client:
        world.model.reply = Editor(edit("drop", "Cable"))
        revised = await call(client, "revise_report", run_id=memo.run_id, instruction="Cut it.")
        check = await call(client, "check_sources", run_id=memo.run_id)
        refreshed = await call(client, "refresh_report", run_id=memo.run_id)
        outside = await call(client, "check_sources", run_id=private)

    assert "megawatts" not in revised["report"]
    assert revised["claims"][0]["id"] == claim(memo, WRONG).id
    assert check["stale"][0]["text"] == TURBINES and "No longer stands" in refreshed["report"]
    assert (outside["stale"], outside["unread"][0]["reason"]) == ([], "it is not under --docs")
