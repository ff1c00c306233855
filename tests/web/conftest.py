from contextlib import AsyncExitStack, ExitStack, aclosing

import pytest

from environment.variables import resolve_settings
from llm.call_context import CallContext
from models.settings import Settings
from sources.web.client import Web


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
async def open_web():
    """Opens a Web. Given the journal of an earlier one, it is that run resumed."""
    async with AsyncExitStack() as stack:

        async def open_web(variables, *, journal=None, providers=(), shared=None, **chosen):
            settings = resolve_settings(Settings(**chosen), variables)
            context = await CallContext.open(settings, variables, journal)
            web = Web(context, providers=providers, shared=shared)
            web.journal, web.budget = context.journal, context.budget
            return await stack.enter_async_context(aclosing(web))

        yield open_web
