"""Groups of options that commands share, and the settings they make."""

import argparse
import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, get_args

from pydantic import TypeAdapter, ValidationError

from environment.decoding import decode
from environment.variables import make_settings, read_variables, resolve_settings
from models.columns import columns_schema
from models.errors import SettingsError, UnreadableError
from models.schema import list_of
from models.settings import Depth, Settings
from models.state import MAX_QUERY_LENGTH, Query
from models.usage import Role

_DOC_TYPES_HELP = "more kinds of file to read in a folder, such as json,py"


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add = _group(parser, "models")
    add("--model", "NAME", "provider:name, an OpenRouter id, or none (default: by the keys set)")
    for role in get_args(Role):
        add(f"--{role}-model", "NAME", f"another model for the {role}")
    add("--temperature", "T", "for every call (default: each task's own, else 0)")
    add("--provider", "A,B", "OpenRouter providers, tried in order")
    add("--reasoning", None, "extended reasoning, up to 8,192 tokens")
    add("--context-window", "TOKENS", "the model's window, where it is not known")
    add("--model-timeout", "SECONDS", "how long one call may stay silent")


def add_source_options(parser: argparse.ArgumentParser) -> None:
    add = _group(parser, "sources")
    add("--docs", "PATH", "a file or folder; alone, no web request is made", repeats="docs")
    add("--doc-types", "A,B", _DOC_TYPES_HELP)
    add("--search", "A,B", "providers in fallback order (default: those configured, else keyless)")
    add("--url", "URL", "a page to read first", repeats="urls")
    add("--include-domain", "DOMAIN", "use only such domains", repeats="include_domains")
    add("--exclude-domain", "DOMAIN", "never use this domain", repeats="exclude_domains")
    add("--since", "YYYY-MM-DD", "leave out sources published earlier")
    add("--semantic", None, "with no model, also compare passages by meaning")
    add("--embedding-model", "NAME", "for --semantic: an ONNX model's name or folder")
    add("--mcp-config", "FILE", "an mcpServers file, whose tools the workers may call")


def add_docs_option(parser: argparse.ArgumentParser, purpose: str) -> None:
    add = _group(parser, "sources")
    add("--docs", "PATH", purpose, repeats="docs")
    add("--doc-types", "A,B", _DOC_TYPES_HELP)


def add_report_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("report")
    add = partial(_add_setting, group)
    add("--depth", "|".join(get_args(Depth)), "how far the research goes (default: standard)")
    add("--language", "NAME", "of the report (default: the question's)")
    add("--template", "NAME|FILE", "a built-in outline, or your own in Markdown")
    add("--instructions", "TEXT_OR_FILE", "for every role: audience, tone, what to trust")
    add("--words", "N", "about how long the report is")
    group.add_argument("--rows", action="store_true", help="list every item that has the fields")
    add = partial(_add_setting, group.add_mutually_exclusive_group())
    add("--columns", "A,B", 'typed fields, not prose: "party, fee: number, ends: date"', **_COLUMNS)
    add("--schema", "FILE", "the same as a JSON Schema; an array of objects gives rows", **_SCHEMA)


def add_cap_options(parser: argparse.ArgumentParser) -> None:
    add = _group(parser, "caps on the whole run")
    add("--max-iter", "N", "research actions (by depth: 50, 100 or 300)")
    add("--max-cost", "USD", "money")
    add("--max-tokens", "N", "tokens, in and out")
    add("--max-time", "SECONDS", "time")


def add_run_options(parser: argparse.ArgumentParser) -> None:
    """Everything that shapes a run."""
    add_source_options(parser)
    add_report_options(parser)
    add_model_options(parser)
    add_cap_options(parser)


def add_version_options(parser: argparse.ArgumentParser) -> None:
    """A new version may use other sources, models and caps, but keeps the report's options."""
    add_destination_option(parser)
    add_json_option(parser)
    add_source_options(parser)
    add_model_options(parser)
    add_cap_options(parser)


def add_approve_option(parser: argparse.ArgumentParser) -> None:
    _add_setting(parser, "--approve", None, "answer questions and approve the plan first")


def add_destination_option(
    parser: argparse.ArgumentParser,
    purpose: str = "save as .md, .html, .pdf, .docx, .json, .bib or .zip",
    *,
    required: bool = False,
) -> None:
    parser.add_argument(
        "-o", dest="output", type=user_path, metavar="FILE", help=purpose, required=required
    )


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def has_settings(args: argparse.Namespace) -> bool:
    return not Settings.model_fields.keys().isdisjoint(vars(args))


def settings_from(args: argparse.Namespace) -> Settings:
    """Only the options that were given are set, so the environment fills in the rest."""
    given = {k: v for k, v in vars(args).items() if k in Settings.model_fields}
    chosen = make_settings(given)
    if getattr(args, "rows", False) and not chosen.lists_rows:
        if not chosen.output_schema:
            raise SettingsError('--rows needs their fields, as in --columns "name, fee: number".')
        chosen = make_settings(given | {"output_schema": list_of(chosen.output_schema)})
    resolved = resolve_settings(chosen, read_variables())
    for path in filter(None, [*resolved.docs, resolved.mcp_config]):
        if not path.expanduser().exists():
            raise SettingsError(f"No such file or folder: {path}")
    return chosen


def question(text: str) -> str:
    try:
        return TypeAdapter[str](Query).validate_python(text)
    except ValidationError as error:
        if error.errors()[0]["type"] == "string_unicode":
            fault = "holds bytes that the locale cannot decode; use a UTF-8 locale"
            raise argparse.ArgumentTypeError(fault) from None
        fault = f"must be text of 1 to {MAX_QUERY_LENGTH:,} characters"
        raise argparse.ArgumentTypeError(f"{fault}, and has {len(text.strip()):,}") from None


def user_path(text: str) -> Path:
    """Shells leave the ~ of `--docs=~/notes` alone."""
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's raises on a name like "~draft")


def _group(parser: argparse.ArgumentParser, title: str) -> Callable[..., None]:
    return partial(_add_setting, parser.add_argument_group(title))


def _add_setting(
    group: argparse._ActionsContainer,
    flag: str,
    metavar: str | None,
    purpose: str,
    *,
    repeats: str = "",
    **details: Any,
) -> None:
    """An option for the setting of its name, or for the list that `repeats` names."""
    field = repeats or flag.removeprefix("--").replace("-", "_")
    how: dict[str, Any] = {"action": "store_true"}
    if metavar:
        action = "extend" if repeats else "store"
        how = {"action": action, "metavar": metavar, "type": partial(_setting_value, field)}
    purpose += "; repeatable" if repeats else ""
    how |= {"dest": field, "default": argparse.SUPPRESS, "help": purpose}
    group.add_argument(flag, **how | details)


def _setting_value(field: str, text: str) -> object:
    """Settings does the parsing, so that a limit is stated once."""
    if not text.strip():
        raise argparse.ArgumentTypeError("the value is empty")
    value = user_path(text) if field in ("docs", "mcp_config") else text
    try:
        return getattr(Settings.model_validate({field: value}), field)
    except ValidationError as error:
        raise argparse.ArgumentTypeError(f"{error.errors()[0]['msg']}, not {text!r}") from None


def _read_schema(text: str) -> object:
    try:
        schema = json.loads(decode(user_path(text).read_bytes()))
    except (OSError, UnreadableError, ValueError) as error:
        raise argparse.ArgumentTypeError(f"cannot read {text} as JSON: {error}") from None
    if not isinstance(schema, dict):
        raise argparse.ArgumentTypeError(f"{text} must hold a JSON Schema, which is an object")
    return schema


def _read_columns(text: str) -> object:
    try:
        return columns_schema(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


_SCHEMA: dict[str, Any] = {"dest": "output_schema", "type": _read_schema}
_COLUMNS: dict[str, Any] = {"dest": "output_schema", "type": _read_columns}
