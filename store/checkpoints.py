"""LangGraph's own checkpointers, made to write plain JSON inside our transactions."""

from collections.abc import Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)
from langgraph.checkpoint.serde.types import RESUME
from sqlalchemy import Connection

from store.lease import RunLease
from store.serialiser import PlainJson


class Checkpoints(BaseCheckpointSaver[int]):
    """A run's checkpoints share the fencing, retries and connections of its other writes."""

    def __init__(self, lease: RunLease) -> None:
        super().__init__(serde=PlainJson())
        self._lease = lease

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        lease = self._lease
        return await lease.database.read(lambda c: self._saver(c).get_tuple(config), lease.run_id)

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return await self._lease.write(
            lambda c: self._saver(c).put(config, checkpoint, metadata, new_versions)
        )

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        def put(connection: Connection) -> None:
            self._saver(connection).put_writes(config, writes, task_id, task_path)
            if any(channel == RESUME for channel, _ in writes):
                self._lease.drop_reply(connection)  # so it is neither lost nor used twice

        await self._lease.write(put)

    def _saver(self, connection: Connection) -> BaseCheckpointSaver[str]:
        return self._lease.database.backend.saver(connection, self.serde)
