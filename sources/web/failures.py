"""Why a page was not read, sorted by what may be tried next."""

from models.errors import UnreadableError


class RefusedError(UnreadableError):
    """The guard, the run's limits or robots.txt forbid the page, by any route."""


class GoneError(UnreadableError):
    """There is no such page, so an engine's excerpt of it cannot be cited."""


class NoTextError(UnreadableError):
    """The page came without its text, which an engine's extractor may still get."""


class UnreachableError(UnreadableError):
    """No connection was made, so a resumed run tries again."""
