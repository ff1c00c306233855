"""Builds the wheel with everything under `research_graph/`.

Top-level `models` and `utils` would collide with an application's own.
"""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGES = (
    "agents documents environment evidence formats frontends llm models nodes retrieval runs "
    "sources store text"
)
MODULES = "tools utils"
DATA = "prompts py.typed"
OWN_IMPORT = re.compile(
    rf"^(\s*from )(?=(?:{'|'.join(f'{PACKAGES} {MODULES}'.split())})(?:\.[\w.]+)? import )",
    re.MULTILINE,
)


class OneNameHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.staging = Path(tempfile.mkdtemp())
        if version == "editable":
            return
        root = Path(self.root)
        for name in f"{PACKAGES} {DATA}".split():
            copy = shutil.copytree if (root / name).is_dir() else shutil.copy
            copy(root / name, self.staging / name)
        for name in MODULES.split():
            shutil.copy(root / f"{name}.py", self.staging)
        shutil.copy(root / "research_graph.py", self.staging / "__init__.py")
        for file in self.staging.rglob("*.py"):
            file.write_text(OWN_IMPORT.sub(r"\1research_graph.", file.read_text("utf-8")), "utf-8")
        build_data["force_include"][str(self.staging)] = "research_graph"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.staging)
