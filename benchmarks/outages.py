"""The rows of the fault matrix for outages: each lasts until the run ends, and is then lifted.

The user then types the command that the run gave, and in the end nothing may be missing.
"""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.simulation.faults import Outage
from benchmarks.simulation.our_model import OurModel
from benchmarks.simulation.scoring import score
from benchmarks.simulation.server import INSTANT, Simulation

_FINAL_ANSWERS = ("complete", "nothing_new", "no_evidence")
_COMMAND = re.compile(r"(?:research|main\.py) (resume [0-9a-f]{12}(?: --retry)?)")


@dataclass
class Recovery:
    ending: str  # of the run that met the outage
    facts: int  # cited in the end
    flaws: list[str]


def try_outage(world, outage, program, *, with_documents, usual_facts=0):
    """`program(arguments, variables)` runs the command line. With no outage, it runs once."""
    with (
        Simulation(world, OurModel(world), INSTANT) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        strike = Outage(server, *outage or ("", ""))
        variables = server.variables | {"RESEARCH_HOME": f"{folder}/home"}
        sources = _documents(world, Path(folder, "notes")) if with_documents else []
        first = program([world.question, *sources, "--json"], variables)
        result = json.loads(first.output)
        if not outage:
            return Recovery("report", len(score(world, result["report"])[0]), [])
        ending = (result["document"] or {"kind": "no report"})["kind"]
        told = result["report"].partition("\n## ")[0] or first.errors
        command = _COMMAND.search(told)
        flaws = {
            "the outage never struck": not strike.struck,
            "a wrong exit code": first.code != (ending == "no report"),
            "taken for a final answer": result["stop_reason"] in _FINAL_ANSWERS
            and outage[1] not in ("writing", "checking"),
            "no way on": not command,
            "a wrong status": command and ("--retry" in command[1]) != (ending == "report"),
        }
        facts = 0
        if command:
            strike.end()
            second = program([*command[1].split(), "--json"], variables)
            result = json.loads(second.output)
            # A run that stopped while writing goes on from there, and then names what it lacks.
            if ending != "report" and (further := _COMMAND.search(result["report"])):
                second = program([*further[1].split(), "--json"], variables)
                result = json.loads(second.output)
            cited, miscited = score(world, result["report"])
            facts = len(cited)
            flaws |= {
                "still unfinished": result["retryable"] or result["stop_reason"] != "complete",
                "too few facts": facts < usual_facts * 0.9,
                "a wrong citation": miscited,
                "paid twice": strike.repeated,
                "a traceback": "Traceback" in first.errors + second.errors,
            }
    return Recovery(ending, facts, [flaw for flaw, found in flaws.items() if found])


def _documents(world, folder):
    """A file that matches every task's words."""
    folder.mkdir()
    place = world.places[0]
    lines = [f"We have yet to look into {topic} in {place}." for topic in world.topics]
    (folder / "notes.md").write_text("\n\n".join([f"# Notes on {place}", *lines]), "utf-8")
    return ["--docs", str(folder), "--search", "tavily"]
