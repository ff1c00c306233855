"""Settings from the caller, then the environment, then `.env` in the working folder."""

import io
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from dotenv import dotenv_values
from pydantic import ValidationError

from environment.decoding import decode
from models.errors import SettingsError, UnreadableError
from models.settings import Settings

Variables = Mapping[str, str]


def read_variables() -> dict[str, str]:
    """The environment over `.env`. An empty value counts as unset."""
    file = Path(".env")
    try:
        text = decode(file.read_bytes()) if file.is_file() else ""
    except (OSError, UnreadableError) as error:
        raise SettingsError(f"Cannot read {file.resolve()}: {error}") from error
    layers = dotenv_values(stream=io.StringIO(text, newline=None)), os.environ
    return {name: value for layer in layers for name, value in layer.items() if value}


def export_dotenv() -> None:
    """Other libraries read their settings from the environment. Ours reads `.env` itself."""
    for name, value in read_variables().items():
        with suppress(ValueError):  # a value that the locale cannot encode
            os.environ[name] = value


def make_settings(values: Mapping[str, object]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        faults = (f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        raise SettingsError(f"Wrong setting. {'; '.join(faults)}.") from None


def resolve_settings(chosen: Settings, variables: Variables) -> Settings:
    """Fill what the caller left unset from `RESEARCH_*` variables. Every field comes back set."""
    inherited = {
        field: variables[name]
        for field in Settings.model_fields
        if (name := f"RESEARCH_{field.upper()}") in variables
    }
    settings = make_settings(inherited | chosen.model_dump(exclude_unset=True))
    return Settings(**settings.model_dump())


def research_home(variables: Variables) -> Path:
    """The folder of stored runs and caches."""
    return Path(variables.get("RESEARCH_HOME", "~/.research-graph")).expanduser()
