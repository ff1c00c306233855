from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from datetime import date

import pytest
from pydantic import BaseModel, Field

from environment.variables import resolve_settings
from llm.budget import Budget
from llm.call_context import CallContext
from llm.client import Models
from llm.opening import open_models
from models.prompt import Prompt
from models.report import Account
from models.settings import Settings
from store.journal import Journal
from tests.servers.model import ModelServer


class Fact(BaseModel):
    text: str = Field(description="One sentence.")
    passages: list[str] = []


class Facts(BaseModel):
    facts: list[Fact] = []
    title: str = ""


ANSWER = {"facts": [{"text": "Tides follow the moon.", "passages": ["P1"]}], "title": "Tides"}
PROMPT = Prompt(instructions="Find facts.", material=["<p>One.</p>", "<p>Two.</p>"], request="Why?")


def answer(call):
    return ANSWER


def numbered(number, material=()):
    return Prompt(instructions="Find facts.", material=list(material), request=f"Task {number}")


@dataclass
class Run:
    journal: Journal
    events: list = field(default_factory=list)
    budget: Budget = None
    models: Models = None

    @classmethod
    async def open(cls, closing, variables, journal=None, chat_models=None, **chosen):
        settings = resolve_settings(Settings(**chosen), variables)
        run = cls(journal or Journal())
        context = await CallContext.open(settings, variables, run.journal, run.events.append)
        run.budget = context.budget
        run.models = await closing.enter_async_context(open_models(context, chat_models or {}))
        return run

    async def ask(self, prompt=PROMPT, role="worker", **options):
        return (await self.models.ask(role, prompt, Facts, **options)).model_dump()

    async def warnings(self):
        account = Account(question="Why?", written_on=date(2025, 3, 14))
        await self.models.add_warnings(account)
        return account.errors


@pytest.fixture
async def closing():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def serve(closing):
    return lambda reply=answer, **options: closing.enter_context(ModelServer(reply, **options))


@pytest.fixture
def start(closing):
    async def start(variables, **options):
        return await Run.open(closing, variables, **options)

    return start
