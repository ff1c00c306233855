"""What a file says of itself."""

import re

# What programs write into a file's properties when its author has not.
_PLACEHOLDER = re.compile(
    r"(?:python-\w+|openpyxl|author|steve canny|unknown|anonymous|untitled.*"
    r"|user|admin\w*|microsoft .*"
    r"|(?:word )?document\d*|powerpoint.*|presentation\d*|slide 1|about:blank|\(.*\)|.*\.\w{3,4})",
    re.IGNORECASE,
)


def stated(value: str | None) -> str:
    """A title or author from a file's properties, unless it is a program's default."""
    return "" if not value or _PLACEHOLDER.fullmatch(value.strip()) else value
