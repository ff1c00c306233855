"""Folders, and indexes of them."""

from contextlib import aclosing, asynccontextmanager
from pathlib import Path

from documents.options import ReadingOptions
from retrieval.file_index import FileIndex


def write(files, root="my döcs"):
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(root)


@asynccontextmanager
async def opened(*paths, folder=Path("index"), emit=lambda _: None, **reading):
    index = await FileIndex.open(paths, folder=folder, options=ReadingOptions(**reading), emit=emit)
    async with aclosing(index):
        yield index


async def search(path, query, limit=10, **options):
    async with opened(path, **options) as index:
        return [p for document in await index.search(query, limit) for p in document.passages]


async def found(path, query, **options):
    return [passage.text for passage in await search(path, query, **options)]
