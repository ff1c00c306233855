import sys
from pathlib import Path

import pytest

from tests.documents.samples import SCAN, pdf
from tests.servers.loopback import Response, Server

GUIDE = """# Kiln guide

## Firing

Fire slowly.

3. Load the shelves.

```
fire --slow
  --hold 2
```

Peak heat (°C)

| Clay | Bisque | Glaze |
|---|---|---|
| Stone | | 1260 |
"""


def test_blocks_as_json(research):
    Path("guide.md").write_text(GUIDE, "utf-8")
    read = research("read", "guide.md", "--json").json
    assert (read["title"], read["url"]) == ("Kiln guide", Path("guide.md").resolve().as_uri())
    assert [(each["kind"], each["text"]) for each in read["blocks"][:-1]] == [
        ("heading", "Kiln guide"),
        ("heading", "Firing"),
        ("paragraph", "Fire slowly."),
        ("item", "3. Load the shelves."),
        ("code", "fire --slow\n  --hold 2"),
    ]
    assert read["blocks"][1]["level"] == 2
    table = read["blocks"][-1]
    assert table["rows"] == [["Clay", "Bisque", "Glaze"], ["Stone", "", "1260"]]
    assert (table["caption"], table["header_rows"]) == ("Peak heat (°C)", 1)


def test_pages_and_what_was_left_out(research, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    Path("log.pdf").write_bytes(pdf(["The kiln was lit.", SCAN, "The kiln cooled."]))
    code, out, _ = research("read", "log.pdf")
    assert code == 0 and "--- page 3 ---\n\nThe kiln cooled.\n\n--- left out ---\npage 2" in out


def test_a_page_is_read_behind_the_guard(research, monkeypatch):
    page = "<title>Kilns</title><p>A wood kiln takes three days to fire, and a week to cool.</p>"
    with Server(lambda request: Response(page if request.path == "/kilns" else "")) as site:
        address = f"{site.url}/kilns?token=sesame"
        assert research("read", address).code == 1 and not site.requests
        monkeypatch.setenv("RESEARCH_ALLOW_HOSTS", "127.0.0.1")
        outcome = research("read", address, "--json")
    assert "three days" in outcome.json["blocks"][-1]["text"] and "sesame" not in outcome.out


def test_neither_a_key_nor_a_terminal_code_is_printed(research, monkeypatch):
    monkeypatch.setenv("KILN_API_KEY", "kiln-0123456789")
    Path("a.txt").write_text("Use \x1b[2Jkiln-0123456789 to log in.", "utf-8")
    for options in ([], ["--json"]):
        assert "Use <KILN_API_KEY> to log in." in research("read", "a.txt", *options).out


@pytest.mark.parametrize(
    ("name", "code", "cause"),
    [("gone.pdf", 2, "No such file"), (".", 2, "is a folder"), ("bad.pdf", 1, "corrupt")],
)
def test_what_cannot_be_read_says_why(research, name, code, cause):
    Path("bad.pdf").write_bytes(b"%PDF-1.4 and no more")
    outcome = research("read", name)
    assert (outcome.code, outcome.out) == (code, "") and cause in outcome.err
