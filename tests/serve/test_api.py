"""Whole runs through the API."""

import io
import os
import zipfile
from pathlib import Path

from models.settings import Settings
from runs.stored import Runs
from tests.serve.calls import CRANE, NOTES, at_rest, events, refusal, start, until
from tests.servers.islands import TWO_PHASES
from tests.servers.loopback import Response
from tests.servers.model import API_KEY


async def test_uploads_are_researched_with_no_model_and_saved_in_every_format(serve):
    files = [("../../notes é.md", NOTES), ("notes é.md", b"The pier is long."), ("x.pdf", b"%PDF-")]
    async with serve() as client:
        offer = (await client.get("/api/server")).json()
        run = await start(client, CRANE, files)
        result = (await at_rest(client, run))["result"]
        citation = result["claims"][0]["citations"][0]
        source = (await client.get(f"{run}/sources/{citation['source_id']}")).json()
        saved = {kind: await client.get(f"{run}/report.{kind}") for kind in offer["formats"]}
        told = [event async for _, event in events(client, run)]

    assert offer["model"] == "none"
    assert "85 tonnes" in result["report"]
    assert result["sources"][0]["url"] == source["url"] == "notes é.md"
    assert citation["passage_id"] in [passage["id"] for passage in source["passages"]]
    assert "Gulls" in source["passages"][-1]["text"]
    assert {"type": "indexing", "done": 3, "total": 3, "skipped": 1} in told
    assert {response.status_code for response in saved.values()} == {200}
    assert saved["md"].text == result["report"]
    assert saved["html"].headers["content-disposition"].startswith("attachment")
    bundle = zipfile.ZipFile(io.BytesIO(saved["zip"].content))
    unpacked = b"".join(map(bundle.read, bundle.namelist())).decode()
    assert "Gulls" in unpacked
    assert os.environ["RESEARCH_HOME"] not in f"{result} {source} {told} {unpacked}"


async def test_a_run_with_no_readable_upload_says_why(serve):
    async with serve() as client:
        run = await start(client, CRANE, [("scan.pdf", b"%PDF-")])
        failed = await at_rest(client, run)
    assert "scan.pdf" in str(failed["result"]["errors"])
    assert os.environ["RESEARCH_HOME"] not in str(failed)


async def test_a_dropped_stream_goes_on_from_its_last_event(serve, gate):
    async with serve() as client:
        run = await start(client)
        before = await until(client, run, "source_read")
        gate.set()
        after = [each async for each in events(client, run, before[-1][0])]
        whole = [each async for each in events(client, run)]

    assert after and before + after == whole
    assert [number for number, _ in whole] == list(range(1, len(whole) + 1))


async def test_a_run_outlives_a_stop_and_a_restart(serve, world, gate):
    async with serve() as client:
        run = await start(client)
        await until(client, run, "source_read")
        stopped = (await client.post(f"{run}/stop")).json()
        assert (stopped["status"], stopped["active"]) == ("interrupted", False)
        assert refusal(await client.get(f"{run}/report.md")) == (409, "This run has no report yet.")
        assert (await client.post(f"{run}/resume")).json()["active"]
    async with serve() as client:
        assert (await client.get(run)).json()["status"] == "interrupted"
        gate.set()
        await client.post(f"{run}/resume")
        assert "120 megawatts" in (await at_rest(client, run))["result"]["report"]
        assert refusal(await client.post(f"{run}/resume")) == (409, "This run is over.")
    assert len(world.calls("Plan")) == 1


async def test_a_waiting_run_takes_only_a_usable_reply(serve, world):
    async with serve() as client:
        run = await start(client, approve="true")
        plan = (await at_rest(client, run))["pause"]["plan"]
        assert len(plan["phases"]) == len(TWO_PHASES["phases"])
        assert (await client.post(f"{run}/resume")).status_code == 409
        empty = await client.post(f"{run}/resume", json={"plan": plan | {"phases": []}})
        assert refusal(empty) == (422, "The plan needs at least one task.")
        broken = await client.post(
            f"{run}/resume",
            content=rb'{"feedback": "half a pair: \ud83d"}',
            headers={"Content-Type": "application/json"},
        )
        assert broken.status_code == 422
        await client.post(f"{run}/resume", json={"plan": plan | {"phases": plan["phases"][1:]}})
        await at_rest(client, run)
    assert len(world.reviews) == 1


async def test_the_command_lines_runs_are_found_followed_up_and_deleted(serve, world):
    Path("notes.md").write_bytes(NOTES)
    async with Runs() as runs:
        earlier = await runs.create(
            CRANE, settings=Settings(docs="notes.md", model="none", max_time=500)
        )
        await runs.run(earlier)
        unfinished = await runs.create("Something else")
    async with serve(max_time=900, max_cost=2) as client:
        found = (await client.get("/api/runs", params={"search": "CRANE"})).json()
        assert [run["run_id"] for run in found] == [earlier]
        assert (await client.get("/api/runs", params={"offset": 1, "limit": 1})).json() == found
        early = await client.post(f"/api/runs/{unfinished}/follow-ups", json={"query": "And?"})
        assert early.status_code == 409
        asked = await client.post(f"/api/runs/{earlier}/follow-ups", json={"query": "Built when?"})
        later = await at_rest(client, f"/api/runs/{asked.json()['run_id']}")
        assert (later["status"], later["follows"]) == ("completed", earlier)
        assert (await client.delete(f"/api/runs/{earlier}")).status_code == 204
        for path in ("", "/events", "/report.md"):
            assert (await client.get(f"/api/runs/{earlier}{path}")).status_code == 404
    async with Runs() as runs:
        settings = (await runs.get(later["run_id"])).settings
    assert (settings.max_time, settings.max_cost) == (500, 2)
    assert later["usage"]["model_calls"], "the server's model answers, not the earlier run's"


async def test_a_pasted_report_is_checked_and_kept_but_opens_no_file(serve, world, monkeypatch):
    private = Path("private.md").absolute()
    private.write_bytes(NOTES)
    monkeypatch.setenv("RESEARCH_DOCS", str(private.parent))
    page = f"{world.web.url}/veldra"
    text = (
        f"Veldra has 42 wind turbines [1]. Veldra has 77 wind turbines [1]. "
        f"The harbour crane lifts 85 tonnes [2].\n\n[1] {page}\n[2] {private.as_uri()}"
    )
    async with serve() as client:
        made = (await client.post("/api/verifications", json={"text": text})).json()
        assert made.get("status") == "completed", made
        assert (await client.post("/api/verifications", json={"text": " "})).status_code == 422
    async with serve() as client:
        run = f"/api/runs/{made['run_id']}"
        assert (await client.get(run)).json() == made
        assert (await client.post(f"{run}/follow-ups", json={"query": "Why?"})).status_code == 409
        read, refused = [f"{run}/sources/{each['id']}" for each in made["result"]["sources"]]
        passages = (await client.get(read)).json()["passages"]
        assert (await client.get(refused)).status_code == 404
        Path("checked.zip").write_bytes((await client.get(f"{run}/report.zip")).content)
    assert made["result"]["claims"][0]["citations"][0]["passage_id"] in [p["id"] for p in passages]
    assert "regional utility" in zipfile.ZipFile("checked.zip").read("sources/1.txt").decode()
    verdicts = [claim["verdict"] for claim in made["result"]["claims"]]
    assert verdicts == ["quoted", "unsupported", "unverifiable"]
    assert "1998" not in str(made)


async def test_a_failure_names_its_cause_but_no_key_or_endpoint(serve, world):
    analyst = world.model.reply
    complaint = {"error": {"message": f"Incorrect API key {API_KEY} for {world.model.url}/v1"}}
    world.model.reply = lambda call: (
        Response(complaint, status=401) if call.schema == "EvaluationResult" else analyst(call)
    )
    async with serve() as client:
        run = await start(client)
        stopped = await at_rest(client, run)
        paths = [run, f"{run}/events", f"{run}/report.html", f"{run}/report.json", "/api/server"]
        sent = " ".join([(await client.get(path)).text for path in paths])
    assert stopped["status"] == "interrupted"
    assert "key" in stopped["result"]["errors"][-1]
    assert f"{world.web.url}/veldra" in sent
    assert API_KEY not in sent and world.model.url.removeprefix("http://") not in sent


async def test_the_api_describes_itself_and_no_page_loads_from_elsewhere(serve):
    async with serve() as client:
        paths = (await client.get("/api/openapi.json")).json()["paths"]
        assert [(await client.get(path)).status_code for path in ("/docs", "/redoc")] == [404, 404]
    manual = (Path(__file__).parents[2] / "docs" / "serve.md").read_text(encoding="utf-8")
    routes = [f"`{method.upper()} {path}`" for path in paths for method in paths[path]]
    assert len(routes) == 17
    assert [route for route in routes if route not in manual] == []


async def test_the_usual_slips_with_curl_are_explained(serve):
    as_form = {"Content-Type": "application/x-www-form-urlencoded"}
    as_json = {"Content-Type": "application/json"}
    async with serve() as client:
        unlabelled = await client.post("/api/verifications", content="{}", headers=as_form)
        broken = await client.post("/api/verifications", content="{text", headers=as_json)
        named = await client.post("/api/runs", data={"query": CRANE, "files": "notes.md"})
    assert unlabelled.status_code == 415 and "Content-Type" in refusal(unlabelled)[1]
    assert broken.status_code == 422 and "not valid JSON" in refusal(broken)[1]
    assert named.status_code == 422 and "files=@" in refusal(named)[1]


async def test_a_cap_too_small_for_a_report_is_refused_and_leaves_no_run(serve, world):
    async with serve() as client:
        asked = await client.post("/api/runs", data={"query": CRANE, "max_cost": 0.00001})
        assert asked.status_code == 422 and "too small" in refusal(asked)[1]
        assert (await client.get("/api/runs")).json() == []
