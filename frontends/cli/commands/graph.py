"""`research graph [RUN_ID]`"""

import argparse
import asyncio

from frontends.cli import options
from frontends.cli.terminal import say, show
from frontends.diagram import (
    Diagram,
    check_format,
    diagram_of_graphs,
    diagram_of_plan,
    save_diagram,
    to_mermaid,
)
from models.errors import ResearchError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run_id", nargs="?", default="", metavar="RUN_ID", help="draw this run's plan"
    )
    options.add_destination_option(
        parser, "save as Mermaid (.mmd, .md) or, with Graphviz, as a picture (.svg, .png)"
    )


async def run(args: argparse.Namespace) -> int:
    if args.output:
        check_format(args.output)
    diagram = await _plan(args.run_id) if args.run_id else _graphs()
    if args.output:
        await asyncio.to_thread(save_diagram, diagram, args.output)
        say(f"Saved to {args.output}")
    else:
        show(to_mermaid(diagram))
    return 0


def _graphs() -> Diagram:
    from nodes.research_agent import research_graph
    from nodes.worker_agent import worker_graph

    main, worker = research_graph.get_graph(), worker_graph.get_graph()
    return diagram_of_graphs({"Research graph": main, "Worker, one per task": worker})


async def _plan(run_id: str) -> Diagram:
    from runs.stored import Runs

    async with Runs() as runs:
        record = await runs.get(run_id)
    plan = record.pause.plan if record.pause and record.pause.plan else record.plan
    if plan is None:
        raise ResearchError(f"Run {run_id} has made no plan yet.")
    return diagram_of_plan(record.query, plan)
