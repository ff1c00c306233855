import asyncio
import os
import sys
import threading
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

pytest.importorskip("mcp", reason="needs the mcp extra")

from mcp import Client, StdioServerParameters

from frontends.mcp.server import open_server
from research_graph import Runs, Settings, main
from tests.graph.running import NO_CREDIT
from tests.servers.analyst import Analyst
from tests.servers.islands import QUESTION, TWO_PHASES

MAIN = Path(__file__).parents[2] / "main.py"


@asynccontextmanager
async def connect(wait=60, **settings):
    async with open_server(Settings(**settings), wait) as server, Client(server) as client:
        yield client


async def call(client, tool, progress=None, **arguments):
    result = await client.call_tool(tool, arguments, progress_callback=progress)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def finish(client, outcome):
    while outcome["status"] == "running":
        outcome = await call(client, "check_research", run_id=outcome["run_id"])
    return outcome


@pytest.fixture
def held(serve):
    """Services whose evaluator says that it was `reached`, and answers once `released`."""

    def hold(call):
        if call.schema == "EvaluationResult":
            services.reached.set()
            services.released.wait(60)

    services = serve(Analyst(TWO_PHASES, override=hold))
    services.reached, services.released = threading.Event(), threading.Event()
    yield services
    services.released.set()


async def test_the_official_client_researches_follows_up_and_verifies_over_stdio(serve):
    async def note(progress, total, message):
        notes.append((progress, message))

    async def on_message(message):
        if isinstance(message, Exception):
            strays.append(message)

    services, notes, strays = serve(), [], []
    arguments = [str(MAIN), "mcp", "--verbose", "--wait", "60"]
    command = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(command, message_handler=on_message) as client:
        run = await finish(client, await call(client, "start_research", note, question=QUESTION))
        run_id = run["run_id"]
        assert run["status"] == "completed" and "42 wind turbines" in run["report"]
        assert all(run_id in message for _, message in notes)
        assert [number for number, _ in notes] == list(range(1, len(notes) + 1)) != []

        quoted = await call(client, "get_report", run_id=run_id, with_quotes=True)
        assert quoted["report"] == run["report"] and not run["claims"]
        assert len(quoted["claims"]) == sum(run["verdicts"].values())
        assert all(c["quotes"][0]["url"].startswith(services.web.url) for c in quoted["claims"])

        answer = await call(client, "ask_follow_up", run_id=run_id, question="And the barrage?")
        answer = await finish(client, answer)
        assert answer["run_id"] != run_id and "850 m" in answer["report"]

        link = f"([utility]({services.web.url}/veldra))"
        text = f"Veldra has 42 wind turbines {link}.\n\nVeldra has 97 wind turbines {link}."
        checked = await finish(client, await call(client, "verify_report", text=text))
        assert sum(checked["verdicts"].values()) == 2
        [wrong] = checked["claims"]
        assert wrong["verdict"] == "unsupported" and "97" in wrong["reason"]
        assert "unsupported" in checked["next_step"]
        asked = {"run_id": checked["run_id"], "question": "Why?"}
        assert "cannot be followed up" in await refusal(client, "ask_follow_up", **asked)
    assert not strays and not list(Path().iterdir())


async def test_no_argument_names_a_path_an_endpoint_a_command_or_a_cap():
    async with connect() as client:
        tools = (await client.list_tools()).tools
    assert {tool.name: [*tool.input_schema["properties"]] for tool in tools} == {
        "start_research": ["question", "depth"],
        "check_research": ["run_id"],
        "get_report": ["run_id", "with_quotes"],
        "ask_follow_up": ["run_id", "question"],
        "revise_report": ["run_id", "instruction", "markdown"],
        "refresh_report": ["run_id"],
        "check_sources": ["run_id"],
        "verify_report": ["text"],
        "stop_research": ["run_id"],
        "resume_research": ["run_id"],
    }
    manual = (MAIN.parent / "docs/mcp.md").read_text("utf-8")
    assert all(tool.description and f"`{tool.name}(" in manual for tool in tools)


@pytest.mark.parametrize("stopped_by", ["stop_research", "restart"])
async def test_a_long_run_returns_its_id_and_goes_on_after_a_stop(held, stopped_by):
    async with connect(wait=0) as client:
        started = await call(client, "start_research", question=QUESTION)
        run_id = started["run_id"]
        assert started["status"] == "running" and "check_research" in started["next_step"]
        await asyncio.to_thread(held.reached.wait, 60)
        while "4 of 4 tasks done" not in started["progress"]:
            started = await call(client, "check_research", run_id=run_id)
        assert "not finished" in await refusal(client, "ask_follow_up", run_id=run_id, question="?")
        if stopped_by == "stop_research":
            assert (await call(client, stopped_by, run_id=run_id))["status"] == "interrupted"
    held.released.set()
    searches = len(held.web.queries)
    async with connect() as client:
        assert "resume_research" in (await call(client, "get_report", run_id=run_id))["next_step"]
        assert (await call(client, "resume_research", run_id=run_id))["status"] == "completed"
    assert len(held.web.queries) == searches and len(held.calls("Plan")) == 1


async def test_a_failed_model_gives_the_brief_and_its_cause(serve):
    serve(Analyst(TWO_PHASES, override=lambda c: NO_CREDIT if c.schema == "Outline" else None))
    async with connect() as client:
        run = await call(client, "start_research", question=QUESTION)
    assert run["status"] == "interrupted" and "42 wind" in run["report"]
    assert "credit" in run["errors"][-1]


async def test_a_missing_key_is_named():
    async with connect(model="openai:gpt-4.1-mini") as client:
        run = await call(client, "start_research", question=QUESTION)
    assert "OPENAI_API_KEY" in run["errors"][0]


async def test_a_call_cannot_pass_the_operators_limits(serve, tmp_path, monkeypatch):
    serve(Analyst())
    monkeypatch.setenv("RESEARCH_APPROVE", "true")
    private = tmp_path / "private.md"
    private.write_text("Veldra keeps 12 spare turbines.", "utf-8")
    wide = Settings(docs=private, depth="deep", max_iter=90, approve=False)
    async with Runs() as runs, connect(depth="quick", max_iter=2) as client:
        finished, unfinished = [
            await runs.create("Veldra turbines?", settings=wide) for _ in range(2)
        ]
        await runs.run(finished)
        assert "quick" in await refusal(client, "start_research", question="Veldra?", depth="deep")
        assert "research resume" in await refusal(client, "resume_research", run_id=unfinished)
        for outcome in (
            await call(client, "start_research", question="Veldra?", max_iter=90, docs="."),
            await call(client, "ask_follow_up", run_id=finished, question="Norvik?"),
        ):
            used = (await runs.get(outcome["run_id"])).settings
            assert (used.depth, used.max_iter, used.docs) == ("quick", 2, [])
            assert outcome["status"] == "completed"
        text = f"Veldra keeps 12 spare turbines ([notes]({private.as_uri()}))."
        assert (await call(client, "verify_report", text=text))["verdicts"] == {"unverifiable": 1}


async def test_a_run_over_other_domains_is_not_resumed():
    async with Runs() as runs, connect(include_domains="example.org") as client:
        anywhere = await runs.create(QUESTION)
        assert "research resume" in await refusal(client, "resume_research", run_id=anywhere)


async def test_long_verifications_return_ids_and_are_limited_and_stopped(serve):
    services = serve(page_delay=30)
    text = f"Veldra has 42 wind turbines ([utility]({services.web.url}/veldra))."
    async with connect(wait=0) as client:
        started = [await call(client, "verify_report", text=text) for _ in range(4)]
        assert {each["status"] for each in started} == {"running"}
        assert "4 verifications" in await refusal(client, "verify_report", text=text)
        stopped = await call(client, "stop_research", run_id=started[0]["run_id"])
        assert stopped["status"] == "failed"
        assert (await call(client, "verify_report", text=text))["status"] == "running"


async def test_bad_input_is_told_why():
    async with connect() as client:
        assert "20,000" in await refusal(client, "start_research", question=" ")
        assert "20,000" in await refusal(client, "start_research", question="why " * 6000)
        assert "abc123" in await refusal(client, "check_research", run_id="abc123")
        assert "not stored" in await refusal(client, "get_report", run_id="verify-abc123")
        assert "no sentence" in await refusal(client, "verify_report", text="")
        assert "too large" in await refusal(client, "verify_report", text="word " * 300_000)


@pytest.mark.parametrize("wrong", [["--docs", "missing"], ["--wait", "-1"], ["--template", "no"]])
def test_wrong_options_end_the_server_before_it_speaks(wrong, capsys):
    assert main(["mcp", *wrong]) == 2
    out, err = capsys.readouterr()
    assert not out and err.startswith("Error: ")


@pytest.fixture
def folder():
    Path("hr").mkdir()
    rules = (
        "# Rules\n\n## Leave\n\nStaff get 28 days of leave.\n\n## Travel\n\nTrains are refunded."
    )
    Path("hr/rules.md").write_text(rules, "utf-8")
    Path("hr/log.txt").write_text(
        "".join(f"Entry {n} was filed.\n\n" for n in range(1200)), "utf-8"
    )
    Path("hr/broken.pdf").write_text("%PDF-1.4 and no more", "utf-8")
    Path("pay.md").write_text("The director earns 91,000 crowns.", "utf-8")
    Path("hr/link.md").symlink_to(Path("pay.md").resolve())
    return Path("hr")


async def test_an_assistant_searches_reads_and_verifies_with_no_model(folder):
    async with connect(docs=folder, model="none") as client:
        described = {tool.name: tool.description for tool in (await client.list_tools()).tools}
        manual = (MAIN.parent / "docs/mcp.md").read_text("utf-8")
        for tool in ("start_research", "search_documents", "read_document"):
            assert '"hr/rules.md"' in described[tool] and "link.md" not in described[tool]
        assert all(f"`{tool}(" in manual for tool in described)

        found = await call(client, "search_documents", query="days of leave", document=None)
        best = found["passages"][0]
        assert (best["document"], best["text"]) == ("hr/rules.md", "Staff get 28 days of leave.")
        assert "broken.pdf" in found["unread"][0]
        elsewhere = await call(client, "search_documents", query="leave", document="log.txt")
        assert not elsewhere["passages"]

        part = await call(client, "read_document", document="rules.md", section="Travel", page=2)
        assert [each["text"] for each in part["passages"]] == ["Trains are refunded."]
        assert "no pages" in part["ignored"][0]
        first = await call(client, "read_document", document="log.txt")
        last = await call(client, "read_document", document="log.txt", start=first["next_start"])
        text = "".join(each["text"] for each in first["passages"] + last["passages"])
        assert text.count("Entry") == 1200 and last["next_start"] is None
        assert "Leave" in await refusal(client, "read_document", document="rules.md", section="Pay")
        assert "Name one" in await refusal(client, "read_document", document="hr")
        assert "not be read" in await refusal(client, "read_document", document="broken.pdf")

        (folder / "cars.md").write_text("Driving pays 4 crowns a mile.", "utf-8")
        answer = "Driving pays 4 crowns a mile. Staff get 38 days of leave [rules.md]."
        checked = await call(client, "verify_against_documents", text=answer)
        assert checked["verdicts"] == {"quoted": 1, "unsupported": 1} and not checked["cost_usd"]
        assert "28 days" in checked["claims"][0]["quotes"][0]["text"]


async def test_no_name_leads_out_of_the_servers_folders(folder):
    outside = Path("pay.md").resolve()
    async with connect(docs=folder) as client:
        for name in ("../pay.md", "hr/../pay.md", "link.md", str(outside), outside.as_uri(), "/"):
            assert "has that name" in await refusal(client, "read_document", document=name)
        assert not (await call(client, "search_documents", query="director earns"))["passages"]
        text = f"The director earns 91,000 crowns ([pay]({outside.as_uri()}))."
        checked = await call(client, "verify_against_documents", text=text)
        assert checked["verdicts"] == {"unverifiable": 1}


async def test_a_large_folder_is_described_briefly(folder):
    (folder / "2025").mkdir()
    for number in range(500):
        (folder / f"2025/contract-{number}.md").touch()
    async with connect(docs=folder) as client:
        descriptions = [tool.description for tool in (await client.list_tools()).tools]
    assert max(map(len, descriptions)) < 2000
    assert '503 documents, in "hr/2025" (500), "hr" (3)' in descriptions[0]


async def test_an_answer_says_which_arguments_it_ignored():
    text = "It opened in 1932."
    async with connect() as client:
        result = await client.call_tool("verify_report", {"text": text, "docs": "/", "model": "x"})
        assert [each.split()[0] for each in result.structured_content["ignored"]] == [
            "`docs`",
            "`model`",
        ]
        assert "`docs` was ignored" in result.content[0].text
        assert (await call(client, "verify_report", text=text))["ignored"] == []
        assert "`id` was ignored" in await refusal(client, "get_report", id="abc123")
