"""What every module of routes shares."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, HTTPException, Request, Response, UploadFile

from formats.export import default_report_path
from frontends.web.run_service import RunService
from frontends.web.schemas import Refusal
from models.errors import SettingsError
from models.run import RunRecord


def api_router() -> APIRouter:
    """For routes of the public API, which `/api/openapi.json` describes."""
    return APIRouter(prefix="/api", responses={"4XX": {"model": Refusal}})


def page_router() -> APIRouter:
    """For routes that only the page uses, and that may change with it."""
    return APIRouter(prefix="/page", include_in_schema=False)


async def _service(request: Request) -> RunService:
    service: RunService = request.app.state.service
    return service


Service = Annotated[RunService, Depends(_service)]


async def _stored(run_id: str, service: Service) -> RunRecord:
    try:
        return await service.runs.get(run_id)
    except SettingsError:
        raise HTTPException(404, "There is no such run. It may have been deleted.") from None


Stored = Annotated[RunRecord, Depends(_stored)]


async def _must_be_a_form(request: Request) -> None:
    if "json" in request.headers.get("content-type", ""):
        raise HTTPException(415, "Send a new run as a form, since it may hold files.")


FORM_ONLY = Depends(_must_be_a_form)


def attachment(content: bytes, title: str, extension: str, media_type: str) -> Response:
    """A download that is named after its `title`."""
    name = default_report_path(title, Path()).with_suffix(f".{extension}").name
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(content, headers=disposition, media_type=media_type)


async def contents_of(files: Sequence[UploadFile]) -> dict[str, bytes]:
    """A number keeps files of one name apart. Like any folder in a name, it is dropped later."""
    return {f"{n}/{file.filename}": await file.read() for n, file in enumerate(files)}
