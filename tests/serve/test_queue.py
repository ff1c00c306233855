"""With PostgreSQL the server only queues, and a worker does the rest."""

import asyncio

from runs.cancelling import cancel_and_wait
from tests.serve.calls import CRANE, NOTES, at_rest, start


async def test_a_run_queued_by_one_server_is_shown_by_another(serve, in_postgres):
    from runs.worker import work

    async with serve() as first:
        assert (await first.get("/api/server")).json()["model"] is None
        run = await start(first, CRANE, [("notes.md", NOTES)])
        report = ("audit.md", b"The harbour crane lifts 85 tonnes [1].\n\n[1] notes.md")
        files = {"report": report, "files": ("notes.md", NOTES)}
        check = (await first.post("/page/verifications", files=files)).json()
    async with serve() as second:
        queued = (await second.get(run)).json()
        worker = asyncio.create_task(work(1, lambda _: None))
        try:
            result = (await at_rest(second, run))["result"]
            checked = (await at_rest(second, f"/api/runs/{check['run_id']}"))["result"]
        finally:
            await cancel_and_wait(worker)
        source = await second.get(f"{run}/sources/{result['sources'][0]['id']}")
    assert (queued["status"], queued["active"]) == ("created", True)
    assert "85 tonnes" in result["report"] and "Gulls" in source.text
    assert [claim["verdict"] for claim in checked["claims"]] == ["quoted"]
