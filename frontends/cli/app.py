"""The entry point of the `research` command."""

import atexit
import gc
import sys
from collections.abc import Sequence

from frontends.cli.exit_codes import EXIT_INTERRUPTED


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit code."""
    if argv is None:
        _reduce_garbage_collection()
        # httpx would load its own command line, and with it click, rich and pygments.
        sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    try:
        from frontends.cli.dispatch import dispatch  # late, so that Ctrl-C during it is caught

        return dispatch(sys.argv[1:] if argv is None else argv)
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED


def _reduce_garbage_collection() -> None:
    """Imports make many objects that never die. Don't scan them over and over, nor at exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
