"""From arguments to a command, and from its outcome to an exit code."""

import argparse
import logging
import os
from collections.abc import Sequence
from typing import NamedTuple, NoReturn, Protocol

from environment.secrets import redact
from environment.variables import export_dotenv
from frontends.cli.commands import (
    accept,
    ask,
    batch,
    delete,
    doctor,
    export,
    graph,
    mcp,
    query,
    read,
    refresh,
    resume,
    revise,
    runs,
    serve,
    verify,
    worker,
)
from frontends.cli.interrupts import run_interruptibly
from frontends.cli.output import show_failure
from frontends.cli.terminal import prepare_streams, program_name, say, set_up_logs
from models.errors import ResearchError, SettingsError

logger = logging.getLogger(__name__)


class CommandModule(Protocol):
    def add_arguments(self, parser: argparse.ArgumentParser) -> None: ...

    async def run(self, args: argparse.Namespace) -> int: ...


class Command(NamedTuple):
    module: CommandModule
    summary: str


QUERY = Command(query, "Research a question and write a cited report.")
COMMANDS = {
    "verify": Command(verify, "Check anyone's report against the sources it cites."),
    "read": Command(read, "Show a file or page as it is read, and what is left out."),
    "runs": Command(runs, "List the stored runs."),
    "resume": Command(resume, "Go on with a run that was stopped."),
    "ask": Command(ask, "Ask a follow-up question about a stored run."),
    "revise": Command(revise, "Make a new version of a report, as told or from your own edits."),
    "accept": Command(accept, "Record who stands by a flagged claim, and why."),
    "refresh": Command(refresh, "Bring a report up to date, or only say what no longer stands."),
    "export": Command(export, "Save a stored run's report again, in any format."),
    "delete": Command(delete, "Remove a stored run and its sources."),
    "graph": Command(graph, "Draw the graph, or a run's plan."),
    "doctor": Command(doctor, "Try the configured models and search, and say what to fix."),
    "serve": Command(serve, "Serve a web page to research in, and its HTTP API."),
    "mcp": Command(mcp, "Serve research to an assistant, over MCP on standard input and output."),
    "batch": Command(batch, "Research each row of a table, and save a cited table."),
    "worker": Command(worker, "Take queued runs from Postgres and carry them out."),
}


def dispatch(argv: Sequence[str]) -> int:
    prepare_streams()
    # Wrong usage stops the parser early, and must still be answered in JSON when that was asked.
    args = argparse.Namespace(json="--json" in argv, query="", run_id="")
    try:
        command = _parse(argv, args)
        set_up_logs(verbose=args.verbose)
        export_dotenv()
        return run_interruptibly(
            command.module.run(args), lambda: _report_failure(args, "Interrupted.")
        )
    except SystemExit as early_exit:  # after --help or --version
        return early_exit.code if isinstance(early_exit.code, int) else 1
    except (ResearchError, OSError) as error:
        logger.info("The command failed", exc_info=True)
        _report_failure(args, f"Error: {error}")
        return 2 if isinstance(error, SettingsError) else 1
    except Exception as error:
        logger.info("The command failed", exc_info=True)
        _report_failure(args, f"Error: unexpected {type(error).__name__}: {error}")
        say("Run it again with --verbose for the details.")
        return 1


def _report_failure(args: argparse.Namespace, message: str) -> None:
    say(message)
    if args.json:
        cause = redact(message.removeprefix("Error: "), os.environ)
        show_failure(cause, query=args.query, run_id=args.run_id)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments") and " -" not in message:
            message += " (put a question of several words in quotes)"
        raise SettingsError(f"{message}. See: {self.prog} --help")


def _parse(argv: Sequence[str], args: argparse.Namespace) -> Command:
    """A first argument that is exactly a command's name is that command; else it is the query."""
    name = argv[0] if argv and argv[0] in COMMANDS else ""
    command = COMMANDS.get(name, QUERY)
    parser = _Parser(
        prog=f"{program_name()} {name}".strip(),
        usage=None if name else "%(prog)s [QUERY] [options]\n       %(prog)s COMMAND ...",
        description=command.summary,
        epilog=None if name else _list_of_commands(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,  # an abbreviation would break as soon as an option is added
    )
    command.module.add_arguments(parser)
    parser.add_argument("--verbose", action="store_true", help="show logs, third-party ones too")
    parser.parse_args(argv[1:] if name else argv, args)
    return command


def _list_of_commands() -> str:
    rows = (f"  {name:<8} {command.summary}" for name, command in COMMANDS.items())
    return "\n".join(["commands (each has its own --help):", *rows])
