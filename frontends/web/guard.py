"""What every request must pass, and the headers on every reply."""

import ipaddress
import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from frontends.web.schemas import MB, MOST_JSON_BYTES, MOST_UPLOAD_BYTES

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types report"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # under no-referrer, browsers send our own Origin as null
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}
# Patterns of the paths whose requests may be as large as uploads.
_UPLOAD_PATHS = [
    "/api/runs",
    "/page/verifications",
    "/page/runs",
    "/page/tables",
    r"/page/collections/\w+/files",
]
_HOST = re.compile(r"(?:\[(?P<v6>[\da-f:.]+)\]|(?P<name>[\w.-]+))(?::\d+)?")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Guard:
    """With a token any Host will do, as behind a proxy: a page under another name has no token."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        holds_data = scope["path"] != "/" and not scope["path"].startswith("/static/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = {"Cache-Control": "no-store" if holds_data else "no-cache"}
                MutableHeaders(scope=message).update(_HEADERS | caching)
            await send(message)

        try:
            self._check_host(headers)
            if holds_data:
                _check_origin(headers)
                self._check_token(headers)
            receive = _limited(receive, headers, takes_files=_takes_files(scope["path"]))
        except HTTPException as error:
            refusal = JSONResponse({"detail": error.detail}, error.status_code, error.headers)
            await refusal(scope, receive, send_with_headers)
        else:
            await self._app(scope, receive, send_with_headers)

    def _check_host(self, headers: Headers) -> None:
        host = _HOST.fullmatch(headers.get("host", "").lower())
        if not host or not (self._token or is_loopback(host["v6"] or host["name"])):
            raise HTTPException(403, "Without an access token, only localhost is answered.")

    def _check_token(self, headers: Headers) -> None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self._token and not (
            scheme.lower() == "bearer"
            and secrets.compare_digest(given.strip().encode(), self._token.encode())
        ):
            wanted = {"WWW-Authenticate": "Bearer"}
            raise HTTPException(401, "This server needs its access token.", wanted)


def _check_origin(headers: Headers) -> None:
    host = headers["host"].lower()
    own = f"http://{host}", f"https://{host}"
    site = headers.get("sec-fetch-site", "none")
    if headers.get("origin", own[0]).lower() not in own or site not in ("same-origin", "none"):
        raise HTTPException(403, "Requests from other sites are refused.")


def _takes_files(path: str) -> bool:
    return any(re.fullmatch(pattern, path) for pattern in _UPLOAD_PATHS)


def _limited(receive: Receive, headers: Headers, *, takes_files: bool) -> Receive:
    """Refuses a body by its stated length, or else as soon as too much of it has come."""
    most = MOST_UPLOAD_BYTES if takes_files else MOST_JSON_BYTES
    too_large = HTTPException(413, f"This request may hold at most {most / MB:g} MB.")
    if int(headers.get("content-length", 0)) > most:
        raise too_large
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > most:
            raise too_large
        return message

    return receive_within_limit
