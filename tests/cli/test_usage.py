import argparse
import contextlib
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from frontends.cli import options
from frontends.cli.dispatch import COMMANDS
from models.settings import Settings
from tests.cli.conftest import ROOT

WRONG_USES = [
    (["q", "--max-iter", "0"], "--max-iter"),
    (["q", "--max-cost", "nan"], "--max-cost"),
    (["q", "--temperature", "warm"], "'warm'"),
    (["q", "--depth", "bottomless"], "'quick', 'standard' or 'deep'"),
    (["q", "--since", "last week"], "--since"),
    (["q", "--docs", "nowhere"], "nowhere"),
    (["q", "--docs", ""], "empty"),
    (["q", "--mcp-config", "absent.json"], "absent.json"),
    (["q", "--schema", "absent.json"], "absent.json"),
    (["q", "-o", "report.xyz"], ".xyz"),
    (["q", "--dept", "quick"], "--dept"),
    (["what", "is", "this"], "in quotes"),
    (["caf\udce9"], "locale"),
    (["  "], "1 to 20,000"),
    (["x" * 20_001], "20,001"),
    (["verify", "absent.md"], "absent.md"),
    (["ask", "abc"], "QUESTION"),
    (["export", "abc"], "-o"),
    (["graph", "-o", "graph.gif"], ".svg"),
]


def settings_of(*arguments):
    parser = argparse.ArgumentParser()
    options.add_run_options(parser)
    return options.settings_from(parser.parse_args(arguments))


@pytest.mark.parametrize(("arguments", "cause"), WRONG_USES, ids=[c for _, c in WRONG_USES])
def test_wrong_usage_names_its_cause_and_leaves_nothing_behind(research, arguments, cause):
    code, out, err = research(*arguments)
    assert (code, out) == (2, "")
    assert cause in err
    assert len(err) < 400
    assert not list(Path().iterdir())


def test_help_and_wrong_usage_load_no_heavy_library():
    uses = [["--help"], ["--version"], *([name, "--help"] for name in COMMANDS)]
    uses += [arguments for arguments, _ in WRONG_USES]
    script = (
        f"import json, sys; sys.path.insert(0, {str(ROOT)!r})\n"
        "from frontends.cli.app import main\n"
        "codes = {main(arguments) for arguments in json.load(sys.stdin)}\n"
        "heavy = ('langgraph', 'langchain', 'rich', 'sqlalchemy')\n"
        "print(sorted(codes), [name for name in sys.modules if name.startswith(heavy)])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], input=json.dumps(uses), capture_output=True, text=True
    )
    assert done.stdout.splitlines()[-1] == "[0, 2] []", done.stderr


@pytest.mark.parametrize("wrong", [["--docs", "nowhere"], ["--max-iter", "0"], ["--bogus\udcff"]])
def test_json_has_its_shape_after_wrong_usage(research, wrong):
    outcome = research("Why?", *wrong, "--json")
    expected = {"run_id": "", "status": "failed", "report": "", "sources": [], "claims": []}
    assert outcome.code == 2
    assert expected.items() <= outcome.json.items()
    assert outcome.json["errors"] and outcome.json["usage"]["cost_usd"] is None


def test_only_the_given_options_are_set():
    assert settings_of().model_fields_set == set()
    given = (
        "--search a,b --url http://x/1,2 --url http://y --include-domain a.org,b.org --reasoning"
    )
    assert settings_of(*given.split()).model_dump(exclude_unset=True) == {
        "search": ["a", "b"],
        "urls": ["http://x/1,2", "http://y"],
        "include_domains": ["a.org", "b.org"],
        "reasoning": True,
    }


def test_every_run_option_is_a_setting_and_is_in_the_manual():
    parser = argparse.ArgumentParser(add_help=False)
    options.add_run_options(parser)
    manual = (ROOT / "docs/cli.md").read_text(encoding="utf-8")
    for action in parser._actions:
        assert action.dest in [*Settings.model_fields, "rows"]  # which changes `output_schema`
        assert f"`{action.option_strings[0]}" in manual


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_schema_is_read_as_editors_save_it(encoding):
    schema = {"type": "object", "properties": {"größe": {"type": "number"}}}
    Path("fields.json").write_text(json.dumps(schema, ensure_ascii=False), encoding=encoding)
    assert settings_of("--schema", "fields.json").output_schema == schema


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_dotenv_is_read_and_the_environment_beats_it(research, monkeypatch, encoding):
    Path(".env").write_bytes("RESEARCH_DOCS=from-dotenv\r\n".encode(encoding))
    assert "from-dotenv" in research("Why?").err
    monkeypatch.setenv("RESEARCH_DOCS", "from-environment")
    assert "from-environment" in research("Why?").err
    assert "from-option" in research("Why?", "--docs", "from-option").err


def test_json_can_be_caught_in_a_string(research):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        research("--json", "--depth", "bottomless")
    assert json.loads(out.getvalue())["status"] == "failed"
