"""The public surface. Add to these lists, but never take from them: people's code relies on it."""

import inspect
import re
from operator import attrgetter
from typing import get_args

import pytest

import models
import research_graph
import tools
import utils
from models.report import Account, Block
from nodes import research_agent
from research_graph import Settings, events, main

NAMES = """
    research_graph create_research_graph Runs export_report verify_report verify_text main events
    Settings AgentState ExecutionPlan ExecutionPhase WorkerTask EvaluationResult Pause Reply
    Report Sentence Citation Reference FieldValue Usage RunResult RunRecord RunSummary
    SearchProvider SearchRequest SearchHit ResearchError SettingsError RunError ProviderBusyError
    Reader SourceCheck ResearchContext Rate
"""
# Required arguments, then an optional one that may be positional, then keywords.
SIGNATURES = {
    "create_research_graph": (
        "",
        "settings",
        "models tools sources readers embeddings checkpointer",
    ),
    "export_report": ("result path", "", ""),
    "verify_report": ("path", "", "settings"),
    "verify_text": ("markdown", "", "settings sources models"),
    "ResearchContext": ("", "", "settings models tools sources documents"),
    "Rate": ("", "at_once", "requests per_seconds"),
    "main": ("", "argv", ""),
    "ProviderBusyError": ("reason", "", "retry_after"),
    "Runs": ("", "home", "models tools sources readers embeddings"),
    "Runs.create": ("self query", "", "settings"),
    "Runs.follow_up": ("self run_id query", "", "settings"),
    "Runs.revise": ("self run_id", "instruction", "markdown settings"),
    "Runs.refresh": ("self run_id", "", "settings"),
    "Runs.retry": ("self run_id", "", "settings"),
    "Runs.check_sources": ("self run_id", "", "settings"),
    "Runs.accept": ("self run_id claim_id", "", "note by undo"),
    "Runs.stream": ("self run_id", "", "reply"),
    "Runs.run": ("self run_id", "", "reply"),
    "Runs.get": ("self run_id", "", ""),
    "Runs.list": ("self", "", "search"),
    "Runs.export": ("self run_id path", "", ""),
    "Runs.delete": ("self run_id", "", "from_index"),
}
RESULT = """query run_id today status stop_reason final_report document errors usage plan
    plan_history planning_iteration current_phase_index evaluation identified_gaps
    ready_for_synthesis"""
RUN = "run_id query status created_at usage follows version previous_version next_versions"
FIELDS = {
    "Settings": """model planner_model worker_model evaluator_model writer_model judge_model
        temperature provider reasoning context_window model_timeout max_concurrent_calls depth
        max_rounds completeness_threshold approve max_iter max_cost max_tokens max_time docs search
        urls include_domains exclude_domains since allow_hosts fetch_timeout encodings mcp_config
        language template words output_schema instructions doc_types semantic embedding_model""",
    "AgentState": RESULT,
    "ExecutionPlan": "summary phases strategy_rationale needs_additional_research tasks must_cover",
    "ExecutionPhase": "phase_id name description worker_tasks",
    "WorkerTask": """task_id name description detailed_task_outline needs_web_search temperature
        expected_output queries output status covers sources read_whole sql""",
    "EvaluationResult": "is_complete completeness_score gaps disagreements open_points judged",
    "Pause": "questions plan most_tasks",
    "Reply": "answers plan feedback",
    "Report": "kind title language blocks claims sources fields rows account changes",
    "Sentence": """text verdict citations reason calculation calculations assumptions from_question
        cells independent_sources unjudged id acceptance""",
    "Citation": """source source_id passage_id quote page place heading page_label ocr cells
        lead_in unread""",
    "Reference": """number id url title author published read_on teaser abstract_only paper query
        given""",
    "FieldValue": """value verdict citations reason calculation calculations from_question
        acceptance""",
    "Usage": """model_calls input_tokens cached_tokens output_tokens cost_usd by_role
        search_cost_usd seconds""",
    "RunResult": """run_id query status stop_reason report document claims sources fields usage
        errors rows retryable""",
    "RunSummary": f"{RUN} resumable",
    "RunRecord": f"{RUN} resumable settings plan pause result",
    "SourceCheck": "run_id sources stale unread is_current",
    "SearchRequest": "query kind max_results include_domains exclude_domains since",
    "SearchHit": "url title snippet text author published",
}
NESTED_FIELDS = {
    Block: "kind sentences level columns is_step",
    Account: "question written_on model sources_found sources_read open_questions problems"
    " changed_sources missing_sources failures retry_command",
    events.Problem: "kind subject reason may_pass",
    events.Todo: "id status content",
}
VALUES = {
    "AgentState.status": "planning executing evaluating synthesizing completed failed",
    "AgentState.stop_reason": """complete max_rounds nothing_new max_iter max_cost max_tokens
        max_time model_failed no_evidence outage""",
    "WorkerTask.status": "pending in_progress completed failed",
    "Sentence.verdict": "quoted supported unchecked unsupported unverifiable",
    "Report.kind": "report brief verification",
    "RunSummary.status": "created running waiting interrupted completed failed",
    "Settings.depth": "quick standard deep",
}
EVENTS = {
    "RunStarted": ("run_started", "query model"),
    "StageChanged": ("stage_changed", "status"),
    "Indexing": ("indexing", "done total skipped"),
    "PlanMade": ("plan_made", "round plan"),
    "TaskChanged": ("task_changed", "task_id status detail"),
    "ActionStarted": ("action_started", "task_id tool subject"),
    "SourceRead": ("source_read", "task_id url title"),
    "ProblemMet": ("problem_met", "problem"),
    "Evaluated": ("evaluated", "evaluation"),
    "SectionChecked": ("section_checked", "heading text"),
    "UsageChanged": ("usage_changed", "usage"),
    "TodosUpdated": ("todos_updated", "todos explanation"),
    "Paused": ("paused", "pause"),
    "Notice": ("notice", "message"),
}
WORKER_TOOLS = {
    "search": "query",
    "fetch": "url",
    "search_and_fetch": "query",
    "web_search_tool": "query category search_type include_domains",
    "get_webpage_content": "urls live summary links subpages",
    "update_research_plan": "todos explanation",
}

MODEL = """--model --planner-model --worker-model --evaluator-model --writer-model --judge-model
    --temperature --provider --reasoning --context-window --model-timeout"""
SOURCES = """--docs --search --url --include-domain --exclude-domain --since --mcp-config
    --doc-types --semantic --embedding-model"""
CAPS = "--max-iter --max-cost --max-tokens --max-time"
RESEARCH = f"""{MODEL} {SOURCES} {CAPS} --depth --language --template --instructions --words
    --schema --columns --rows"""
COMMANDS = {
    "": f"{RESEARCH} -o --json --approve --version",
    "accept": "--note --by --undo --json",
    "refresh": f"{MODEL} {SOURCES} {CAPS} --check -o --json",
    "revise": f"{MODEL} {SOURCES} {CAPS} --from -o --json",
    "ask": f"{RESEARCH} -o --json --approve",
    "batch": f"""{RESEARCH} -o --question --sources-column --concurrency --fresh --max-total-cost
        --max-total-tokens --max-total-time""",
    "delete": "--from-index",
    "doctor": f"{MODEL} {SOURCES}",
    "export": "-o",
    "graph": "-o",
    "mcp": f"{RESEARCH} --wait",
    "read": "--json",
    "resume": f"{MODEL} {SOURCES} {CAPS} --retry -o --json",
    "runs": "--json",
    "serve": f"{MODEL} {CAPS} --port --host --concurrency",
    "verify": f"{MODEL} -o --json --docs --doc-types --against-docs",
    "worker": "--concurrency",
}

# What a route takes besides its path, and what it answers.
SHOWN = f"{RUN} active pause result"
ROUTES = {
    "GET /api/server": (
        "",
        """model depth sources default_sources has_documents templates file_types formats caps
        limits""",
    ),
    "GET /api/runs": ("search offset limit", RUN),
    "POST /api/runs": (
        """query files depth search include_domains exclude_domains template outline language words
        approve max_iter max_cost max_tokens max_time""",
        SHOWN,
    ),
    "GET /api/runs/{run_id}": ("", SHOWN),
    "DELETE /api/runs/{run_id}": ("", ""),
    "GET /api/runs/{run_id}/events": ("last-event-id", ""),
    "POST /api/runs/{run_id}/stop": ("", SHOWN),
    "POST /api/runs/{run_id}/resume": ("answers plan feedback", SHOWN),
    "POST /api/runs/{run_id}/follow-ups": ("query", SHOWN),
    "POST /api/runs/{run_id}/revisions": ("instruction markdown", SHOWN),
    "POST /api/runs/{run_id}/refreshes": ("", SHOWN),
    "POST /api/runs/{run_id}/source-checks": ("", "run_id sources stale unread"),
    "PUT /api/runs/{run_id}/claims/{claim_id}/acceptance": ("by note", SHOWN),
    "DELETE /api/runs/{run_id}/claims/{claim_id}/acceptance": ("", SHOWN),
    "GET /api/runs/{run_id}/report.{extension}": ("", ""),
    "GET /api/runs/{run_id}/sources/{source_id}": ("", "id url title passages"),
    "POST /api/verifications": ("text", SHOWN),
}
MCP_TOOLS = {
    "start_research": "question depth",
    "check_research": "run_id",
    "get_report": "run_id with_quotes",
    "ask_follow_up": "run_id question",
    "revise_report": "run_id instruction markdown",
    "refresh_report": "run_id",
    "verify_report": "text",
    "stop_research": "run_id",
    "resume_research": "run_id",
    "verify_against_documents": "text",
    "search_documents": "query document",
    "read_document": "document page section start",
}
MCP_ANSWER = "run_id status next_step progress report verdicts claims errors cost_usd ignored"
MCP_EXCERPTS = "passages next_start outline unread ignored"


def missing(promised, present):
    return set(promised.split()) - set(present)


def fields_of(model):
    return [*model.model_fields, *dir(model)]


def test_names():
    assert not missing(NAMES, research_graph.__all__)
    assert all(getattr(research_graph, name) for name in research_graph.__all__)
    for error in (research_graph.SettingsError, research_graph.RunError):
        assert issubclass(error, research_graph.ResearchError)


def test_names_in_a_clone():
    assert not missing(
        "AgentState ExecutionPlan ExecutionPhase WorkerTask EvaluationResult", dir(models)
    )
    assert research_agent.research_graph is research_graph.research_graph
    assert "temperature" in inspect.signature(utils.get_llm).parameters
    assert not missing("search fetch search_and_fetch", [t.name for t in tools.get_all_tools()])
    for name, arguments in WORKER_TOOLS.items():
        assert not missing(arguments, getattr(tools, name).args), name


@pytest.mark.parametrize("name", SIGNATURES)
def test_signatures(name):
    required, optional, keywords = map(str.split, SIGNATURES[name])
    signature = inspect.signature(attrgetter(name)(research_graph))
    in_order = [*required, *optional]
    assert [*signature.bind(*required).arguments] == required
    assert [*signature.bind(*in_order).arguments] == in_order
    assert signature.bind(**dict.fromkeys([*in_order, *keywords]))


def test_fields_and_their_values():
    named = {getattr(research_graph, name): fields for name, fields in FIELDS.items()}
    for model, fields in (named | NESTED_FIELDS).items():
        assert not missing(fields, fields_of(model)), model
    for name, values in VALUES.items():
        model, field = name.split(".")
        annotation = getattr(research_graph, model).model_fields[field].annotation
        assert not missing(values, re.findall(r"'(\w+)'", str(annotation))), name


def test_the_graph():
    graph = research_graph.research_graph
    assert not missing("planning execution evaluation synthesis", graph.nodes)
    assert not missing(RESULT, graph.get_output_jsonschema()["properties"])


def test_events():
    union = get_args(get_args(events.Event)[0])
    assert set(dir(events)) == {"Event", *(event.__name__ for event in union)}
    for name, (kind, fields) in EVENTS.items():
        present = getattr(events, name).model_fields
        assert present["type"].default == kind and not missing(fields, present), name


@pytest.mark.parametrize("command", COMMANDS)
def test_commands(command, capsys):
    assert main([*command.split(), "--help"]) == 0
    usage, *lines = capsys.readouterr().out.splitlines()
    options = [line.split()[0].rstrip(",") for line in lines if line.startswith("  -")]
    assert command in usage and not missing(f"{COMMANDS[command]} --verbose", options)


def test_routes():
    fastapi = pytest.importorskip("fastapi", reason="needs the serve extra")
    from frontends.web.app import ROUTERS

    app = fastapi.FastAPI()
    for router in ROUTERS:
        app.include_router(router)
    api = app.openapi()

    def fields_in(part):
        names = re.findall(r"#/components/schemas/([\w-]+)", str(part))
        return [each for name in names for each in api["components"]["schemas"][name]["properties"]]

    for route, (takes, answers) in ROUTES.items():
        method, path = route.split()
        operation = api["paths"][path][method.lower()]
        parameters = [each["name"] for each in operation.get("parameters", [])]
        assert not missing(takes, parameters + fields_in(operation.get("requestBody"))), route
        assert not missing(f"{answers} detail message", fields_in(operation["responses"])), route


async def test_mcp_tools():
    mcp = pytest.importorskip("mcp", reason="needs the mcp extra")
    from frontends.mcp.server import open_server

    async with open_server(Settings(docs="."), 0) as server, mcp.Client(server) as client:
        offered = {tool.name: tool for tool in (await client.list_tools()).tools}
    for name, arguments in MCP_TOOLS.items():
        takes = offered[name].input_schema
        assert not missing(arguments, takes["properties"]), name
        assert set(takes["required"]) <= set(arguments.split()), name
        answer = MCP_EXCERPTS if "document" in arguments else MCP_ANSWER
        assert not missing(answer, offered[name].output_schema["properties"]), name
    check = offered["check_sources"]
    assert check.input_schema["required"] == ["run_id"]
    assert not missing("stale unread", check.output_schema["properties"])
