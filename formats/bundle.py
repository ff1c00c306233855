"""A report with the text of its sources, for checking offline.

The hashes show that a part no longer matches the manifest. They are not signed, so whoever
edits a part can also write its new hash.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from formats.html import to_html
from formats.inline import plain, to_json
from formats.markdown import to_markdown
from models.errors import UnreadableError
from models.evidence import Document, digest_of
from models.report import Reference, Report
from models.result import RunResult

_FORMAT = 1
_MANIFEST, _RESULT, _MARKDOWN, _HTML = "manifest.json", "result.json", "report.md", "report.html"
_MOST_BYTES = 200 * 2**20
_MOST_FILES = 5000
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


class _Manifest(BaseModel):
    format: int
    sha256: dict[str, str] = {}


@dataclass(frozen=True)
class Bundle:
    """`texts` are by source id. `edited` names the parts that are changed or missing."""

    result: RunResult
    texts: dict[str, str]
    edited: list[str]
    markdown: str = ""


def to_bundle(result: RunResult, report: Report, documents: Mapping[str, Document]) -> bytes:
    texts = {_MARKDOWN: to_markdown(report), _HTML: to_html(report), _RESULT: to_json(result)}
    for source in report.sources:
        document = documents.get(source.id)
        if text := document.text if document else _cited_passages(source, report):
            texts[_name(source)] = plain(text)
    parts = {name: text.encode() for name, text in texts.items()}
    hashes = {name: digest_of(data) for name, data in parts.items()}
    parts[_MANIFEST] = to_json(_Manifest(format=_FORMAT, sha256=hashes)).encode()
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return saved.getvalue()


def read_bundle(path: Path) -> Bundle:
    """Blocking. Raises UnreadableError. Nothing is unpacked to disk."""
    try:
        parts = _unpack(path)
        manifest = _Manifest.model_validate_json(parts[_MANIFEST])
        if manifest.format > _FORMAT:
            raise UnreadableError("the bundle was made by a newer version; upgrade to read it")
        result = RunResult.model_validate(json.loads(parts[_RESULT]))
    except UnreadableError:  # a RuntimeError, like some kinds of damage
        raise
    except OSError as error:
        raise UnreadableError(error.strerror or str(error)) from error
    except KeyError as error:
        raise UnreadableError(f"not a report bundle: it has no {error.args[0]}") from error
    except _DAMAGE as error:
        raise UnreadableError("not a report bundle, or a damaged or encrypted one") from error
    sources = result.document.sources if result.document else []
    names = {source.id: _name(source) for source in sources if _name(source) in parts}
    expected = dict.fromkeys([_MARKDOWN, _HTML, _RESULT, *names.values(), *manifest.sha256])
    edited = [
        plain(name)
        for name in expected
        if name not in parts or digest_of(parts[name]) != manifest.sha256.get(name)
    ]
    texts = {source_id: parts[name].decode(errors="replace") for source_id, name in names.items()}
    return Bundle(result, texts, edited, parts.get(_MARKDOWN, b"").decode(errors="replace"))


def _unpack(path: Path) -> dict[str, bytes]:
    too_large = f"a bundle may hold {_MOST_FILES} files and {_MOST_BYTES // 2**20} MiB at most"
    if path.stat().st_size > _MOST_BYTES:
        raise UnreadableError(too_large)
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        if len(members) > _MOST_FILES or sum(each.file_size for each in members) > _MOST_BYTES:
            raise UnreadableError(too_large)
        if any(each.compress_type > zipfile.ZIP_DEFLATED for each in members):
            raise UnreadableError("the bundle is not compressed with Deflate; zip it again")
        # A bundle that was unpacked and zipped again often sits inside a folder.
        manifests = (name for name in archive.namelist() if name.split("/")[-1] == _MANIFEST)
        folder = min(manifests, key=len, default="").removesuffix(_MANIFEST)
        parts = {}
        for member in members:
            with archive.open(member) as file:  # a member may be larger than it says
                parts[member.filename.removeprefix(folder)] = file.read(member.file_size)
        return parts


def _cited_passages(source: Reference, report: Report) -> str:
    """All that is known of a source whose whole text was not kept."""
    citations = (each for claim in report.claims for each in claim.citations)
    of_fields = (each for field in report.fields.values() for each in field.citations)
    quotes = (each.quote for each in (*citations, *of_fields) if each.source == source.number)
    return "\n\n".join(dict.fromkeys(quotes))


def _name(source: Reference) -> str:
    return f"sources/{source.number}.txt"
