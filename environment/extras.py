"""Optional packages."""

from collections.abc import Iterator
from contextlib import contextmanager

from models.errors import SettingsError


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap an import, so that a missing package names its install command."""
    try:
        yield
    except ImportError as error:
        raise SettingsError(
            f'{purpose} needs the {extra} extra. In a clone, run: pip install ".[{extra}]"'
        ) from error
