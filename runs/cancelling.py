"""Ends background tasks, and lets each clean up."""

import asyncio
from typing import Any


async def cancel_and_wait(*tasks: asyncio.Task[Any]) -> None:
    """Cancels each task once, since a second time would cut its cleanup short, and waits."""
    for task in tasks:
        if not task.cancelling():
            task.cancel()
    await asyncio.shield(asyncio.gather(*tasks, return_exceptions=True))
