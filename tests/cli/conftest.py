import json
import logging
import os
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest

from frontends.cli.app import main

ROOT = Path(__file__).parents[2]
PROGRAM = [sys.executable, str(ROOT / "main.py")]
QUESTION = "How tall is the Zephyr lighthouse?"
FACT = "The Zephyr lighthouse is 48 metres tall and was built of granite in 1871."


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def research(capsys, monkeypatch):
    """Runs the command line in this process, and undoes what it sets for the whole process."""
    monkeypatch.setattr(sys, "argv", ["research"])
    root = logging.getLogger()

    def run(*arguments):
        with (
            mock.patch.dict(os.environ),
            mock.patch.object(root, "handlers", []),
            mock.patch.object(root, "level", root.level),
        ):
            code = main([str(argument) for argument in arguments])
        logging.captureWarnings(False)
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture
def notes():
    folder = Path("my notes")
    folder.mkdir()
    (folder / "zephyr.md").write_text(f"# Zephyr lighthouse\n\n{FACT}\n", encoding="utf-8")
    (folder / "bread.md").write_text("# Bread\n\nRye dough rises slowly.\n", encoding="utf-8")
    return folder


@pytest.fixture
def set_variables(monkeypatch):
    def set_all(variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return set_all


def read_plan_file():
    return json.loads(Path(".research_plan.json").read_text(encoding="utf-8"))
