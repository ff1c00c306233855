import json
import os
import sys
from pathlib import Path

import pytest

from tests.servers.loopback import Response, Server
from tests.servers.model import ModelServer
from tests.servers.model_faults import refusal
from tests.servers.model_services import Gemini, OpenRouter
from tests.servers.search_services import wikipedia
from tests.servers.web import Page, WebServer


@pytest.fixture
def services(set_variables):
    pages = {"/sun": Page("Solar energy", "Solar energy comes from the sun.")}
    with ModelServer(lambda call: {"ready": True}) as model, WebServer(pages) as web:
        set_variables(model.variables | web.variables)
        yield model, web


def test_each_model_and_provider_is_tried_once(research, services):
    model, web = services
    code, out, _ = research("doctor", "--judge-model", "openai:gpt-4.1")
    assert code == 0 and "FIX" not in out and "Model of the judge" in out
    assert sorted(call.body["model"] for call in model.calls) == ["gpt-4.1", "gpt-4.1-mini"]
    assert len(web.queries) == 1


def test_every_fault_is_named_with_what_to_fix(research, services):
    model, web = services
    key = os.environ["OPENAI_API_KEY"]
    model.reply = lambda call: refusal(call, 401, f"Incorrect API key: {key}")
    web.pages["/search"] = Response({"detail": {"error": "Unauthorized"}}, status=401)
    code, out, _ = research("doctor", "--search", "tavily,searxng")
    assert code == 1 and "3 things to fix" in out and key not in out
    assert all(name in out for name in ("OPENAI_API_KEY", "TAVILY_API_KEY", "SEARXNG_URL"))


def test_no_model_is_no_fault_and_documents_alone_try_no_search(research, notes):
    code, out, _ = research("doctor", "--docs", notes)
    assert code == 0 and "OPENAI_API_KEY" in out and "Search" not in out


def test_documents_are_read_and_a_folder_with_none_readable_is_a_fault(research, notes):
    (notes / "empty.md").touch()
    code, out, _ = research("doctor", "--docs", notes)
    assert code == 0 and "2 files can be read, 1 skipped" in out and "empty.md: empty" in out
    code, out, _ = research("doctor", "--docs", notes / "empty.md")
    assert code == 1 and "FIX  Documents: 0 files" in out


def test_a_wrong_search_address_does_not_hide_the_other_checks(research, services, set_variables):
    set_variables({"TAVILY_BASE_URL": "tavily"})
    code, out, _ = research("doctor")
    assert code == 1 and "TAVILY_BASE_URL" in out and "gpt-4.1-mini answered" in out


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"comand": "typo"}, 'needs a "command"'),
        ({"command": sys.executable, "args": ["-c", "exit('hk-123456789 is wrong')"]}, "is wrong"),
    ],
)
def test_an_mcp_server_that_does_not_start_is_explained_without_its_key(
    research, notes, entry, cause
):
    pytest.importorskip("fastmcp", reason="needs the mcp extra")
    servers = {"harbour": entry | {"env": {"HARBOUR_KEY": "hk-123456789"}}}
    Path("mcp.json").write_text(json.dumps({"mcpServers": servers}), "utf-8")
    code, out, err = research("doctor", "--docs", notes, "--mcp-config", "mcp.json")
    assert code == 1 and cause in out and "123456789" not in out + err


@pytest.mark.parametrize("option", ["--url", "--include-domain"])
def test_an_address_that_a_run_would_refuse_is_refused(research, notes, option):
    code, _, err = research("doctor", "--docs", notes, option, "no address")
    assert code == 2 and "no address" in err


def test_wikipedia_wants_a_contact(research, set_variables):
    with Server(wikipedia) as server:
        set_variables({"WIKIPEDIA_BASE_URL": server.url})
        code, out, _ = research("doctor", "--search", "wikipedia")
        assert code == 1 and "RESEARCH_CONTACT" in out and "WIKIPEDIA_BASE_URL" not in out
        set_variables({"RESEARCH_CONTACT": "me@example.org"})
        code, out, _ = research("doctor", "--search", "wikipedia")
        assert code == 0 and "RESEARCH_CONTACT" not in out


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"RESEARCH_MODEL": "groq:llama"}, "'groq'"),
        ({"RESEARCH_MODEL": "azure_openai:mine"}, "AZURE_OPENAI_ENDPOINT"),
        ({"AZURE_OPENAI_ENDPOINT": "http://127.0.0.1:1"}, "azure_openai:NAME"),
    ],
)
def test_a_provider_that_is_unknown_or_half_set_up(
    research, notes, set_variables, variables, named
):
    set_variables(variables)
    code, out, _ = research("doctor", "--docs", notes)
    assert code == 1 and named in out


@pytest.mark.parametrize(("model", "named"), [("2.5-flash", "available"), ("3.8-flash", "PerDay")])
def test_a_retired_model_and_a_spent_quota(research, notes, set_variables, model, named):
    with Gemini({"ready": True}, most=0, period="Day") as server:
        set_variables(server.variables)
        code, out, _ = research("doctor", "--docs", notes, "--model", f"gemini-{model}")
    assert code == 1 and named in out


def test_reasoning_that_would_do_nothing_is_a_fault(research, notes, set_variables):
    def reply(call):
        refused = OpenRouter.provider_error("thinking is not supported")
        return refused if "reasoning" in call.body else {"ready": True}

    with OpenRouter(reply) as server:
        set_variables(server.variables)
        assert research("doctor", "--docs", notes)[0] == 0
        code, out, _ = research("doctor", "--docs", notes, "--reasoning")
    assert code == 1 and "--reasoning" in out
