"""Whether a click on a claim brings the right page and lines of a PDF into view.

    python -m benchmarks.cited_pages FOLDER [--every N]

FOLDER holds `pdf/` and `questions.jsonl`, with a line `{file, question}` for each question. The
first question on every Nth file gets a brief with no model, and Chromium clicks each of its claims,
at the size of a desktop and of a phone. What stands under the marks is read by Poppler's
`pdftotext`, which has no code in common with our reader.
"""

import argparse
import asyncio
import html
import os
import re
import subprocess
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path
from unicodedata import normalize

import httpx
from playwright.async_api import async_playwright

from benchmarks.labelled import read_lines
from frontends.web.server import serving
from models.settings import Settings
from tests.servers.chromium import find_chromium

SCREENS = {"desktop": {"width": 1400, "height": 900}, "phone": {"width": 390, "height": 800}}
LEAST_SHARE = 0.9  # of the claim's words that are marked, and of the marked words that are its own
MARKS = """() => [...document.querySelectorAll(".sheet mark")].map((mark) => {
  const figure = mark.closest("figure");
  const [box, sheet, view, number] = [
    mark, mark.parentNode, mark.closest(".scroller"), figure.querySelector("figcaption span"),
  ].map((each) => each.getBoundingClientRect());
  const isInView = (r) => r.top >= view.top - 1 && r.bottom <= view.bottom + 1
    && r.left >= view.left - 3 && r.right <= view.right + 3;
  return {
    page: +figure.dataset.page,
    in_view: isInView(box) && isInView(number),
    left: (box.left - sheet.left) / sheet.width, right: (box.right - sheet.left) / sheet.width,
    top: (box.top - sheet.top) / sheet.height, bottom: (box.bottom - sheet.top) / sheet.height,
  };
})"""


@cache
def words_on(path, page):
    """Each with the place of its middle, in shares of the page."""
    command = ["pdftotext", "-bbox", "-cropbox", "-f", str(page), "-l", str(page), path, "-"]
    found = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    width, height = map(float, re.search(r'<page width="(.*?)" height="(.*?)"', found).groups())
    words = re.findall(r'<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)<', found)
    return [
        (text, (float(x0) + float(x1)) / 2 / width, (float(y0) + float(y1)) / 2 / height)
        for x0, y0, x1, y1, text in words
    ]


def bag(text):
    return Counter(re.findall(r"[^\W_]+", normalize("NFKC", html.unescape(text)).lower()))


def scored(path, claim, marks):
    under = " ".join(
        text
        for page in {mark["page"] for mark in marks}
        for text, x, y in words_on(path, page)
        if any(
            m["page"] == page and m["left"] <= x <= m["right"] and m["top"] <= y <= m["bottom"]
            for m in marks
        )
    )
    said, marked = bag(" ".join(claim["cells"]) or claim["text"]), bag(under)
    is_right = (said & marked).total() >= LEAST_SHARE * max(said.total(), marked.total(), 1)
    if not is_right:
        print(f"  {claim['text'][:60]!r}: lacks {[*said - marked]}, adds {[*marked - said]}")
    return {
        "claims": 1,
        "right lines": is_right,
        "and the first in view, with its page's number": is_right and marks[0]["in_view"],
        "and all in view": is_right and all(mark["in_view"] for mark in marks),
    }


async def brief(client, path, question):
    files = {"files": (path.name, path.read_bytes())}
    started = await client.post("/api/runs", data={"query": question}, files=files)
    run = f"/api/runs/{started.json()['run_id']}"
    await client.get(f"{run}/events")
    return (await client.get(run)).json()


async def marks_of(page, claim):
    await page.locator(f'[data-claim-id="{claim["id"]}"]').first.dispatch_event("click")
    await page.locator("#panel :is(.sheet, .cited)").first.wait_for()
    await page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    return await page.evaluate(MARKS)


async def main(args):
    questions = {}
    for each in read_lines(args.folder / "questions.jsonl"):
        questions.setdefault(args.folder / "pdf" / Path(each["file"]).name, each["question"])
    totals = {screen: Counter() for screen in SCREENS}
    async with (
        serving(Settings(model="none"), "127.0.0.1", 0, 1) as (address, _),
        httpx.AsyncClient(base_url=address, timeout=600) as client,
        async_playwright() as driver,
    ):
        browser = await driver.chromium.launch(executable_path=find_chromium())
        page = await browser.new_page()
        for path, question in sorted(questions.items())[:: args.every]:
            run = await brief(client, path, question)
            print(path.name, flush=True)
            await page.goto(f"{address}/#/runs/{run['run_id']}")
            for screen, size in SCREENS.items():
                await page.set_viewport_size(size)
                for claim in run["result"]["claims"]:
                    totals[screen].update(scored(path, claim, await marks_of(page, claim)))
        await browser.close()
    for screen, counts in totals.items():
        print(screen, dict(counts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1)
    with tempfile.TemporaryDirectory() as home:
        os.environ["RESEARCH_HOME"] = home
        asyncio.run(main(parser.parse_args()))
