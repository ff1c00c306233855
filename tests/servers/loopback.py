"""A small HTTP server on loopback, for tests and benchmarks to script."""

import contextlib
import json
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: dict
    body: bytes
    started: float = field(default_factory=time.monotonic)
    finished: float | None = None  # stays None if the client left before the whole reply

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    """A dict or list is sent as JSON; an iterator of bytes is streamed until it ends."""

    body: str | bytes | dict | list | Iterable[bytes] = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


class Server:
    """Subclass `respond`, or pass a function. Every request is kept in `requests`."""

    def __init__(self, respond=None):
        if respond:
            self.respond = respond
        self.requests = []
        self.closing = threading.Event()

    def respond(self, request):
        return Response(status=404)

    @property
    def url(self):
        return f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()


class _Http(ThreadingHTTPServer):
    request_queue_size = 1024
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        owner = self.server.owner
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            raise ConnectionError
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, body)
        owner.requests.append(request)
        response = owner.respond(request)
        if owner.closing.wait(response.delay):
            raise ConnectionError
        self._send(response)
        request.finished = time.monotonic()

    do_POST = do_GET

    def _send(self, response):
        body, headers = response.body, {"Content-Type": "text/html; charset=utf-8"}
        if isinstance(body, dict | list):
            body, headers = json.dumps(body), {"Content-Type": "application/json"}
        if isinstance(body, str):
            body = body.encode()
        whole = isinstance(body, bytes)
        headers |= {"Content-Length": len(body)} if whole else {"Connection": "close"}
        self.send_response(response.status)
        for name, value in (headers | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for chunk in [body] if whole else body:
            if self.server.owner.closing.is_set():
                raise ConnectionError
            self.wfile.write(chunk)

    def log_message(self, *_):
        pass
