"""The API as a client uses it."""

import json
from contextlib import aclosing

from tests.servers.islands import QUESTION

NOTES = b"# Notes\n\nThe harbour crane lifts 85 tonnes. It was built in 1998.\n\nGulls nest on it."
CRANE = "How much does the harbour crane lift?"


async def start(client, query=QUESTION, files=(), **fields):
    uploads = [("files", file) for file in files]
    response = await client.post(
        "/api/runs", data={"query": query, **fields}, files=uploads or None
    )
    assert response.status_code == 201, response.text
    return f"/api/runs/{response.json()['run_id']}"


async def events(client, run, after=0):
    """Each numbered event, up to the one named `end`."""
    headers = {"Last-Event-ID": str(after)}
    async with client.stream("GET", f"{run}/events", headers=headers) as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        fields = {}
        async for line in response.aiter_lines():
            name, _, value = line.partition(": ")
            fields[name] = value
            if not line:
                if fields.get("event") == "end":
                    return
                if "id" in fields:
                    yield int(fields["id"]), json.loads(fields["data"])
                fields = {}
    raise AssertionError("the stream broke off")


async def until(client, run, kind):
    """The events up to the first of that type, after which the connection is dropped."""
    seen = []
    async with aclosing(events(client, run)) as stream:
        async for number, event in stream:
            seen.append((number, event))
            if event["type"] == kind:
                return seen
    raise AssertionError(f"no {kind} event came")


async def at_rest(client, run):
    async for _ in events(client, run):
        pass
    return (await client.get(run)).json()


def refusal(response):
    return response.status_code, response.json()["detail"]
