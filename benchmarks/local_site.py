"""Serves a folder of real pages on loopback, with a search that answers as SearXNG does.

    python -m benchmarks.local_site FOLDER PORT

Then set SEARXNG_URL=http://127.0.0.1:PORT and RESEARCH_ALLOW_HOSTS=127.0.0.1. The search is
SQLite's own full-text ranking of whole pages, so it shares nothing with the product's.
"""

import json
import re
import sqlite3
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Lock
from urllib.parse import parse_qs, urlsplit

from lxml import html

RESULTS = """
    SELECT path, title, snippet(pages, 2, '', '', '…', 40) FROM pages WHERE pages MATCH ?
    ORDER BY bm25(pages, 0, 10, 1) LIMIT 10
"""


def index(folder: Path) -> sqlite3.Connection:
    pages = sqlite3.connect(":memory:", check_same_thread=False)
    pages.execute("CREATE VIRTUAL TABLE pages USING fts5(path, title, text, tokenize=porter)")
    for path in sorted(folder.rglob("*.html")):
        page = html.fromstring(path.read_bytes())
        row = path.relative_to(folder).as_posix(), page.findtext(".//title"), page.text_content()
        pages.execute("INSERT INTO pages VALUES (?, ?, ?)", row)
    return pages


class Site(SimpleHTTPRequestHandler):
    pages: sqlite3.Connection
    lock = Lock()

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        if address.path != "/search":
            super().do_GET()
            return
        words = re.findall(r"\w+", parse_qs(address.query)["q"][0])
        with self.lock:
            rows = self.pages.execute(RESULTS, [" OR ".join(f'"{w}"' for w in words)]).fetchall()
        results = [
            {"url": f"http://{self.headers['Host']}/{path}", "title": title, "content": snippet}
            for path, title, snippet in rows
        ]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"results": results, "unresponsive_engines": []}).encode())

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    folder, port = sys.argv[1:]
    Site.pages = index(Path(folder))
    ThreadingHTTPServer(("127.0.0.1", int(port)), partial(Site, directory=folder)).serve_forever()
