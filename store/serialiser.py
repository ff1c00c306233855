"""How a checkpoint is written."""

import json
from typing import Any

from langgraph.types import Interrupt
from pydantic_core import to_json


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
