import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from frontends import diagram
from models.plan import ExecutionPhase, ExecutionPlan, WorkerTask
from nodes.research_agent import research_graph
from nodes.worker_agent import worker_graph
from tests.cli.conftest import ROOT

STEPS = {name.strip("_") for graph in (research_graph, worker_graph) for name in graph.nodes}
HOSTILE = '"]; <b>&lt; \\N") --> x'
HOSTILE_PLAN = ExecutionPlan(
    summary="",
    phases=[
        ExecutionPhase(phase_id="", name="P", worker_tasks=[WorkerTask(task_id="", name=HOSTILE)])
    ],
)
needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def words_in(svg):
    return {each.text for each in ElementTree.parse(svg).iterfind(".//{*}text")}


def test_mermaid_holds_both_graphs_and_the_loop(research):
    out = research("graph").out
    assert all(f'("{step}")' in out for step in STEPS)
    assert "g0_evaluation -.-> g0_planning" in out


def test_the_picture_in_the_docs_is_current():
    assert words_in(ROOT / "docs/graph.svg") >= STEPS


@needs_graphviz
def test_pictures_are_drawn_here(research):
    assert research("graph", "-o", "g.svg").code == research("graph", "-o", "g.PNG").code == 0
    assert words_in("g.svg") >= STEPS
    assert Path("g.PNG").read_bytes().startswith(b"\x89PNG")


def test_without_graphviz_it_says_what_to_do(research, monkeypatch):
    monkeypatch.setenv("PATH", "")
    code, _, err = research("graph", "-o", "g.svg")
    assert code == 2 and "Graphviz" in err
    assert research("graph", "-o", "g.md").code == 0
    assert Path("g.md").read_text(encoding="utf-8").startswith("```mermaid\nflowchart")


def test_a_task_name_cannot_leave_its_mermaid_label():
    text = diagram.to_mermaid(diagram.diagram_of_plan("Why?", HOSTILE_PLAN))
    (line,) = (line for line in text.splitlines() if line.endswith(":::pending"))
    assert line.count('"') == 2 and not set(line) & set("<>&\\")


@needs_graphviz
def test_a_task_name_is_drawn_as_it_is():
    diagram.save_diagram(diagram.diagram_of_plan("Why?", HOSTILE_PLAN), Path("plan.svg"))
    assert f"{HOSTILE} (pending)" in words_in("plan.svg")
