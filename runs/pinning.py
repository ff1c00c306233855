"""Makes a run's question and settings mean the same in any folder and on any later day."""

import re

from pydantic import ValidationError

from environment.secrets import redact
from environment.variables import Variables, resolve_settings
from models.errors import SettingsError
from models.settings import Settings
from models.state import MAX_QUERY_LENGTH, AgentState

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def pin_query(query: str, variables: Variables) -> str:
    try:
        query = AgentState(query=storable(query)).query
    except ValidationError:
        raise SettingsError(f"Give a question of 1 to {MAX_QUERY_LENGTH:,} characters.") from None
    return redact(query, variables)


def pin_settings(chosen: Settings, variables: Variables) -> Settings:
    """Reads the disk."""
    from agents.instructions import load_instructions
    from agents.templates import load_template

    settings = resolve_settings(chosen, variables)
    docs = [path.expanduser().absolute() for path in settings.docs]
    mcp_config = settings.mcp_config and settings.mcp_config.expanduser().absolute()
    for path in filter(None, [*docs, mcp_config]):
        if not path.exists():
            raise SettingsError(f"There is no file or folder {path}.")
    instructions = load_instructions(settings)
    pinned = {
        "docs": docs,
        "mcp_config": mcp_config,
        "template": load_template(settings),
        "instructions": instructions and redact(instructions, variables),
        "urls": [redact(url, variables) for url in settings.urls],
    }
    return settings.model_copy(update=pinned)
