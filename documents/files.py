"""The files that the user's paths lead to."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from threading import Event

from documents.formats import (
    BYTES_OF_SIGNATURE,
    OTHER_DOCUMENTS,
    extensions_of,
    is_mail,
    is_pdf,
    readable_extensions,
)
from documents.limits import MAX_FILE_BYTES, check_size
from documents.options import ReadingOptions
from documents.passed_over import PassedOver
from environment.secrets import mask_secrets
from models.errors import SettingsError, UnreadableError
from models.evidence import Problem

_INSTALLED = {"node_modules", "__pycache__", "site-packages"}
# What systems and Office leave in folders unasked. It is passed over without a word.
_SYSTEM_FILES = re.compile(r"\.DS_Store|Thumbs\.db|desktop\.ini|__MACOSX|(?:~\$|\._|\.~lock\.).*")
# Beside its pages, a built Sphinx site holds their sources and lists of every word in them.
_SPHINX_SIGN = "searchindex.js"
_SPHINX_EXTRAS = re.compile(
    r"_sources|_static|searchindex\.js|(?:genindex.*|.*-modindex|search)(?:\.html)?"
)


class FoundFiles:
    """What a walk of the user's paths finds, in a fixed order. Making one blocks."""

    def __init__(
        self, paths: Sequence[Path], options: ReadingOptions, stop: Event | None = None
    ) -> None:
        self.files: dict[Path, str] = {}  # each real path, with its `Source.path`
        self.unlisted: list[Problem] = []  # what the system would not show
        self._extensions = {*folder_extensions(options), *OTHER_DOCUMENTS}
        self._secrets = options.secrets
        self._stop = stop or Event()
        self._passed_over: dict[Path, dict[Path, str]] = {}  # for each folder, with the kinds
        roots = [Path(os.path.realpath(os.path.expanduser(path))) for path in paths]  # noqa: PTH111
        for path, root in zip(paths, roots, strict=True):
            if not (os.path.isdir(root) or os.path.isfile(root)):  # noqa: PTH112, PTH113  # never raise
                raise SettingsError(f"--docs {path}: no such file or folder.")
        for root, start in _distinct_starts(roots).items():
            for path in self._walk(root) if root.is_dir() else [root]:
                below = start if path.is_relative_to(start) else root
                self.files.setdefault(path, self._shown(path.relative_to(below).as_posix()))
        self._named = set(roots)

    @property
    def passed_over(self) -> list[Problem]:
        """One problem for each given folder that holds anything which is not read."""
        problems = []
        for root, kinds in self._passed_over.items():
            tally = PassedOver()
            for path, kind in kinds.items():
                if path not in self.files and path not in self._named:
                    tally.add(kind, self._shown(path.name))
            if tally.counts:
                problems.append(unread(root, str(tally)))
        return problems

    @property
    def of_other_kinds(self) -> list[Path]:
        """The files that are passed over only for their kind."""
        kinds = (each for kinds in self._passed_over.values() for each in kinds.items())
        return [path for path, kind in kinds if kind == PassedOver.kind_of(path.suffix)]

    def _walk(self, root: Path) -> Iterator[Path]:
        passed_over = self._passed_over[root] = {}
        for folder, folders, names in os.walk(root, onerror=self._note):
            sphinx, subfolders = _SPHINX_SIGN in names, set(folders)
            folders.clear()
            for name in sorted([*names, *subfolders]):
                if self._stop.is_set():
                    return
                if _SYSTEM_FILES.fullmatch(name):
                    continue
                path = Path(folder, name)
                try:
                    if any(key in name for key in self._secrets.values()):
                        passed_over[path] = "named after a key"  # its address would be stored
                    elif kind := _excluded_kind(path, sphinx):
                        passed_over[path] = kind
                    elif name in subfolders:
                        folders.append(name)
                    elif _is_document(path, self._extensions):
                        yield path
                    else:
                        passed_over[path] = PassedOver.kind_of(path.suffix)
                except OSError as error:
                    self._note(error)

    def _shown(self, name: str) -> str:
        return mask_secrets(_printable(name), self._secrets)

    def _note(self, error: OSError) -> None:
        self.unlisted.append(unread(error.filename, reason_for(error)))


def folder_extensions(options: ReadingOptions) -> list[str]:
    """Those of the files that are read in a folder."""
    asked_for = [f".{kind.lower().lstrip('*.')}" for kind in options.doc_types]
    own = [each for reader in options.readers for each in sorted(extensions_of(reader))]
    return list(dict.fromkeys([*readable_extensions(named=False), *asked_for, *own]))


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path.exists() and not path.is_file():  # a pipe would block
            raise UnreadableError("not a file")
        check_size(path.stat().st_size, limit)
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(reason_for(error)) from error


def unread(path: Path | str, reason: str) -> Problem:
    return Problem(kind="unread", subject=_printable(path), reason=reason)


def reason_for(error: OSError) -> str:
    return (error.strerror or "cannot be read").lower()


def _printable(path: Path | str) -> str:
    return os.fsencode(path).decode(errors="replace")


def _distinct_starts(roots: Sequence[Path]) -> dict[Path, Path]:
    """Paths that end alike are named from as far up as it takes to tell them apart."""
    starts = {root: _start_of_names(root) for root in roots}
    while True:
        names = {
            root: root.relative_to(start) for root, start in starts.items() if start in root.parents
        }
        counts = Counter(names.values())
        alike = [root for root, name in names.items() if counts[name] > 1 and starts[root].name]
        if not alike:
            return starts
        starts |= {root: starts[root].parent for root in alike}


def _start_of_names(root: Path) -> Path:
    """A given folder's own name says what its files are about, unless it is the user's."""
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111  # Path.home can raise
    return home if home.is_relative_to(root) else root.parent


def _excluded_kind(path: Path, sphinx: bool) -> str:
    """Why a file or folder is passed over whatever it holds, if it is."""
    if path.name.startswith("."):
        return "hidden"
    if path.name in _INSTALLED or (sphinx and _SPHINX_EXTRAS.fullmatch(path.name)):
        return "generated"
    # What a link leads to is either outside the folder, hidden, or found anyway.
    return "linked" if path.is_symlink() else ""


def _is_document(path: Path, extensions: Collection[str]) -> bool:
    extension = path.suffix.lower()
    if not path.is_file():
        return False
    if extension in extensions or extension[1:].isalpha():
        return extension in extensions
    with path.open("rb") as file:  # no extension, or a name such as 2401.01234v2
        start = file.read(BYTES_OF_SIGNATURE)
    return is_pdf(start) or is_mail(start)
