"""A client written against the first release, which notes the shape of each answer.

released_routes.json is what it noted of that release, served with no model from an empty folder:
python -m tests.serve.released_routes http://127.0.0.1:8765
"""

import asyncio
import json
import sys

import httpx

from tests.serve.calls import CRANE, NOTES, at_rest, events

_EXACT = {"detail", "status", "active", "verdict", "kind", "type", "model", "depth", "stop_reason"}


def shape(value, name=""):
    """Types in place of values, but for those that a program would branch on."""
    match value:
        case dict():
            return {key: shape(item, key) for key, item in value.items()}
        case list():
            return [shape(item) for item in value[:1]]
    if name in _EXACT or value is None:
        return value
    return "number" if type(value) in (int, float) else type(value).__name__


async def answers(client):
    noted = {}

    async def ask(label, method, path, *, at_once=False, **options):
        """`at_once` is for a run that has just been set going, and may be in any state."""
        response = await client.request(method, path, **options)
        kind = response.headers.get("content-type", "").partition(";")[0]
        body = response.json() if kind == "application/json" and response.content else None
        noted[label] = {"code": response.status_code, "content": kind}
        noted[label]["body"] = dict.fromkeys(body) if at_once else shape(body)
        return body

    await ask("offer", "GET", "/api/server")
    form = {"data": {"query": CRANE, "approve": "true"}, "files": [("files", ("notes.md", NOTES))]}
    run = "/api/runs/" + (await ask("start", "POST", "/api/runs", at_once=True, **form))["run_id"]
    await at_rest(client, run)
    await ask("waiting", "GET", run)
    await ask("stop", "POST", f"{run}/stop", at_once=True)
    await ask("no report yet", "GET", f"{run}/report.md")
    await ask("resume with no reply", "POST", f"{run}/resume")
    await ask("accept the plan", "POST", f"{run}/resume", json={}, at_once=True)
    async for _, event in events(client, run):
        noted.setdefault(f"event {event['type']}", shape(event))
    finished = await ask("finished", "GET", run)
    await ask("search", "GET", "/api/runs", params={"search": f"CRANE {finished['run_id'][3:7]}"})
    await ask("source", "GET", f"{run}/sources/{finished['result']['sources'][0]['id']}")
    await ask("no such source", "GET", f"{run}/sources/abc")
    for extension in ("md", "html", "docx", "bib", "zip"):
        await ask(f"report.{extension}", "GET", f"{run}/report.{extension}")
    await ask("report.json", "GET", f"{run}/report.json", at_once=True)
    await ask("resume when over", "POST", f"{run}/resume")
    question = {"query": "When was it built?"}
    later = await ask("follow up", "POST", f"{run}/follow-ups", json=question, at_once=True)
    await at_rest(client, later := f"/api/runs/{later['run_id']}")
    await ask("delete", "DELETE", run)
    await ask("deleted", "GET", run)
    noted["follows a deleted run"] = shape((await client.get(later)).json()["follows"])

    text = "The crane lifts 85 tonnes [1].\n\n[1] file:///notes.md"
    await ask("verify", "POST", "/api/verifications", json={"text": text})
    await ask("verify nothing", "POST", "/api/verifications", json={"text": ""})
    await ask("empty question", "POST", "/api/runs", data={"query": " "})
    await ask("unknown field", "POST", "/api/runs", data={"query": CRANE, "model": "x"})
    await ask("run as JSON", "POST", "/api/runs", json={"query": CRANE})
    await ask("another site", "GET", "/api/runs", headers={"Origin": "https://elsewhere.example"})
    return noted


async def _record(address):
    async with httpx.AsyncClient(base_url=address, timeout=60) as client:
        noted = await answers(client)
    lines = (f"{json.dumps(label)}: {json.dumps(answer)}" for label, answer in noted.items())
    print("{\n" + ",\n".join(lines) + "\n}")


if __name__ == "__main__":
    asyncio.run(_record(sys.argv[1]))
