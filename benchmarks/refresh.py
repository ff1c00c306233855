"""How many edited passages `refresh --check` names, and how many others, after pages are reflowed.

    python -m benchmarks.refresh [FOLDER_OF_HTML] [--seeds 5]

A stored report cites 100 passages of pages on loopback: made-up ones, or the folder's. 20 are
edited, and all the pages are wrapped, marked up, split, joined and added to.
"""

import argparse
import asyncio
import random
import re
import tempfile
import textwrap
from datetime import date
from pathlib import Path
from typing import NamedTuple

from lxml import html

from benchmarks.simulation.world import World
from documents.reading import read_document
from evidence.references import cite, number_sources
from models.errors import UnreadableError
from models.report import Account, Block, Report, Sentence
from models.result import RunResult
from models.settings import Settings
from runs.stored import Runs, store_of
from store.lease import RunLease, locked
from store.new_run import RunToStore
from store.stored_journal import StoredJournal
from tests.servers.loopback import Response
from tests.servers.web import WebServer

CITED, EDITED, PER_PAGE = 100, 20, 4
EDITS = [
    lambda text: re.sub(r"\d", lambda d: str((int(d[0]) + 1) % 10), text, count=1),
    lambda text: re.sub(r"^((?:\S+ ){4})", r"\1not ", text),
    lambda text: re.sub(r"\b[a-z]{6,}\b", "seldom", text, count=1),
    lambda text: text.partition(". ")[2],
    lambda text: f"{text} This no longer holds.",
    lambda text: f"Until last year, {text}",
    lambda text: "",
]


class Outcome(NamedTuple):
    cited: int
    edited: int
    named: int
    others: int
    unread: int


def _text(element):
    return " ".join(element.text_content().split())


def _paragraph(text):
    element = html.Element("p")
    element.text = text
    return element


def _replace(element, *texts):
    for text in reversed(texts):
        element.addnext(_paragraph(text))
    element.drop_tree()


def _citable(tree, document):
    """Each passage that alone holds the whole of some paragraph, with that paragraph."""
    passages = [(each, " ".join(each.text.split())) for each in document.passages]
    found = {}
    for element in tree.iter("p"):
        text = _text(element)
        holders = [each for each, words in passages if len(text) > 80 and text in words]
        if len(holders) == 1:
            found.setdefault(holders[0].id, (holders[0], element))
    return list(found.values())


def _reflow(tree, cited, chance):
    """The words of the `cited` passages stay. Other paragraphs may be reworded or removed too."""
    quoted = " ".join(" ".join(f"{each.lead_in} {each.text}".split()) for each in cited)
    for element in list(tree.iter("p")):
        text, lot = _text(element), chance.random()
        if (
            element.getparent() is None
            or not text
            or not all(c.tag in ("a", "b", "i", "code") for c in element)
        ):
            continue
        is_cited = any(part[:30] in quoted for part in text.split(". ") if part)
        before = element.getprevious()
        if lot < 0.2 and ". " in text:
            first, _, rest = text.partition(". ")
            _replace(element, f"{first}.", rest)
        elif (
            lot < 0.35
            and before is not None
            and before.tag == "p"
            and not len(before)
            and not before.tail
        ):
            if before.get("class") != "new" and before.get("class") != "reworded":
                before.text = f"{before.text} {text}"
                element.drop_tree()
        elif lot < 0.5:
            element.addprevious(
                added := _paragraph(f"Notice {chance.randrange(999)}: our newsletter has moved.")
            )
            added.set("class", "new")
        elif lot < 0.65 and not is_cited:
            element.clear()
            element.text = " ".join(chance.sample(text.split(), len(text.split()) // 2))
            element.set("class", "reworded")
        else:
            first, _, rest = text.replace("'", "’").partition(" ")
            element.clear()
            element.append(emphasis := html.Element("em"))
            emphasis.text = first
            emphasis.tail = "\n" + textwrap.fill(
                rest, chance.randint(30, 90), break_on_hyphens=False, break_long_words=False
            )


def _served(tree):
    body = html.tostring(tree, encoding="utf-8")
    return Response(body, headers={"Content-Type": "text/html; charset=utf-8"})


async def _store(runs, documents, passages, settings):
    claims = [
        Sentence(text=each.id, verdict="supported", citations=[cite(each)]) for each in passages
    ]
    account = Account(question="Benchmark", written_on=date.today())
    report = Report(
        title="Benchmark", blocks=[Block(kind="paragraph", sentences=claims)], account=account
    )
    report = number_sources(report, {each.source.id: each.source for each in documents})
    store = store_of(runs)
    await store.database.set_up(store.database.backend.set_up_checkpoints)
    run_id = await store.add(RunToStore("Benchmark", settings))
    async with locked(store.database, run_id):
        await (lease := RunLease(store.database, run_id)).take()
        for document in documents:
            await StoredJournal(lease).keep(document)
        result = RunResult(query="Benchmark", status="completed", document=report)
        await lease.save({"result": result}, status="completed")
    return run_id


def _pages(folder, seed):
    if folder is None:
        world = World(topics=14, pages_per_topic=2, seed=seed)
        return (page.html.encode() for page in world.pages.values())
    files = sorted(folder.rglob("*.html"))
    random.Random(seed).shuffle(files)
    return (file.read_bytes() for file in files if file.stat().st_size < 200_000)


async def measure(seed, folder=None):
    chance, trees, documents, cited = random.Random(seed), {}, [], []
    with WebServer({}) as web, tempfile.TemporaryDirectory() as home:
        for number, data in enumerate(_pages(folder, seed)):
            tree, path = html.fromstring(data), f"/{number}.html"
            try:
                document = read_document(
                    _served(tree).body, web.url + path, media_type="text/html; charset=utf-8"
                )
            except UnreadableError:
                continue
            if len(offered := _citable(tree, document)) >= PER_PAGE:
                trees[path] = tree
                documents.append(document)
                cited += chance.sample(offered, PER_PAGE)
            if len(cited) == CITED:
                break
        passages = [passage for passage, _ in cited]
        edited = chance.sample(cited, EDITED)
        for _, element in edited:
            old = _text(element)
            _replace(element, chance.choice([new for edit in EDITS if (new := edit(old)) != old]))
        for path, tree in trees.items():
            _reflow(tree, passages, chance)
            web.pages[path] = _served(tree)
        async with Runs(home) as runs:
            settings = Settings(model="none", allow_hosts="127.0.0.1")
            check = await runs.check_sources(await _store(runs, documents, passages, settings))
    named, changed = {each.text for each in check.stale}, {passage.id for passage, _ in edited}
    return Outcome(
        len(cited), EDITED, len(named & changed), len(named - changed), len(check.unread)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    for seed in range(args.seeds):
        print(f"seed {seed}: {asyncio.run(measure(seed, args.folder))}", flush=True)


if __name__ == "__main__":
    main()
