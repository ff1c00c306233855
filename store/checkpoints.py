"""LangGraph's own checkpointers, made to write plain JSON inside our transactions."""

import json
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
from langgraph.types import Interrupt
from pydantic_core import to_json
from sqlalchemy import Connection

from store.claim import Claim


class PlainJson:
    """Names no class, so loading runs no code and renaming a module breaks no stored run."""

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        if isinstance(obj, BaseException):  # its message could hold a key, and is never read
            return "json", to_json("failed")
        if isinstance(obj, list | tuple) and obj and isinstance(obj[0], Interrupt):
            return "interrupts", to_json([{"id": each.id, "value": each.value} for each in obj])
        return "json", to_json(obj)

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        kind, value = data[0], json.loads(data[1])
        return [Interrupt(**each) for each in value] if kind == "interrupts" else value


class Checkpoints(BaseCheckpointSaver[int]):
    """A run's checkpoints share the fencing, retries and connections of its other writes."""

    def __init__(self, claim: Claim) -> None:
        super().__init__(serde=PlainJson())
        self._claim = claim

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        claim = self._claim
        return await claim.database.read(lambda c: self._saver(c).get_tuple(config), claim.run_id)

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return await self._claim.write(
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
                self._claim.drop_reply(connection)  # so it is neither lost nor used twice

        await self._claim.write(put)

    def _saver(self, connection: Connection) -> BaseCheckpointSaver[str]:
        return self._claim.database.backend.saver(connection, self.serde)
