import ast
import runpy
import sys
from pathlib import Path

import pytest
from langchain_core.language_models.fake_chat_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage

from tests.graph.test_tools import using
from tests.servers.analyst import Analyst
from tests.servers.islands import QUESTION

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs an example as a script, and returns what it printed."""

    def run_example(name, question=QUESTION, *more):
        monkeypatch.setattr(sys, "argv", [name, question, *more])
        runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    return run_example


class Delegator(FakeMessagesListChatModel):
    """An agent's model, which hands the question to its tool and repeats the answer."""

    responses: list = []  # noqa: RUF012

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *args, **options):
        last = messages[-1]
        asking = [{"id": "1", "name": "research", "args": {"question": last.text}}]
        answer = AIMessage(last.text) if last.type == "tool" else AIMessage("", tool_calls=asking)
        self.responses = [answer]
        return super()._generate(messages, *args, **options)


def test_subgraph(serve, run):
    serve()
    printed = run("subgraph")
    assert printed.startswith(f"This week: {QUESTION}") and "42 wind turbines" in printed


def test_agent_tool(serve, run, monkeypatch):
    serve()
    monkeypatch.setattr("langchain.agents.factory.init_chat_model", lambda *_, **__: Delegator())
    assert "42 wind turbines" in run("agent_tool")


def test_custom_tool(serve, run):
    serve(using("outages", island="Veldra"))
    assert "Veldra had 3 power cuts last year" in run("custom_tool")


@pytest.mark.parametrize("with_a_model", [True, False])
def test_custom_source(serve, run, with_a_model):
    services = serve(Analyst()) if with_a_model else None
    printed = run("custom_source", "How much leave?")
    assert "28 days of leave" in printed and "https://handbook.example.org/leave" in printed
    assert not (services and services.web.queries)


def test_retriever(run):
    printed = run("retriever", "How much leave?")
    assert "28 days" in printed and "Staff handbook (pp. 3, 9) — s3://hr/handbook.pdf" in printed


def test_tenants(run):
    _, acme, birch = run("tenants", "How much leave?").split("== ")
    assert acme.startswith("acme: draft sent") and birch.startswith("birch: draft refused")
    assert "28 days" in acme and "s3://acme/staff.pdf" in acme and "birch" not in acme
    assert "35 days" in birch and "s3://birch/staff.pdf" in birch and "28 days" not in birch


def test_in_memory(run):
    printed = run("in_memory", "What is the fee?")
    assert all(each in printed for each in ("4,200 euros", "contract.html", "crm://notes/7"))


def test_guardrail(run):
    assert run("guardrail", "You have 28 days of leave.") == "You have 28 days of leave.\n"
    assert run("guardrail", "Staff get 30 days of leave.").startswith("Withheld: ")


def test_custom_reader(run):
    Path("call.srt").write_text("1\n00:04:10,500 --> 00:04:12,000\nThe launch moves to May.\n")
    printed = run("custom_reader", "When is the launch?", ".")
    assert "The launch moves to May." in printed and "At 00:04:10" in printed


def test_streaming(serve, run):
    serve()
    printed = run("streaming")
    marks = ["Plan: Veldra wind", "Read: Wind on Veldra", "Checked: ", "42 wind turbines"]
    assert sorted(marks, key=printed.index) == marks


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.py")), ids=lambda file: file.stem)
def test_an_example_is_run_and_imports_only_the_public_api(example):
    nodes = ast.walk(ast.parse(example.read_text("utf-8")))
    imported = {node.module.split(".")[0] for node in nodes if isinstance(node, ast.ImportFrom)}
    assert imported & {path.stem for path in ROOT.iterdir()} <= {"research_graph", "langgraph"}
    assert f"test_{example.stem}" in globals()
