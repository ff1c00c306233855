"""The most that is read. Anything larger is refused before it is parsed."""

from models.errors import UnreadableError

MB = 1_000_000
MAX_FILE_BYTES = 200 * MB
MAX_TEXT_BYTES = 50 * MB  # a text or CSV file, and the text taken out of any other
MAX_MARKUP_BYTES = 20 * MB  # parsed markup takes many times its size in memory
MAX_UNPACKED_BYTES = 400 * MB
MAX_OFFICE_XML_BYTES = 80 * MB  # of the parts that are parsed whole, which are all but sheets
MAX_OFFICE_TAGS = 3_000_000  # in those parts: each takes hundreds of bytes of memory
MAX_PAGES = 10_000


def check_size(size: int, limit: int, what: str = "the file") -> None:
    if size > limit:
        raise UnreadableError(f"too large: {what} is over the limit of {limit // MB} MB; split it")
