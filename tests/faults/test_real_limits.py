"""Whole runs within the limits that real services set."""

from tests.graph.running import research
from tests.servers.analyst import Analyst, plan, task
from tests.servers.islands import ISLANDS
from tests.servers.model_services import Gemini


async def test_gemini_on_a_tier_of_five_requests_slows_down_and_finishes(serve, set_variables):
    tasks = [task(f"{each['name']} {n}") for each in ISLANDS for n in "abcd"]
    serve()
    with Gemini(Analyst(plan(tasks)), most=5, seconds=0.5) as gemini:
        set_variables(gemini.variables)
        result = await research(words=300)
    assert [each.status for each in result.plan.tasks] == ["completed"] * 12
    assert (result.document.kind, result.stop_reason, result.errors) == ("report", "complete", [])
    assert len(gemini.requests) > result.usage.model_calls  # so some were turned away


async def test_a_run_that_keeps_to_gov_on_tavily_writes_a_report(serve):
    web = serve(Analyst(plan(ISLANDS[:2]))).web
    own_result = web._result

    def result(path, score, with_text):
        """Each comes with its text, so no page is fetched."""
        host = "energy.example.gov" if path == "/veldra" else "energy.example.com"
        return own_result(path, score, True) | {"url": f"https://{host}{path}"}

    web._result = result
    report = (await research(include_domains=".gov", depth="quick")).document
    assert report.kind == "report"
    assert [source.url for source in report.sources] == ["https://energy.example.gov/veldra"]
