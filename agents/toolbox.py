"""Carries out a worker's actions, and turns whatever a tool returns into passages."""

import asyncio
import json
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import ValidationError

from documents.reading import document_from_text
from environment.secrets import redact
from environment.variables import Variables
from models.errors import CapReachedError, RunError, UnreadableError
from models.evidence import Problem, Reading, content_id
from models.worker import QUERY_TOOL, Action
from sources.tooling import ToolContext, config_with

TOOL_SECONDS = 180
LONGEST_OUTPUT = 1_000_000
WEB_TOOLS = ("search", "fetch", "web_search_tool", "get_webpage_content")
SEARCH_TOOLS = ("search_and_fetch", "web_search_tool", "search")  # the best first
SOURCE_TOOLS = ("search_in", "outline", "open_part", "read_on", "read_whole", QUERY_TOOL)
UNCITABLE_TOOLS = ("update_research_plan",)


class Toolbox:
    def __init__(self, tools: Sequence[BaseTool], variables: Variables) -> None:
        self._tools = {tool.name: tool for tool in tools}
        self._variables = variables
        self._signatures = {name: _signature(tool) for name, tool in self._tools.items()}
        self._started: dict[str, asyncio.Task[Reading]] = {}
        # A plan's queries go to `search_and_fetch`, or to what the user has put in its place.
        searches = [self._tools[name] for name in SEARCH_TOOLS if name in self._tools]
        self.can_search = bool(searches)
        if searches:
            self._tools[SEARCH_TOOLS[0]] = searches[0]

    def has(self, name: str) -> bool:
        return name in self._tools

    def signatures(self, *, web: bool, tables: bool = False) -> list[str]:
        """One line for each tool that is of use with or without the web and tables."""
        useless = (*(() if web else WEB_TOOLS), *(() if tables else [QUERY_TOOL]))
        return [line for name, line in self._signatures.items() if name not in useless]

    @property
    def own_tools(self) -> list[str]:
        """The signatures of the tools that the user added."""
        ours = (*WEB_TOOLS, *SEARCH_TOOLS, *SOURCE_TOOLS, *UNCITABLE_TOOLS)
        return [line for name, line in self._signatures.items() if name not in ours]

    def start(self, action: Action, tool_context: ToolContext) -> None:
        """For the first worker with the web who takes the same action."""
        if (key := action.model_dump_json()) not in self._started:
            self._started[key] = asyncio.create_task(self._use(action, tool_context))

    async def use(self, action: Action, tool_context: ToolContext) -> Reading:
        """A tool's failure is a problem in the reading, unless it ends the whole run."""
        if (key := action.model_dump_json()) in self._started and tool_context.library.web:
            started = self._started.pop(key)
            if not (started.done() and _is_down(started.result())):  # it may be up again by now
                return await started
        return await self._use(action, tool_context)

    async def aclose(self) -> None:
        for unclaimed in self._started.values():
            unclaimed.cancel()
        await asyncio.gather(*self._started.values(), return_exceptions=True)

    async def _use(self, action: Action, tool_context: ToolContext) -> Reading:
        if action.tool not in self._tools:
            return self._failure(action, "there is no such tool")
        call = {"type": "tool_call", "id": "action", "name": action.tool, "args": action.arguments}
        tool = self._tools[action.tool]
        try:
            async with asyncio.timeout(TOOL_SECONDS):
                message: ToolMessage = await tool.ainvoke(call, config_with(tool_context))
        except (RunError, CapReachedError):
            raise
        except TimeoutError:
            return self._failure(action, "it gave no answer in time", may_pass=True)
        except Exception as error:
            if isinstance(error, UnreadableError) and action.tool in SOURCE_TOOLS:
                return Reading(leads=[f"{action.tool} failed: {error}"])  # the worker's own slip
            if isinstance(error, ValidationError) and error.title == _schema_name(tool):
                return _wrong_arguments(tool, error)
            reason = str(error) or type(error).__name__
            return self._failure(action, reason, may_pass=isinstance(error, ConnectionError))
        if isinstance(message.artifact, Reading):
            return message.artifact
        if message.status == "error":
            return self._failure(action, message.text)
        if action.tool in UNCITABLE_TOOLS:
            return Reading()
        text = redact(message.text[:LONGEST_OUTPUT], self._variables)
        if not text.strip():
            return self._failure(action, "it returned no text")
        arguments = json.dumps(action.arguments, ensure_ascii=False, sort_keys=True)
        url = f"tool://{action.tool}/{content_id(arguments)[:8]}"
        title = f"{action.tool} {arguments[:120]}" if action.arguments else action.tool
        document = await asyncio.to_thread(document_from_text, text, url, title)
        await tool_context.library.journal.keep(document)
        return Reading(documents=[document], found=[url])

    def _failure(self, action: Action, reason: str, *, may_pass: bool = False) -> Reading:
        reason = " ".join(redact(reason, self._variables).split())[:300]
        problem = Problem(kind="unread", subject=action.tool, reason=reason, may_pass=may_pass)
        if action.tool in SEARCH_TOOLS:
            problem.kind = "provider_failed"
        return Reading(problems=[problem])


def _is_down(reading: Reading) -> bool:
    return not reading.documents and any(each.may_pass for each in reading.problems)


def _schema_name(tool: BaseTool) -> str:
    return tool.args_schema.__name__ if isinstance(tool.args_schema, type) else ""


def _wrong_arguments(tool: BaseTool, error: ValidationError) -> Reading:
    """The worker is told how to put it right."""
    names = ", ".join(dict.fromkeys(str(each["loc"][0]) for each in error.errors() if each["loc"]))
    reason = f"it was called without a valid {names or 'argument'}"
    return Reading(
        problems=[Problem(kind="unread", subject=tool.name, reason=reason)],
        leads=[f"{tool.name} failed: {reason}. Call it as {_signature(tool)}"],
    )


def _signature(tool: BaseTool) -> str:
    function = convert_to_openai_tool(tool)["function"]
    parameters = function.get("parameters", {})
    required = parameters.get("required", [])
    arguments = (
        f"{name}{'' if name in required else '?'}: {_type_of(schema)}"
        for name, schema in parameters.get("properties", {}).items()
    )
    return f"{tool.name}({', '.join(arguments)}): {' '.join(tool.description.split())}"


def _type_of(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return "|".join(map(str, schema["enum"]))
    if schema.keys() <= {"type", "default"}:
        return str(schema.get("type", "any"))
    return json.dumps(schema, ensure_ascii=False, separators=(",", ":"))
