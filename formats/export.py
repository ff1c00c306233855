"""Saves a result in the format that a file's extension names."""

import os
import re
import secrets
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from environment.files import write_atomically
from formats.bibtex import to_bibtex
from formats.bundle import to_bundle
from formats.field_columns import field_table
from formats.html import to_html
from formats.inline import to_json
from formats.markdown import to_markdown
from formats.pdf import PdfError, check_typst, to_pdf
from formats.spreadsheets import to_csv, to_xlsx
from models.errors import ResearchError, RunError, SettingsError
from models.evidence import Document
from models.result import RunResult

EXTENSIONS = (".md", ".html", ".pdf", ".docx", ".json", ".bib", ".zip")
_SPREADSHEETS = {".csv": to_csv, ".xlsx": to_xlsx}
_SLUG_BYTES = 60


def default_report_path(query: str, folder: Path) -> Path:
    """A new name that any file system accepts, whatever the question holds."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", query).lower())
    slug = "_".join(words).encode()[:_SLUG_BYTES].decode(errors="ignore").strip("_")
    return folder / f"{slug or 'report'}_{secrets.token_hex(4)}.md"


def check_destination(path: Path, *, may_have_fields: bool = False) -> None:
    """Refuse, before anything is spent, a file that could not be saved. Creates nothing."""
    if _known(path.suffix, may_have_fields) == ".pdf":
        check_typst()
    check_place(path)


def check_place(path: Path) -> None:
    try:
        nearest = next(place for place in (path, *path.absolute().parents) if _exists(place))
    except (OSError, ValueError) as error:
        raise SettingsError(f"Cannot save to {path}: {error}") from error
    if nearest.is_dir() == (nearest == path):
        wrong = "is a folder" if nearest == path else "is not a folder"
        raise SettingsError(f"Cannot save to {path}: {nearest} {wrong}.")
    for place in (nearest, nearest.resolve().parent) if nearest.is_file() else (nearest,):
        if not os.access(place, os.W_OK):
            raise SettingsError(f"Cannot save to {path}: {place} is not writable.")


def render(result: RunResult, extension: str, documents: Mapping[str, Document] = {}) -> bytes:
    """`documents`, by source id, are the texts that a .zip carries."""
    extension = _known(extension, has_fields=bool(result.rows or result.fields))
    if extension == ".json":
        return to_json(result).encode()
    if result.document is None:
        raise ResearchError("This run has no report. Its errors can be saved as .json.")
    if extension in _SPREADSHEETS:
        return _SPREADSHEETS[extension](field_table(result.document))
    if extension == ".zip":
        return to_bundle(result, result.document, documents)
    if extension == ".pdf":
        return to_pdf(result.document)
    if extension == ".docx":
        from formats.word import to_docx  # python-docx is slow to import

        return to_docx(result.document)
    writers = {".md": to_markdown, ".html": to_html, ".bib": to_bibtex}
    return writers[extension](result.document).encode()


def save_result(result: RunResult, path: Path, documents: Mapping[str, Document] = {}) -> None:
    try:
        data = render(result, path.suffix, documents)
    except PdfError as error:
        instead = default_report_path(path.stem, path.parent).with_suffix(".html")
        save_result(result, instead)
        raise PdfError(f"{error} The report was saved as {instead} instead.") from error
    try:
        write_atomically(path, data)
    except OSError as error:
        raise RunError(f"Cannot save to {path}: {error.strerror or error}.") from error


def _known(extension: str, has_fields: bool) -> str:
    dotted = "." + extension.lower().removeprefix(".")
    if dotted not in EXTENSIONS and not (has_fields and dotted in _SPREADSHEETS):
        given = f"the extension {extension}" if extension else "a name with no extension"
        raise SettingsError(
            f"No format goes with {given}. Use {', '.join(EXTENSIONS)}. "
            "Typed fields and rows can also be saved as .csv or .xlsx."
        )
    return dotted


def _exists(path: Path) -> bool:
    """Unlike `Path.exists`, raises for a name that is too long or a folder that is closed to us."""
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True
