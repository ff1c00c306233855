"""What the server refuses."""

import asyncio
import sys
from pathlib import Path

import pytest

from frontends.cli.app import main
from models.errors import SettingsError
from models.settings import Settings
from runs.stored import Runs
from tests.serve.calls import CRANE, NOTES, at_rest, refusal, start

TOKEN = "a-token-of-the-tests"


async def test_other_sites_and_host_names_are_refused(serve):
    foreign = [
        {"Host": "elsewhere.example"},
        {"Host": "localhost.elsewhere.example"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ]
    async with serve() as client:
        for headers in foreign:
            posted = await client.post("/api/runs", data={"query": CRANE}, headers=headers)
            read = await client.get("/api/runs", headers=headers)
            assert (posted.status_code, read.status_code) == (403, 403), headers
        own = {"Host": "localhost:8765", "Origin": "http://localhost:8765"}
        assert (await client.get("/api/runs", headers=own)).json() == []
        linked = await client.get("/", headers={"Sec-Fetch-Site": "cross-site"})
        assert (await client.get("/static/..%2Fguard.py")).status_code == 404
    assert linked.status_code == 200
    for response in (linked, read):
        policy = response.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy


async def test_another_address_needs_a_token(serve, monkeypatch):
    with pytest.raises(SettingsError, match="needs an access token"):
        await serve(host="0.0.0.0").__aenter__()
    monkeypatch.setenv("RESEARCH_SERVE_TOKEN", "short")
    with pytest.raises(SettingsError, match="16 or more"):
        await serve().__aenter__()
    monkeypatch.setenv("RESEARCH_SERVE_TOKEN", TOKEN)
    async with serve() as client:
        for path in ("/api/runs", "/api/openapi.json", "/page/reports/abc", "/page/runs"):
            for headers in (
                {},
                {"Authorization": "Bearer wrong"},
                {"Authorization": b"Bearer \xe9"},
            ):
                assert (await client.get(path, headers=headers)).status_code == 401
        allowed = {"Authorization": f"Bearer {TOKEN}", "Host": "research.example"}
        assert (await client.get("/api/runs", headers=allowed)).status_code == 200
        assert (await client.get("/")).status_code == 200


async def test_a_request_cannot_go_past_the_operator(serve, monkeypatch):
    Path("outline.md").write_text("## Private heading\n", encoding="utf-8")
    monkeypatch.setenv("RESEARCH_MAX_TOKENS", "5000")
    monkeypatch.setenv("RESEARCH_INCLUDE_DOMAINS", "example.org")
    not_offered = ["docs", "model", "mcp_config", "allow_hosts", "urls", "provider"]
    refused = [
        *(({name: "x"}, f"{name}: Extra inputs are not permitted") for name in not_offered),
        ({"template": "outline.md"}, "must be one of report"),
        ({"outline": "outline.md"}, "needs 1 to 40 headings"),
        ({"max_cost": "1.5"}, "max_cost may be at most 1"),
        ({"max_cost": "nan"}, "max_cost"),
        ({"max_tokens": "5001"}, "at most 5,000"),
        ({"max_iter": "301"}, "at most 300"),
        ({"search": "exa"}, "no source 'exa'"),
        ({"include_domains": "example.com"}, "reads only example.org"),
        ({"include_domains": ["a.example.org", "example.com"]}, "reads only example.org"),
        ({"files": "outline.md"}, "files"),
        ({"query": "  "}, "query"),
    ]
    async with serve(max_cost=1) as client:
        for fields, cause in refused:
            status, detail = refusal(await client.post("/api/runs", data={"query": "Q"} | fields))
            assert status == 422 and cause in detail, fields
        assert (await client.post("/api/runs", json={"query": "Q"})).status_code == 415
        assert (await client.get("/api/runs")).json() == []
        fields = {"max_cost": "0.5", "max_tokens": "", "outline": "## Lifting\r\nTonnes."}
        run = await start(client, CRANE, [("notes.md", NOTES)], **fields)
        async with Runs() as runs:
            settings = (await runs.get(run.rpartition("/")[2])).settings
            uncapped = await runs.create(CRANE, settings=Settings(docs="outline.md"))
        status, detail = refusal(await client.post(f"/api/runs/{uncapped}/resume"))
    assert (settings.max_cost, settings.max_tokens) == (0.5, 5000)
    assert settings.template == "## Lifting\nTonnes.\n"
    assert status == 422 and "research resume" in detail


async def test_uploads_past_the_limits_are_refused_before_they_end(serve, monkeypatch):
    monkeypatch.setattr("frontends.web.guard.MOST_UPLOAD_BYTES", 100_000)
    part = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.txt"\r\n\r\n'
    part += b"a" * 120_000
    unfinished = {
        b"Content-Length: 999999999": b"",
        b"Transfer-Encoding: chunked": b"%x\r\n%b\r\n" % (len(part), part),
    }
    async with serve() as client:
        for header, body in unfinished.items():
            reader, writer = await asyncio.open_connection("127.0.0.1", client.base_url.port)
            writer.write(
                b"POST /api/runs HTTP/1.1\r\nHost: localhost\r\n"
                b"Content-Type: multipart/form-data; boundary=b\r\n%b\r\n\r\n%b" % (header, body)
            )
            answer = await asyncio.wait_for(reader.readuntil(b"}"), 30)
            writer.close()
            assert answer.startswith(b"HTTP/1.1 413") and b"at most 0.1 MB" in answer
        many = [("files", (f"{n}.txt", b"a")) for n in range(101)]
        status, detail = refusal(await client.post("/api/runs", data={"query": "Q"}, files=many))
        assert status == 400 and "100" in detail
        assert (await client.get("/api/runs")).json() == []


async def test_only_so_many_runs_go_at_once(serve, gate):
    async with serve(concurrency=2) as client:
        asking = (client.post("/api/runs", data={"query": "Island power?"}) for _ in range(4))
        answers = sorted(await asyncio.gather(*asking), key=lambda each: each.status_code)
        assert [each.status_code for each in answers] == [201, 201, 429, 429]
        assert "limit of runs at once (2)" in answers[-1].json()["detail"]
        assert (await client.post("/api/verifications", json={"text": "A."})).status_code == 429
        assert len((await client.get("/api/runs")).json()) == 2
        assert (await client.delete(f"/api/runs/{answers[0].json()['run_id']}")).status_code == 204
        run = await start(client)
        gate.set()
        assert (await at_rest(client, run))["status"] == "completed"


async def test_wrong_settings_stop_the_server_from_starting(serve):
    with pytest.raises(SettingsError, match="OPENAI_API_KEY"):
        await serve(model="openai:gpt-4.1-mini").__aenter__()
    async with serve() as client:
        with pytest.raises(SettingsError, match="another --port"):
            await serve(port=client.base_url.port).__aenter__()


def test_a_missing_extra_names_its_install_command(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "python_multipart", None)
    assert main(["serve"]) == 2
    assert 'pip install ".[serve]"' in capsys.readouterr().err
