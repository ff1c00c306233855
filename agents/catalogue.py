"""What the sources hold, as the planner is shown it before it plans."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from evidence.prompt_material import element, source_attributes
from models.errors import CapReachedError
from models.evidence import CELL_SEPARATOR, Source
from sources.library import Library
from sources.navigation import outline_of
from sources.tables.database import quoted
from sources.tables.queries import Overview
from sources.tables.results import shown

MOST_OUTLINED = 12  # files
MOST_LISTED = 100
MOST_FOLDERS = 30
OUTLINE_CHARACTERS = 5000  # of one file
ALL_OUTLINES_CHARACTERS = 16_000
MOST_QUERIED = 8  # files whose tables are described
TABLES_CHARACTERS = 12_000
FIRST_RESULTS = 8
FIRST_SEARCH_SECONDS = 10
FIRST_SEARCH_SHARE = 0.05  # of a cap, at most
CHARACTERS_PER_WORD = 6


async def describe_files(library: Library, question: str) -> list[str]:
    """A few files with their outlines. Of many: the folders, and the files nearest the question."""
    files = library.files_named(".")
    if not files:
        return []
    total = element("files", _folders(files), count=str(len(files)), words=_words(files))
    if len(files) <= MOST_OUTLINED:
        room = min(OUTLINE_CHARACTERS, ALL_OUTLINES_CHARACTERS // len(files))
        return [total, *[await _outlined(library, each, room) for each in files]]
    if len(files) > MOST_LISTED:
        nearest = (await _nearest_files(library, question, MOST_LISTED * 2))[: MOST_LISTED // 2]
        sample = files[:: len(files) // (MOST_LISTED // 2)]
        files = [*{each.id: each for each in nearest + sample}.values()][:MOST_LISTED]
    lines = (f"{each.name}: {each.title[:80]} ({_words([each])} words)" for each in files)
    return [total, element("files", "\n".join(lines), listed=str(len(files)))]


async def describe_tables(
    library: Library, focus: str, room: int, within: Sequence[str] = ()
) -> list[str]:
    """What a query needs to know. Of many files, those named `within` or nearest the focus."""
    if not library.tables:
        return []
    files = library.tables.files
    tied = {each.id for name in within for each in library.files_named(name)}
    names = [name for name in files if files[name].id in tied] or [*files]
    if len(names) > MOST_QUERIED:
        among = library.within([files[name] for name in names])
        hits = [each.id for each in await _nearest_files(among, focus, MOST_LISTED)]
        names.sort(key=lambda name: [*hits, files[name].id].index(files[name].id))
    described: list[str] = []
    others, room = [], min(room, TABLES_CHARACTERS)
    longest = room
    for overview in await library.tables.overviews(names[:MOST_QUERIED]):
        if len(text := _table(overview, longest)) <= room or not described:
            described.append(text)
            room -= len(text)
        else:
            others.append(overview.table.name)
    if others := others + names[MOST_QUERIED:]:
        listed = ", ".join(others[:MOST_LISTED])
        described.append(
            element("table", f"Further tables, to be looked at with LIMIT 3: {listed}")
        )
    return described


async def first_results(library: Library, question: str) -> list[str]:
    """One search of the web. A plan can do without it, so a failure is left to the workers."""
    if not (library.web and library.uses_web):
        return []
    settings = library.settings
    costs = [(library.web.search_usd, settings.max_cost), (FIRST_SEARCH_SECONDS, settings.max_time)]
    if any(cap and cost > cap * FIRST_SEARCH_SHARE for cost, cap in costs):
        return []
    request = library.request(question).model_copy(update={"max_results": FIRST_RESULTS})
    with suppress(TimeoutError, CapReachedError):
        async with asyncio.timeout(FIRST_SEARCH_SECONDS):
            reading = await replace(library, files=None, memory=None, retrievers=()).search(request)
            return [element("result", lead) for lead in reading.leads]
    return []


async def _nearest_files(library: Library, focus: str, passages: int) -> list[Source]:
    """Those that hold the best so many passages, the best first."""
    files = replace(library.offline(), memory=None, retrievers=(), passages_per_search=passages)
    return [each.source for each in (await files.search(library.request(focus))).documents]


async def _outlined(library: Library, source: Source, room: int) -> str:
    document = await library.document(source.id)
    passages = document.passages if document else []
    pages = max((each.page or 0 for each in passages), default=0)
    opening = passages[0].text[:300] if passages else ""
    return element(
        "file",
        "\n".join(filter(None, [f"It opens: {opening}", outline_of(passages, room)])),
        **source_attributes(source),
        words=_words([source]),
        pages=str(pages or ""),
    )


def _table(overview: Overview, longest: int) -> str:
    table = overview.table
    columns = (
        f"{quoted(each.name)} {each.kind} {each.unit or overview.values.get(each.name, '')}".strip()
        for each in table.columns
    )
    rows = (CELL_SEPARATOR.join(shown(value)[:40] for value in row) for row in table.rows)
    return element(
        "table",
        "\n".join([*columns, *table.notes, "First rows:", *rows])[:longest],
        name=table.name,
        file=table.file.name,
        place=table.place,
        caption=table.caption,
        rows=str(overview.count),
    )


def _folders(files: Sequence[Source]) -> str:
    """The upper folders, each with how many files are below it."""
    below = Counter(
        f"{folder}/" for each in files for folder in PurePosixPath(each.name).parents[-3:-1]
    )
    return "; ".join(f"{name} ({count})" for name, count in below.most_common(MOST_FOLDERS))


def _words(files: Sequence[Source]) -> str:
    """About how many, to two significant digits."""
    words = sum(each.characters for each in files) / CHARACTERS_PER_WORD
    rounded = float(f"{words:.2g}")
    return f"{rounded:.0f}"
