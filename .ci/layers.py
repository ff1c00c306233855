"""Fails if an import points up the layers, or has a form that the wheel's build can't rewrite."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = [
    "frontends", "runs", "nodes", "agents", "tools", "evidence", "formats", "sources", "llm",
    "utils", "store", "environment", "models",
]  # fmt: skip
NEVER_IMPORTED = ["benchmarks", "main", "research_graph", "tests"]


def faults(layer: str, file: Path) -> Iterator[str]:
    above = NEVER_IMPORTED + LAYERS[: LAYERS.index(layer)]
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            if node.level or (node.module or "").split(".")[0] in above:
                yield f"{file}:{node.lineno}: {layer} may not import {node.module}"
        elif isinstance(node, ast.Import):
            for name in node.names:
                if name.name.split(".")[0] in NEVER_IMPORTED + LAYERS:
                    yield f"{file}:{node.lineno}: write `from {name.name} import ...`"


found = [
    fault
    for layer in LAYERS
    for file in [*Path(layer).rglob("*.py")] or [Path(f"{layer}.py")]
    for fault in faults(layer, file)
]
sys.exit("\n".join(found) or None)
