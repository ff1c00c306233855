"""Opens the store, a row at a time, and is killed just before its Nth commit.

python -m tests.runs.migrating N
"""

import asyncio
import itertools
import os
import signal
import sys

from sqlalchemy import Engine, event

from runs.stored import Runs
from store import migration_steps


async def main():
    async with Runs():
        pass


if __name__ == "__main__":
    migration_steps._BYTES_PER_TRANSACTION = 1
    commits = itertools.count(1)

    @event.listens_for(Engine, "commit")
    def die_in_turn(_):
        if next(commits) == int(sys.argv[1]):
            os.kill(os.getpid(), signal.SIGKILL)

    asyncio.run(main())
