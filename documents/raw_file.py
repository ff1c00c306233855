"""What every reader is given."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from threading import Event
from typing import Self
from urllib.parse import unquote

from documents.blocks import Content
from environment.decoding import decode_naming_encoding
from models.errors import UnreadableError

_CHARSET = re.compile(r"""charset=["']?([\w-]+)""", re.IGNORECASE)
# As in browsers, a declared encoding stands for the larger one that Windows writes under its name.
_DECLARED_AS = {
    **dict.fromkeys(["iso-8859-1", "latin1", "latin-1"], "cp1252"),
    **dict.fromkeys(["shift_jis", "shift-jis", "x-sjis", "windows-31j"], "cp932"),
    **dict.fromkeys(["gb2312", "gbk", "x-gbk"], "gb18030"),
    **dict.fromkeys(["euc-kr", "ks_c_5601-1987"], "cp949"),
    **dict.fromkeys(["tis-620", "windows-874"], "cp874"),
    "iso-8859-8-i": "iso8859_8",
    "iso-8859-9": "cp1254",
}
_DEEPEST_NESTING = 4


@dataclass(frozen=True)
class RawFile:
    """The bytes of a file or page."""

    data: bytes
    url: str
    media_type: str
    encodings: Sequence[str]
    stop: Event
    read_any_format: Callable[["RawFile"], Content]
    is_report: bool = False  # to be verified, so all of it is wanted, with its links and notes
    depth: int = 0  # of files inside files
    warnings: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return file_name(self.url)

    def text(self, declaration: str = "") -> str:
        """Decoded, with Unix line ends. `declaration` may hold a "charset=", as in HTML."""
        declared = [*map(encoding_called, _CHARSET.findall(f"{self.media_type} {declaration}"))]
        # A declared legacy encoding is believed. UTF-8 is often declared for what is not.
        is_legacy = declared and not declared[0].startswith("utf")
        candidates = [*declared, *(["utf_8"] if is_legacy else self.encodings)]
        text, encoding = decode_naming_encoding(self.data, candidates)
        if not declared and not encoding.startswith("utf"):
            self.warnings.append(
                f"not Unicode, so read as {encoding}; if that is wrong, set RESEARCH_ENCODINGS"
            )
        return unix_lines(text)

    def check_stop(self) -> None:
        """For a reader to call during long work that yields no block."""
        if self.stop.is_set():
            raise UnreadableError("reading was stopped")

    def inner(self, data: bytes, name: str, media_type: str = "") -> Self:
        """An attachment or a chapter, to be given to `read_any_format`."""
        if self.depth >= _DEEPEST_NESTING:
            raise UnreadableError(f"nested more than {_DEEPEST_NESTING} files deep")
        url = f"file:///{name.replace('#', '%23').replace('?', '%3F')}"
        return replace(
            self, data=data, url=url, media_type=media_type, depth=self.depth + 1, warnings=[]
        )


def encoding_called(label: str) -> str:
    """Python's name for the encoding that a page or a message declares."""
    return _DECLARED_AS.get(label.lower(), label.lower())


def file_name(url: str) -> str:
    return unquote(re.split("[?#]", url)[0].rstrip("/").rpartition("/")[2])


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
