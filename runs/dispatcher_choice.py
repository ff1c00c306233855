"""Whether runs are carried out in this process or by workers."""

from environment.extras import needs_extra
from environment.variables import read_variables
from runs.dispatch import Dispatcher, InProcess


def open_dispatcher(limit: int) -> Dispatcher:
    """Use with `async with`. Runs go to the queue if there is one, else `limit` run here."""
    if "RESEARCH_DATABASE_URL" not in read_variables():
        return InProcess(limit)
    with needs_extra("postgres", "RESEARCH_DATABASE_URL"):
        from runs.queue import Queued
    return Queued()
