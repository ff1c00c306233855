"""Reads one file or page as a run would, and keeps its blocks to be shown."""

import asyncio
import re
from contextlib import aclosing
from pathlib import Path
from threading import Event

from documents.files import read_bytes
from documents.options import ReadingOptions
from documents.reading import read_with_blocks
from documents.view import DocumentView
from environment.secrets import hide_tokens
from environment.variables import Variables
from models.errors import SettingsError
from models.settings import Settings


async def view_document(address: str, settings: Settings, variables: Variables) -> DocumentView:
    """Raises UnreadableError with the reason, as for a source that a run skips."""
    is_page = re.match("https?://", address, re.IGNORECASE)
    if is_page:
        data, url, media_type = await _download(address, settings, variables)
    else:
        data, url, media_type = await asyncio.to_thread(_load, address)
    options, stop = ReadingOptions.of(settings, variables), Event()
    try:
        document, blocks = await asyncio.to_thread(
            read_with_blocks, data, url, options, media_type=media_type, stop=stop
        )
    finally:
        stop.set()
    if is_page:
        from sources.web.walls import check_is_page

        check_is_page(document)
    return DocumentView.of(document, blocks)


def _load(name: str) -> tuple[bytes, str, str]:
    path = Path(name).expanduser()
    if path.is_dir():
        raise SettingsError(f"{path} is a folder. Name one file in it.")
    if not path.exists():
        raise SettingsError(f"No such file: {path}. An address starts with https:// or http://.")
    return read_bytes(path), path.resolve().as_uri(), ""


async def _download(url: str, settings: Settings, variables: Variables) -> tuple[bytes, str, str]:
    from sources.web.fetch import Fetcher
    from sources.web.shared import SharedWeb
    from sources.web.urls import check_urls, clean_url
    from store.journal import Journal

    check_urls([url])
    async with aclosing(SharedWeb(cache_characters=0)) as shared:
        options = ReadingOptions.of(settings, variables)
        download = await Fetcher(settings, variables, Journal(), shared, options).download(url)
    reached = hide_tokens(clean_url(download.route[-1]))
    return download.body, reached, download.headers.get("content-type", "")
