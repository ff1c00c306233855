"""The files that the user's paths lead to."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from documents.formats import EXTENSIONS, OTHER_DOCUMENTS, PDF_SIGNATURE
from documents.limits import MAX_FILE_BYTES, check_size
from models.errors import SettingsError, UnreadableError
from models.evidence import Problem

_INSTALLED = {"node_modules", "__pycache__", "site-packages", "__MACOSX"}
# Beside its pages, a built Sphinx site holds their sources and lists of every word in them.
_SPHINX_SIGN = "searchindex.js"
_SPHINX_EXTRAS = re.compile(r"_sources|_static|(?:genindex.*|.*-modindex|search)(?:\.html)?")


def find_files(paths: Sequence[Path], problems: list[Problem]) -> Iterator[Path]:
    """Each file's real path, in a fixed order. Folders that cannot be listed join `problems`."""
    roots = [Path(os.path.realpath(path.expanduser())) for path in paths]
    for path, root in zip(paths, roots, strict=True):
        if not (os.path.isdir(root) or os.path.isfile(root)):  # noqa: PTH112, PTH113  # never raise
            raise SettingsError(f"--docs {path}: no such file or folder.")
    for root in roots:
        yield from _walk(root, problems) if root.is_dir() else [root]


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path.exists() and not path.is_file():  # a pipe would block
            raise UnreadableError("not a file")
        check_size(path.stat().st_size, limit)
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(reason_for(error)) from error


def unread(path: Path | str, reason: str) -> Problem:
    return Problem(kind="unread", subject=os.fsencode(path).decode(errors="replace"), reason=reason)


def reason_for(error: OSError) -> str:
    return (error.strerror or "cannot be read").lower()


def _walk(root: Path, problems: list[Problem]) -> Iterator[Path]:
    def note(error: OSError) -> None:
        problems.append(unread(error.filename, reason_for(error)))

    for folder, folders, names in os.walk(root, onerror=note):
        sphinx = _SPHINX_SIGN in names
        folders[:] = sorted(name for name in folders if not _left_out(name, sphinx))
        for path in (Path(folder, name) for name in sorted(names) if not _left_out(name, sphinx)):
            try:
                # What a link leads to is either outside the folder, hidden, or found anyway.
                if not path.is_symlink() and path.is_file() and _is_document(path):
                    yield path
            except OSError as error:
                note(error)


def _left_out(name: str, sphinx: bool) -> bool:
    hidden = name.startswith((".", "~$")) or name in _INSTALLED
    return hidden or (sphinx and _SPHINX_EXTRAS.fullmatch(name) is not None)


def _is_document(path: Path) -> bool:
    extension = path.suffix.lower()
    if extension in EXTENSIONS or extension in OTHER_DOCUMENTS:
        return True
    if extension[1:].isalpha():
        return False
    with path.open("rb") as file:  # no extension, or a name such as 2401.01234v2
        return file.read(len(PDF_SIGNATURE)) == PDF_SIGNATURE
