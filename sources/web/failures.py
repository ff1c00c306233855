"""Why a page was not read, sorted by what may be tried next."""

from models.errors import UnreadableError


class RefusedError(UnreadableError):
    """The guard, the run's limits or robots.txt forbid the page, by any route."""


class GoneError(UnreadableError):
    """There is no such page, so an engine's excerpt of it cannot be cited."""


class NoTextError(UnreadableError):
    """The page came without its text, which an engine's extractor may still get."""


class PageDownError(UnreadableError):
    """The site was busy, broken or silent. That is not recorded, so a resumed run tries again."""

    may_pass = True


class UnreachableError(PageDownError):
    """No connection was made."""
