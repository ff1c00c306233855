"""The simple, complex and iterative scenarios, through the real graph and the real clients.

python test.py           against scripted servers on loopback
python test.py --live    against the model and the search that you have configured
"""

import argparse
import asyncio
import os
import re
import threading
from contextlib import contextmanager
from unittest.mock import patch

from models import AgentState
from nodes.research_agent import research_graph
from tests.servers import islands
from tests.servers.analyst import Analyst, task_name
from tests.servers.variables import without_services

LIVE_QUESTIONS = {
    "simple": "How tall is the Eiffel Tower?",
    "complex": "Compare solar, wind and nuclear power on cost, land use and time to build.",
    "iterative": "Which electric car sells best, and who makes its battery cells?",
}


@contextmanager
def scripted(analyst):
    with islands.services(analyst, raw_content=False) as services:
        variables = without_services(os.environ) | services.variables
        # A .env file in the working folder must not steer a scripted run to real services.
        no_dotenv = patch("environment.variables.dotenv_values", return_value={})
        with patch.dict(os.environ, variables, clear=True), no_dotenv:
            yield services


async def research(question):
    result = await research_graph.ainvoke(AgentState(query=question))
    assert result.status == "completed", result.errors
    listed = {source.number for source in result.document.sources}
    assert listed and listed == {int(n) for n in re.findall(r"\[(\d+)\]", result.final_report)}
    return result


async def test_simple():
    """One task, one round and a short answer."""
    with scripted(Analyst()) as services:
        result = await research("How many wind turbines has Veldra?")
    assert [len(phase.worker_tasks) for phase in result.plan.phases] == [1]
    assert result.planning_iteration == 1
    assert (
        "Veldra has 42 wind turbines. The Veldra wind farm opened in 2019.[1]"
        in result.final_report.replace(" [", "[")
    )
    assert "Executive Summary" not in result.final_report
    assert len(services.calls("ShortAnswer")) == 1 and not services.calls("Outline", "Section")


async def test_complex():
    """Workers run at once, the next phase sees their findings, and the report is a full one."""
    all_three_at_once = threading.Barrier(3, timeout=30)

    def meet(call):
        if task_name(call) in [each["name"] for each in islands.ISLANDS]:
            all_three_at_once.wait()

    with scripted(Analyst(islands.TWO_PHASES, override=meet)) as services:
        result = await research(islands.QUESTION)
    assert [len(phase.worker_tasks) for phase in result.plan.phases] == [3, 1]
    assert not result.errors and not all_three_at_once.broken
    assert task_name(services.reviews[-1]) == "Undersea cable"
    assert "42 wind turbines" in services.reviews[-1].user
    headings = re.findall(r"^## (.*)", result.final_report, re.MULTILINE)
    assert headings[:4] == ["Executive Summary", "Background", "Figures", "Outlook"]
    for path in ("/veldra", "/norvik", "/askoy", "/cable"):
        assert all(fact in result.final_report for fact in islands.FACTS[path])


async def test_iterative():
    """The evaluator names a gap, and is satisfied only once the missing fact is in its prompt."""
    analyst = Analyst(islands.TWO_PHASES, islands.TARIFF_PLAN, needs=islands.NEEDS_TARIFF)
    with scripted(analyst) as services:
        result = await research(islands.QUESTION)
    assert result.planning_iteration == len(result.plan_history) == 2
    assert "What is the household tariff?" in services.calls("Plan")[1].user
    assert ["31 cents" in call.user for call in services.calls("EvaluationResult")] == [False, True]
    assert result.evaluation.is_complete and not result.identified_gaps
    assert "31 cents" in result.final_report
    assert len(services.web.queries) == len(set(services.web.queries)) == 6


async def main(live):
    for name, scenario in zip(
        LIVE_QUESTIONS, (test_simple, test_complex, test_iterative), strict=True
    ):
        if live:
            result = await research(LIVE_QUESTIONS[name])
            print(result.final_report)
            print("Tasks by round:", [len(plan.tasks) for plan in result.plan_history])
        else:
            await scenario()
        print(f"{name}: passed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--live", action="store_true", help="use the configured services")
    asyncio.run(main(parser.parse_args().live))
