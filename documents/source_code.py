"""Source code and configuration, with its line breaks."""

import re
from collections.abc import Iterator

from documents.blocks import Code, Content
from documents.raw_file import RawFile

CODE_EXTENSIONS = (
    *(".py", ".pyi", ".js", ".mjs", ".jsx", ".ts", ".tsx", ".java", ".kt", ".scala", ".go", ".rs"),
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".swift", ".rb", ".php", ".pl", ".lua", ".r"),
    *(".jl", ".sh", ".ps1", ".sql", ".css", ".proto", ".tf", ".yaml", ".yml", ".toml", ".ini"),
)
_BEFORE_DEFINITION = re.compile(r"\n\n(?=[^\s})\]])")
_SHORTEST_PART = 400


def read_code(file: RawFile) -> Content:
    declaration = re.sub(r"coding[:=] *", "charset=", file.data[:100].decode("latin-1"))
    return Content(listings(file.text(declaration if declaration.startswith("#") else "")))


def listings(code: str) -> Iterator[Code]:
    """Parted between top-level definitions, so that a passage tends to hold a whole one."""
    start = 0
    while gap := _BEFORE_DEFINITION.search(code, start + _SHORTEST_PART):
        yield Code(code[start : gap.start()])
        start = gap.end()
    yield Code(code[start:])
