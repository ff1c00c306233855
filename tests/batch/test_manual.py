"""The examples on contracts in docs/batch.md run as they are written."""

import ast
import re
import shlex
from pathlib import Path

from openpyxl import load_workbook

from tests.batch.companies import read_rows
from tests.batch.contracts import CLERK, write_contracts
from tests.batch.test_lists import lister
from tests.cli.conftest import ROOT

PAGE = (ROOT / "docs/batch.md").read_text("utf-8")


def serve_contracts(serve):
    write_contracts()
    listing = lister("contracts")
    serve(lambda call: (listing if "List all" in call.user else CLERK)(call))


def test_the_commands_run(serve, research):
    serve_contracts(serve)
    Path("questions.csv").write_text("question,file\nWhat is the fee?,birch.md\n")

    commands = re.findall(r"^research (.*\bcontracts\b.*)", PAGE, re.MULTILINE)

    assert [research(*shlex.split(command)).code for command in commands] == [0] * 4
    assert "Birch pays a fee of 2200 euros" in read_rows("answers.csv")[0]["answer"]
    for name in ("contracts.xlsx", "fees.xlsx"):
        header, *rows = load_workbook(name).active.values
        assert [row[header.index("fee")] for row in rows] == [1100, 2200, 3300]


async def test_the_code_for_a_list_runs(serve, capsys):
    serve_contracts(serve)
    [block] = re.findall(r"```python\n(.*?)```", PAGE.split("\n## Lists\n")[1], re.DOTALL)
    await eval(compile(block, "batch.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), {})
    assert capsys.readouterr().out.endswith("Cedar 3300 supported\nnothing_new\n")
