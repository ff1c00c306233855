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

_DOTENV = Path(".env")
_exported: set[tuple[Path, str, str]] = set()  # file, name and value


def read_variables() -> dict[str, str]:
    """The environment over `.env` as it is now. An empty value counts as unset."""
    return _read_dotenv() | _own_environment()


def export_dotenv() -> None:
    """Other libraries read their settings from the environment. Ours reads `.env` itself."""
    own, file = _own_environment(), _DOTENV.absolute()
    for name, value in _read_dotenv().items():
        if name not in own:
            _exported.add((file, name, value))
            with suppress(ValueError):  # a value that the locale cannot encode
                os.environ[name] = value


def _read_dotenv() -> dict[str, str]:
    try:
        text = decode(_DOTENV.read_bytes()) if _DOTENV.is_file() else ""
    except (OSError, UnreadableError) as error:
        raise SettingsError(f"Cannot read {_DOTENV.resolve()}: {error}") from error
    values = dotenv_values(stream=io.StringIO(text, newline=None))
    return {name: value for name, value in values.items() if value}


def _own_environment() -> dict[str, str]:
    """Without our copies of `.env`, which would hide a key that was corrected there since."""
    file = _DOTENV.absolute() if _exported else None
    return {
        name: value
        for name, value in os.environ.items()
        if value and (file, name, value) not in _exported
    }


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
