"""One small real request to each service that a run would use."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Coroutine
from typing import NamedTuple, get_args

from pydantic import BaseModel, Field, JsonValue

from documents.formats import readable_extensions
from documents.options import ReadingOptions
from environment.variables import Variables, research_home
from frontends.cli.log import HOW_TO_ADD_A_MODEL
from frontends.counting import count
from llm.call_context import CallContext
from llm.opening import open_models
from models.errors import ResearchError
from models.events import ignore_event
from models.prompt import Prompt
from models.settings import Settings
from models.usage import Role
from retrieval.file_index import FileIndex
from runs.stored import Runs
from sources.mcp_tools import open_mcp_tools, read_mcp_servers
from sources.web.connections import HOW_TO_ADD_A_CONTACT, has_contact
from sources.web.provider_check import try_provider
from sources.web.providers.choice import chosen_names
from sources.web.urls import Scope, check_urls

_TIMEOUT_SECONDS = 120  # a local model may have to be loaded first
_SKIPS_NAMED = 3
_AZURE_WITHOUT_A_DEPLOYMENT = "Azure is set up, but no deployment. Give --model azure_openai:NAME."

Trial = Coroutine[None, None, str]  # says what works, or raises what does not


class ServiceCheck(NamedTuple):
    subject: str
    passed: bool
    outcome: str


class Readiness(BaseModel):
    # It has a length limit and a free-form object, as a run's schemas do: some servers refuse them.
    ready: bool
    notes: list[dict[str, JsonValue]] = Field([], max_length=1)


async def check_services(settings: Settings, variables: Variables) -> AsyncIterator[ServiceCheck]:
    """The trials run at once, and are reported in order."""
    check_urls(settings.urls)
    Scope.of(settings)  # refuses a mistyped domain
    trials = {"Stored runs": _try_storage(variables)}
    for name, role in _roles_by_model(settings).items():
        subject = "Model" if name == settings.model else f"Model of the {role}"
        trials[subject] = _try_model(settings, variables, name)
    if settings.mcp_config:
        trials["MCP servers"] = _try_mcp_servers(settings, variables)
    for name in chosen_names(settings, variables):
        trials[f"Search, {name}"] = _try_provider(settings, variables, name)
    for check in [asyncio.create_task(_check(*each)) for each in trials.items()]:
        yield await check
    if settings.docs:  # last, and with no timeout, since a first indexing can take minutes
        yield await _check("Documents", _try_documents(settings, variables), seconds=None)


async def _check(
    subject: str, trial: Trial, seconds: int | None = _TIMEOUT_SECONDS
) -> ServiceCheck:
    try:
        return ServiceCheck(subject, True, await asyncio.wait_for(trial, seconds))
    except TimeoutError:
        return ServiceCheck(subject, False, f"no answer in {seconds} seconds")
    except (ResearchError, OSError) as error:
        return ServiceCheck(subject, False, str(error))


async def _try_storage(variables: Variables) -> str:
    async with Runs() as runs:
        stored = count(len(await runs.list()), "run")
    if "RESEARCH_DATABASE_URL" in variables:
        return f"{stored} in RESEARCH_DATABASE_URL"
    home = research_home(variables)
    tempfile.TemporaryFile(dir=home).close()
    return f"{stored} in {home}"


async def _try_documents(settings: Settings, variables: Variables) -> str:
    folder = research_home(variables) / "index"
    files = await FileIndex.open(
        settings.docs,
        folder=folder,
        options=ReadingOptions.of(settings, variables),
        emit=ignore_event,
    )
    await files.aclose()
    outcome = f"{count(len(files.titles), 'file')} can be read"
    if files.skipped:
        first = "; ".join(map(str, files.skipped[:_SKIPS_NAMED]))
        outcome += f", {len(files.skipped):,} skipped ({first})"
    outcome = ". ".join([outcome, *map(str, files.passed_over[:_SKIPS_NAMED])])
    if not files.titles:
        kinds = " ".join(readable_extensions(named=False))
        raise ResearchError(f"{outcome}. Give --docs some of: {kinds}")
    return outcome


def _roles_by_model(settings: Settings) -> dict[str | None, Role]:
    """Each model once, with the first role that uses it."""
    roles: dict[str | None, Role] = {}
    for role in get_args(Role):
        roles.setdefault(settings.model_for(role), role)
    return roles


async def _try_model(settings: Settings, variables: Variables, name: str | None) -> str:
    only_this_model = {f"{role}_model": None for role in get_args(Role)} | {"model": name}
    context = await CallContext.open(settings.model_copy(update=only_this_model), variables)
    prompt = Prompt(instructions="This tests the connection.", request="Are you ready? No notes.")
    async with open_models(context) as models:
        if models is None and not name and "AZURE_OPENAI_ENDPOINT" in variables:
            raise ResearchError(_AZURE_WITHOUT_A_DEPLOYMENT)
        if models is None:
            return "none" if name else f"none, so reports are briefs. {HOW_TO_ADD_A_MODEL}"
        await models.ask("planner", prompt, Readiness, reply_tokens=200)
    if settings.reasoning and not models.options("planner").reasoning:
        raise ResearchError(f"{models.name} refuses to think. Leave out --reasoning.")
    return f"{models.name} answered"


async def _try_mcp_servers(settings: Settings, variables: Variables) -> str:
    assert settings.mcp_config
    async with open_mcp_tools(read_mcp_servers(settings.mcp_config), variables) as tools:
        return count(len(tools), "tool")


async def _try_provider(settings: Settings, variables: Variables, name: str) -> str:
    if problem := await try_provider(name, settings, variables):
        raise ResearchError(problem.reason)
    if name == "wikipedia" and not has_contact(variables):
        return f"found results, but may refuse a run's many requests; {HOW_TO_ADD_A_CONTACT}"
    return "found results"
