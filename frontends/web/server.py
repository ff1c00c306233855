"""Checks the operator's settings, opens the port and serves."""

import asyncio
import re
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn

from environment.variables import Variables, read_variables
from frontends.web.app import create_app
from frontends.web.guard import is_loopback
from frontends.web.model_check import try_model
from frontends.web.policy import Policy
from frontends.web.redactor import ResponseRedactor
from frontends.web.run_service import RunService
from frontends.web.schemas import Offer
from models.errors import SettingsError
from models.settings import Settings
from runs.dispatch import InProcess
from runs.dispatcher_choice import open_dispatcher

TOKEN_VARIABLE = "RESEARCH_SERVE_TOKEN"
_SHORTEST_TOKEN = 16


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The command line handles them, by cancelling the caller."""
        yield


@asynccontextmanager
async def serving(
    settings: Settings, host: str, port: int, concurrency: int
) -> AsyncIterator[tuple[str, Offer]]:
    """Gives the page's address. Leaving the block interrupts the runs of this process."""
    variables = read_variables()
    token, policy = _token(host, variables), Policy(settings, variables)
    with _listen(host, port) as listener:
        async with open_dispatcher(concurrency) as runs:
            model = policy.settings.model
            if isinstance(runs, InProcess):
                from runs import execution  # noqa: F401  (slow, and would stall the first page)

                model = await try_model(policy.settings, variables)
            service = RunService(
                runs, policy, ResponseRedactor(variables), policy.offer(model, concurrency)
            )
            config = uvicorn.Config(
                create_app(service, token), lifespan="off", ws="none", log_config=None
            )
            server = _Server(config)
            task = asyncio.create_task(server.serve([listener]))
            try:
                shown = f"[{host}]" if ":" in host else host
                yield f"http://{shown}:{listener.getsockname()[1]}", service.offer
            finally:
                # An event stream would hold a graceful exit for as long as its run lasts.
                server.should_exit = server.force_exit = True
                await task
                await _hang_up(server)
                await service.tables.aclose()


async def _hang_up(server: uvicorn.Server) -> None:
    for request in server.server_state.tasks:
        request.cancel()
    await asyncio.gather(*server.server_state.tasks, return_exceptions=True)


def _token(host: str, variables: Variables) -> str | None:
    token = variables.get(TOKEN_VARIABLE, "").strip()
    if not token and is_loopback(host):
        return None
    if not re.fullmatch(rf"[!-~]{{{_SHORTEST_TOKEN},}}", token):
        why = "" if token else f"Listening on {host} lets others in, so it needs an access token. "
        raise SettingsError(
            f"{why}Set {TOKEN_VARIABLE} to {_SHORTEST_TOKEN} or more random letters and digits."
        )
    return token


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise SettingsError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --port or --host."
        ) from error
