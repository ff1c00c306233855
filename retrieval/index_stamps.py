"""How the index tells that a file must be read again."""

import inspect
import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from documents.formats import extensions_of, readable_extensions
from documents.options import Reader, ReadingOptions
from models.evidence import content_id

_MEMORY_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def reading_stamp(options: ReadingOptions) -> str:
    """Changes with the code, the installed extras, the encodings and the user's own readers."""
    readers = map(_reader_stamp, options.readers)
    return content_id(_code_stamp(), *readable_extensions(named=True), *options.encodings, *readers)


def file_stamp(status: os.stat_result, reading: str) -> str:
    return content_id(reading, *map(str, (status.st_size, status.st_mtime_ns, status.st_ctime_ns)))


def keys_stamp(options: ReadingOptions) -> str:
    return content_id(*(f"{name}={key}" for name, key in sorted(options.secrets.items())))


@cache
def _code_stamp() -> str:
    root = Path(__file__).parent.parent
    packages = (root / name for name in ("documents", "retrieval", "text"))
    code = [path for package in packages for path in sorted(package.rglob("*.py"))]
    return content_id(*(path.read_text(encoding="utf-8") for path in code))


def _reader_stamp(reader: Reader) -> str:
    """Its class, the code of its `read`, and its `repr`, or its attributes if it defines none."""
    kind, code = type(reader), ""
    with suppress(OSError, TypeError):  # typed at a prompt, or compiled
        code = inspect.getsource(reader.read)
    state = reader if kind.__repr__ is not object.__repr__ else reader.__getstate__()
    settings = _MEMORY_ADDRESS.sub("", repr(state))
    return content_id(
        kind.__module__, kind.__qualname__, code, settings, *sorted(extensions_of(reader))
    )
