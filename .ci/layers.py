"""Fails if an import points up the layers, closes a circle, or can't be rewritten for the wheel.

Imports inside functions and those for type checking count too.
"""

import ast
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

LAYERS = [
    "frontends", "runs", "nodes", "agents", "tools", "evidence", "formats", "sources", "retrieval",
    "documents", "text", "llm", "utils", "store", "environment", "models",
]  # fmt: skip
NEVER_IMPORTED = ["benchmarks", "main", "research_graph", "tests"]

TREES = {
    ".".join(file.with_suffix("").parts).removesuffix(".__init__"): ast.parse(file.read_bytes())
    for layer in LAYERS
    for file in [*Path(layer).rglob("*.py")] or [Path(f"{layer}.py")]
}


def faults(module: str) -> Iterator[str]:
    layer = module.split(".")[0]
    above = NEVER_IMPORTED + LAYERS[: LAYERS.index(layer)]
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom):
            if node.level or (node.module or "").split(".")[0] in above:
                yield f"{module}:{node.lineno}: {layer} may not import {node.module}"
        elif isinstance(node, ast.Import):
            for name in node.names:
                if name.name.split(".")[0] in NEVER_IMPORTED + LAYERS:
                    yield f"{module}:{node.lineno}: write `from {name.name} import ...`"


def imported_by(module: str) -> set[str]:
    return {
        inner if (inner := f"{node.module}.{name.name}") in TREES else node.module or ""
        for node in ast.walk(TREES[module])
        if isinstance(node, ast.ImportFrom)
        for name in node.names
    }


def circles() -> Iterator[str]:
    try:
        TopologicalSorter({module: imported_by(module) for module in TREES}).prepare()
    except CycleError as error:
        yield f"a circle of imports: {' → '.join(reversed(error.args[1]))}"


sys.exit("\n".join([*(fault for module in TREES for fault in faults(module)), *circles()]) or None)
