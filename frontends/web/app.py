"""The routes behind their guard, with every error as one readable `detail`."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp

from frontends.web import (
    api,
    asking,
    collection_routes,
    held_files,
    page,
    review_routes,
    run_routes,
    table_routes,
)
from frontends.web.guard import Guard
from frontends.web.run_service import RunService
from frontends.web.schemas import MOST_FILES
from frontends.web.wording import fault_for_people, for_people, unforeseen
from models.errors import NoReportError, ResearchError, RunError, SettingsError
from store.errors import RunBusyError

ROUTERS = (
    api.router,
    asking.router,
    collection_routes.router,
    held_files.router,
    page.router,
    review_routes.router,
    run_routes.router,
    table_routes.router,
)
_STATUSES = {
    NoReportError: 409,
    SettingsError: 422,
    RunBusyError: 409,
    RunError: 503,
    ResearchError: 409,
}
_MOST_FAULTS = 5


def create_app(service: RunService, token: str | None) -> ASGIApp:
    app = FastAPI(
        title="research-graph",
        version="1",
        openapi_url="/api/openapi.json",
        docs_url=None,  # both pages load their scripts from a CDN
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        form_limits={"max_files": MOST_FILES},
        exception_handlers={
            RequestValidationError: _invalid,
            ResearchError: _refused,
            Exception: _unforeseen,
        },
    )
    app.state.service = service
    for router in ROUTERS:
        app.include_router(router)
    return Guard(app, token)


async def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    """Unlike FastAPI's own answer, this does not send the input back."""
    if isinstance(error.body, bytes):  # as from `curl -d`, which calls everything a form
        return _answer(415, "Send JSON, with the header Content-Type: application/json.")
    faults = error.errors()[:_MOST_FAULTS]
    return _answer(422, "; ".join(map(_explain, faults)), " ".join(map(fault_for_people, faults)))


def _explain(fault: dict[str, Any]) -> str:
    field = ".".join(map(str, fault["loc"][1:]))[:80]
    if fault["type"] == "json_invalid":
        return f"The body is not valid JSON, at character {field}."
    if field.startswith("files."):
        return "files: send the file itself, not its name (with curl, -F files=@NAME)."
    cause: str = fault["msg"].removeprefix("Value error, ")
    return f"{field}: {cause}" if field else cause


async def _refused(request: Request, error: ResearchError) -> JSONResponse:
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    detail = request.app.state.service.redactor.message(str(error))
    return _answer(status, detail, for_people(detail))


async def _unforeseen(_: Request, error: Exception) -> JSONResponse:
    return _answer(500, unforeseen(error))


def _answer(status: int, detail: str, message: str = "") -> JSONResponse:
    said = {"detail": detail} | ({"message": message} if message not in ("", detail) else {})
    body = {name: text.encode(errors="replace").decode() for name, text in said.items()}
    return JSONResponse(body, status)
