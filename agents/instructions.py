"""The user's standing instructions, which every role is given."""

import re
from pathlib import Path

from agents.templates import load_template, template_preamble
from environment.decoding import decode
from models.errors import SettingsError, UnreadableError
from models.settings import Settings

LONGEST_INSTRUCTIONS = 8000
_LIKE_A_FILE = re.compile(r"\S+\.(?:md|txt)", re.IGNORECASE)


def standing_instructions(settings: Settings) -> str:
    """Those of the settings, and the text above the template's first heading."""
    parts = [load_instructions(settings) or "", template_preamble(load_template(settings))]
    return "\n\n".join(filter(None, map(str.strip, parts)))


def load_instructions(settings: Settings) -> str | None:
    """The text itself. It ends in a line break, so that it is never again taken for a file."""
    text = settings.instructions
    if not text:
        return None
    if "\n" not in text and (_LIKE_A_FILE.fullmatch(text) or _is_file(text)):
        try:
            with Path(text).expanduser().open("rb") as file:
                text = decode(file.read(4 * LONGEST_INSTRUCTIONS + 4), settings.encodings)
        except (OSError, UnreadableError) as error:
            raise SettingsError(f"The file of --instructions cannot be read: {error}") from error
    text = "\n".join(text.lstrip("\ufeff").strip().splitlines())
    if len(text) > LONGEST_INSTRUCTIONS:
        raise SettingsError(f"--instructions may have at most {LONGEST_INSTRUCTIONS:,} characters.")
    return f"{text}\n"


def _is_file(text: str) -> bool:
    try:
        return Path(text).expanduser().is_file()
    except (OSError, RuntimeError):  # too long for a name, or no such user's home
        return False
