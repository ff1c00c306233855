"""The formats that are read, and which of them a file is in."""

import io
import re
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from documents.blocks import Content, ContentBlock, Location
from documents.corruption import ENCRYPTED, refusing_corrupt
from documents.epub import CONTAINER, read_epub
from documents.html.page import read_html
from documents.json_data import read_json
from documents.limits import MAX_FILE_BYTES, MAX_MARKUP_BYTES, MAX_TEXT_BYTES
from documents.mail.reader import read_eml, read_mbox
from documents.markdown.reader import markdown_content, read_markdown
from documents.notebook import read_notebook
from documents.office.open_document import read_odt
from documents.office.sheets import read_xlsx
from documents.office.slides import read_pptx
from documents.office.word import read_docx
from documents.options import Reader
from documents.pdf.ocr import is_installed as ocr_is_installed
from documents.pdf.reader import read_image, read_pdf
from documents.plain import read_text
from documents.raw_file import RawFile
from documents.rst import read_rst
from documents.source_code import CODE_EXTENSIONS, read_code
from documents.tables.csv_rows import read_csv
from models.errors import UnreadableError
from text.addresses import is_file_address


class Format(NamedTuple):
    name: str
    read: Callable[[RawFile], Content]
    extensions: Collection[str]
    media_types: Collection[str] = ()
    max_bytes: int = MAX_FILE_BYTES
    zip_part: str = ""  # how the name of a part begins that only this kind of archive has
    on_request: bool = False  # it can hold credentials, so a folder's are not read unasked
    is_installed: Callable[[], bool] = lambda: True  # whether the extra that it needs is there


PDF = Format("PDF", read_pdf, [".pdf"], ["application/pdf"])
HTML = Format(
    "HTML",
    read_html,
    [".html", ".htm", ".xhtml"],
    ["text/html", "application/xhtml+xml"],
    MAX_MARKUP_BYTES,
)
MARKDOWN = Format(
    "Markdown", read_markdown, [".md", ".markdown", ".mdx"], ["text/markdown"], MAX_MARKUP_BYTES
)
TEXT = Format("text", read_text, [".txt", ".text"], max_bytes=MAX_TEXT_BYTES)
DOCX = Format("DOCX", read_docx, [".docx", ".docm"], zip_part="word/")
MAIL = Format("mail", read_eml, [".eml"], ["message/rfc822"])
MAILBOX = Format("mailbox", read_mbox, [".mbox", ".mbx"], ["application/mbox"])
FORMATS = [
    PDF,
    Format(
        "image",
        read_image,
        [".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp"],
        is_installed=ocr_is_installed,
    ),
    HTML,
    MARKDOWN,
    TEXT,
    Format("reStructuredText", read_rst, [".rst"], ["text/x-rst"], MAX_MARKUP_BYTES),
    DOCX,
    Format("PPTX", read_pptx, [".pptx", ".pptm", ".ppsx"], zip_part="ppt/"),
    Format("XLSX", read_xlsx, [".xlsx", ".xlsm"], zip_part="xl/"),
    Format("ODT", read_odt, [".odt"], zip_part="content.xml"),
    MAIL,
    MAILBOX,
    Format(
        "CSV", read_csv, [".csv", ".tsv"], ["text/csv", "text/tab-separated-values"], MAX_TEXT_BYTES
    ),
    Format("EPUB", read_epub, [".epub"], ["application/epub+zip"], zip_part=CONTAINER),
    Format("notebook", read_notebook, [".ipynb"], ["application/x-ipynb+json"], MAX_TEXT_BYTES),
    Format(
        "JSON",
        read_json,
        [".json", ".jsonl", ".ndjson"],
        ["application/json"],
        MAX_MARKUP_BYTES,
        on_request=True,
    ),
    Format("source code", read_code, CODE_EXTENSIONS, max_bytes=MAX_MARKUP_BYTES, on_request=True),
]
EXTENSIONS = {extension: each for each in FORMATS for extension in each.extensions}
# Documents that users expect to be read, and so must be told about one by one.
OTHER_DOCUMENTS = {
    *(".doc", ".xls", ".ppt", ".msg", ".ods", ".odp", ".rtf", ".pages", ".numbers"),
}
BYTES_OF_SIGNATURE = 1 << 14  # a message may begin with many headers
_PDF_SIGNATURE = b"%PDF-"
_ZIP_SIGNATURE = b"PK\x03\x04"
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_MEDIA_TYPES = {media_type: each for each in FORMATS for media_type in each.media_types}
_HTML_START = re.compile(rb"\W*(?:<[?!][^>]*>\s*)*<(?:!doctype html|html|head|body)", re.IGNORECASE)
_MAIL_START = re.compile(
    rb"(?:From \S.*\n)?(?:[!-9;-~]+:.*\n|[ \t].*\n)*?(?i:message-id|mime-version|received):"
)
_UNSUPPORTED = "not a format that can be read; save it as PDF, DOCX, PPTX, XLSX or text"


def format_of(file: RawFile, readers: Sequence[Reader] = ()) -> Format:
    """The user's reader for the file's extension or for its format, or else ours."""
    if own := _users_format(readers, [extension_of(file.name)]):
        return own
    ours = _our_format(file)
    if ours.on_request and file.depth:
        raise UnreadableError("it can hold credentials; to have it read, save it and name it")
    return _users_format(readers, [*ours.extensions][:1]) or ours


def readable_extensions(*, named: bool) -> list[str]:
    """Those that this installation reads: of a file that the user names, or of one in a folder."""
    formats = [each for each in FORMATS if each.is_installed() and (named or not each.on_request)]
    return [extension for each in formats for extension in each.extensions]


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip().startswith(_PDF_SIGNATURE)


def is_mail(data: bytes) -> bool:
    """Mail programs keep messages and mailboxes under names with no extension."""
    return bool(_MAIL_START.match(data, endpos=BYTES_OF_SIGNATURE))


def extension_of(name: str) -> str:
    """In lower case. Sphinx publishes its sources as .rst.txt."""
    _, dot, ending = name.lower().removesuffix(".txt" * name.endswith(".rst.txt")).rpartition(".")
    return dot + ending if dot else ""


def extensions_of(reader: Reader) -> set[str]:
    return {f".{extension.lower().lstrip('.')}" for extension in reader.extensions}


def _our_format(file: RawFile) -> Format:
    """By the first bytes, which are the surest sign, then by media type, then by extension."""
    data, extension = file.data, extension_of(file.name)
    if is_pdf(data):
        return PDF
    if data.startswith(_ZIP_SIGNATURE):
        return _archive_format(data)
    if data.startswith(_OLE_SIGNATURE):
        locked = "EncryptedPackage".encode("utf-16-le") in data
        raise UnreadableError(ENCRYPTED if locked else _UNSUPPORTED)
    media_type = file.media_type.partition(";")[0].strip().lower()
    named = EXTENSIONS.get(extension)
    # Servers send a notebook as JSON, which it also is.
    known = named if extension == ".ipynb" and "json" in media_type else None
    known = known or _MEDIA_TYPES.get(media_type) or named
    if known and not known.on_request:
        return known
    if _HTML_START.match(data[:1024]) and not (known and is_file_address(file.url)):
        return HTML  # also at an address that ends in .php
    if not (known or media_type) and is_mail(data):
        return MAILBOX if data.startswith(b"From ") else MAIL
    binary = b"\0" in data[:1024] and not data.startswith((b"\xff\xfe", b"\xfe\xff"))
    if binary or extension in OTHER_DOCUMENTS or media_type.startswith(("image", "audio", "video")):
        raise UnreadableError(_UNSUPPORTED)
    if file.depth and not known and media_type != "text/plain":  # it may be a key file
        raise UnreadableError(_UNSUPPORTED)
    return known or TEXT


def _archive_format(data: bytes) -> Format:
    with refusing_corrupt("Office"), zipfile.ZipFile(io.BytesIO(data)) as package:
        names = package.namelist()
    for each in FORMATS:
        if each.zip_part and any(name.startswith(each.zip_part) for name in names):
            return each
    raise UnreadableError(_UNSUPPORTED)


def _users_format(readers: Sequence[Reader], extensions: Collection[str]) -> Format | None:
    for reader in readers:
        if extensions_of(reader).intersection(extensions):
            return Format(type(reader).__name__, lambda f: _read_with(reader, f), extensions)  # noqa: B023
    return None


def _read_with(reader: Reader, file: RawFile) -> Content:
    try:
        result = reader.read(file.data, file.name)
        if isinstance(result, str):
            return markdown_content(result)
        pages = [markdown_content(page) for page in result]
    except Exception as error:
        raise UnreadableError(f"{type(reader).__name__} failed: {error}") from error
    return Content(_paged(pages), pages[0].title if pages else "")


def _paged(pages: Sequence[Content]) -> Iterator[ContentBlock]:
    for number, page in enumerate(pages, 1):
        yield Location(page=number)
        yield from page.blocks
