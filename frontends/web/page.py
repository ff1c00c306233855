"""The page's own routes, which are no part of the API."""

import asyncio
from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse, PlainTextResponse

from formats.html import SCRIPT, STYLESHEET, report_fragment
from frontends.web.routing import Service, Stored
from frontends.web.wording import report_for_people

_STATIC = Path(__file__).parent / "static"
# Named here, since Windows takes them from a registry that often has scripts wrong.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

router = APIRouter(include_in_schema=False)


@router.get("/")
def index() -> FileResponse:
    return FileResponse(_STATIC / "index.html", media_type="text/html")


@router.get("/static/{name}")
def asset(name: str) -> FileResponse:
    for file in (STYLESHEET, SCRIPT, *_STATIC.iterdir()):
        if file.name == name and file.suffix in _MEDIA_TYPES:
            return FileResponse(file, media_type=_MEDIA_TYPES[file.suffix])
    raise HTTPException(404)


@router.get("/page/reports/{run_id}")
async def report(run: Stored, service: Service) -> PlainTextResponse:
    result = await service.result(run)
    if result is None or result.document is None:
        raise HTTPException(409, "This run has no report.")
    document = await asyncio.to_thread(report_for_people, result.document)
    return PlainTextResponse(await asyncio.to_thread(report_fragment, document))
