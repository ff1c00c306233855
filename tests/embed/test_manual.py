"""docs/library.md says what the code does."""

import ast
import inspect
import re
from typing import get_args

import research_graph
from models.report import StopReason
from models.state import ResearchOutput
from research_graph import Settings, create_research_graph, events
from tests.embed.test_examples import EXAMPLES, ROOT

PAGE = (ROOT / "docs/library.md").read_text("utf-8")


def rows(heading):
    """The table under a heading, each cell as its pieces of code."""
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    lines = [line for line in section.splitlines() if line.startswith("| `")]
    return [[re.findall("`(.*?)`", cell) for cell in line.split("|")[1:]] for line in lines]


def test_every_setting_is_listed_with_its_default_and_variable():
    listed = {row[0][0]: (ast.literal_eval(row[1][0]), row[2]) for row in rows("Settings")}
    assert listed == {
        name: (default, [] if name == "output_schema" else [f"RESEARCH_{name.upper()}"])
        for name, default in Settings()
    }


def test_every_event_is_listed_with_its_fields():
    listed = {row[0][0]: (row[1][0], ["type", *row[2]]) for row in rows("Events")}
    assert listed == {
        event.__name__: (event.model_fields["type"].default, [*event.model_fields])
        for event in get_args(get_args(events.Event)[0])
    }


def test_the_result_and_the_factory_are_as_listed():
    result = rows("Input and result")
    assert {key for row in result for key in row[0] if key.islower()} == {
        *ResearchOutput.model_fields
    }
    assert ["", *next(row[1] for row in result if row[0] == ["stop_reason"])] == [
        *get_args(StopReason)
    ]
    arguments = [row[0][0] for row in rows("Your own graph")]
    assert arguments == [*inspect.signature(create_research_graph).parameters]


def test_every_public_name_and_example_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    assert [name for name in research_graph.__all__ if name not in manual] == []
    assert all(f"examples/{example.name}" in PAGE for example in EXAMPLES.glob("*.py"))


async def test_the_code_runs(serve, capsys):
    services, names = serve(), {}
    for block in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        code = compile(block, "library.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if waiting := eval(code, names):
            await waiting
    printed = capsys.readouterr().out
    assert "Veldra has 42 wind turbines" in printed and f"Read {services.web.url}" in printed
    assert "Look each part up." in printed and names["result"].status == "completed"
