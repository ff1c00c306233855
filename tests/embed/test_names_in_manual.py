"""The manual names all that test_surface.py pins, and its links lead somewhere."""

import re

import pytest

from tests.embed import test_surface as surface
from tests.embed.test_examples import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CODE = re.compile(r"```.*?```|`[^`]+`", re.DOTALL)
NAME = re.compile(r"[\w-]+")
SPELLED_OTHERWISE = {"self", "last-event-id"}  # the manual leaves out one, and capitalises headers
PINNED_BY_PAGES = {
    "library runs versions budgets checking": [
        surface.NAMES,
        surface.SIGNATURES,
        surface.FIELDS,
        surface.NESTED_FIELDS.values(),
        surface.VALUES,
        surface.EVENTS,
    ],
    "library search": [surface.WORKER_TOOLS],
    "cli batch": [surface.COMMANDS],
    "serve": [surface.ROUTES.values()],
    "mcp": [surface.MCP_TOOLS, surface.MCP_ANSWER, surface.MCP_EXCERPTS],
}


def names_in(pinned):
    if isinstance(pinned, str):
        return {*NAME.findall(pinned)}
    parts = pinned.items() if isinstance(pinned, dict) else pinned
    return {name for part in parts for name in names_in(part)}


def text_of(page):
    return (ROOT / f"docs/{page}.md").read_text("utf-8")


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("pages", PINNED_BY_PAGES)
def test_every_pinned_name_stands_as_code(pages):
    named = names_in(CODE.findall(text_of(page)) for page in pages.split())
    assert sorted(names_in(PINNED_BY_PAGES[pages]) - named - SPELLED_OTHERWISE) == []


def test_every_pinned_route_is_listed():
    assert [route for route in surface.ROUTES if f"`{route}`" not in text_of("serve")] == []


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        prose = CODE.sub("", page.read_text("utf-8"))
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
