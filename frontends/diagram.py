"""The graph or a plan, as Mermaid text or as a picture drawn on this machine by Graphviz."""

import itertools
import re
import shutil
import subprocess
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from environment.files import write_atomically
from formats.inline import plain
from models.errors import ResearchError, SettingsError
from models.plan import ExecutionPlan, TaskStatus

if TYPE_CHECKING:
    from langchain_core.runnables.graph import Graph

NodeStyle = Literal["step", "terminal"] | TaskStatus

_TEXT_FORMATS = (".mmd", ".md")
_PICTURE_FORMATS = (".svg", ".png")
_FILLS: dict[NodeStyle, str] = {
    "step": "#dbeafe",
    "terminal": "#ffffff",
    "pending": "#f1f5f9",
    "in_progress": "#fef3c7",
    "completed": "#dcfce7",
    "failed": "#fee2e2",
}


class DiagramNode(NamedTuple):
    id: str
    label: str
    style: NodeStyle = "step"


class Edge(NamedTuple):
    source: str
    target: str
    conditional: bool = False


@dataclass
class Diagram:
    """Boxes in titled groups, and arrows between them."""

    groups: list[tuple[str, list[DiagramNode]]] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)


def diagram_of_graphs(graphs: Mapping[str, "Graph"]) -> Diagram:
    diagram = Diagram()
    for number, (title, graph) in enumerate(graphs.items()):
        nodes = {
            name: DiagramNode(
                f"g{number}_{name}", name.strip("_"), "terminal" if name[0] == "_" else "step"
            )
            for name in graph.nodes
        }
        diagram.groups.append((title, list(nodes.values())))
        diagram.edges += [
            Edge(nodes[edge.source].id, nodes[edge.target].id, edge.conditional)
            for edge in graph.edges
        ]
    return diagram


def diagram_of_plan(question: str, plan: ExecutionPlan) -> Diagram:
    """The question leads to each phase in turn, and a phase to its tasks."""
    diagram = Diagram([("", [DiagramNode("question", question, "terminal")])])
    for number, phase in enumerate(plan.phases, start=1):
        head = DiagramNode(f"phase{number}", f"{number}. {phase.name}")
        tasks = [
            DiagramNode(
                f"{head.id}_{at}", f"{task.name} ({task.status.replace('_', ' ')})", task.status
            )
            for at, task in enumerate(phase.worker_tasks)
        ]
        diagram.groups.append(("", [head, *tasks]))
        diagram.edges += [Edge(head.id, task.id, conditional=True) for task in tasks]
    heads = [nodes[0].id for _, nodes in diagram.groups]
    diagram.edges += itertools.starmap(Edge, itertools.pairwise(heads))
    return diagram


def to_mermaid(diagram: Diagram) -> str:
    lines = ["flowchart LR"]
    for number, (title, nodes) in enumerate(diagram.groups):
        boxes = [f"  {node.id}({_mermaid_text(node.label)}):::{node.style}" for node in nodes]
        if title:
            opening = f"  subgraph group{number} [{_mermaid_text(title)}]"
            boxes = [opening, *(f"  {box}" for box in boxes), "  end"]
        lines += boxes
    lines += [
        f"  {e.source} {'-.->' if e.conditional else '-->'} {e.target}" for e in diagram.edges
    ]
    styles = dict.fromkeys(node.style for _, nodes in diagram.groups for node in nodes)
    lines += [f"  classDef {style} fill:{_FILLS[style]},color:#0f172a" for style in styles]
    return "\n".join([*lines, ""])


def check_format(path: Path) -> None:
    extension = path.suffix.lower()
    if extension not in _TEXT_FORMATS + _PICTURE_FORMATS:
        known = ", ".join(_TEXT_FORMATS + _PICTURE_FORMATS)
        raise SettingsError(f"Cannot draw into {path.name}. Use one of: {known}.")
    if extension in _PICTURE_FORMATS and not shutil.which("dot"):
        raise SettingsError(
            "A picture needs Graphviz (apt, brew or winget install graphviz). "
            "Mermaid text needs nothing: save as .mmd or .md."
        )


def save_diagram(diagram: Diagram, path: Path) -> None:
    extension = path.suffix.lower()
    if extension in _PICTURE_FORMATS:
        data = _draw(diagram, extension)
    else:
        text = to_mermaid(diagram)
        data = (f"```mermaid\n{text}```\n" if extension == ".md" else text).encode()
    write_atomically(path, data)


def _draw(diagram: Diagram, extension: str) -> bytes:
    command = ["dot", f"-T{extension[1:]}", *(["-Gdpi=144"] if extension == ".png" else [])]
    drawn = subprocess.run(command, input=_to_dot(diagram).encode(), capture_output=True)
    if drawn.returncode:
        raise ResearchError(f"Graphviz failed: {drawn.stderr.decode(errors='replace')}")
    return drawn.stdout


def _to_dot(diagram: Diagram) -> str:
    font = 'fontname="Helvetica,Arial,sans-serif", fontsize=12'
    lines = [
        f'graph [rankdir=LR, pad=0.2, {font}, style=rounded, color="#cbd5e1", labeljust=l]',
        f'node [shape=box, style="rounded,filled", {font}, color="#64748b", margin="0.18,0.08"]',
        'edge [color="#475569", arrowsize=0.7]',
    ]
    for number, (title, nodes) in reversed(list(enumerate(diagram.groups))):  # dot stacks upwards
        boxes = [
            f'{n.id} [label={_dot_text(n.label)}, fillcolor="{_FILLS[n.style]}"]' for n in nodes
        ]
        if title:
            boxes = [f"subgraph cluster{number} {{ label={_dot_text(title)}", *boxes, "}"]
        lines += boxes
    for edge in diagram.edges:
        style = "dashed" if edge.conditional else "solid"
        lines.append(f"{edge.source} -> {edge.target} [style={style}]")
    return "\n".join(["digraph research {", *lines, "}"])


def _wrapped(label: str) -> list[str]:
    return textwrap.wrap(plain(label), 36, max_lines=5, placeholder="...") or [" "]


def _mermaid_text(label: str) -> str:
    """Whatever Mermaid could read as syntax or markup becomes an entity."""
    text = re.sub(r"[^\w .,?'()/-]|_", lambda sign: f"#{ord(sign[0])};", " ".join(_wrapped(label)))
    return f'"{text}"'


def _dot_text(label: str) -> str:
    lines = (re.sub(r'["\\]', r"\\\g<0>", line).replace("&", "&amp;") for line in _wrapped(label))
    return '"{}"'.format("\\n".join(lines))
