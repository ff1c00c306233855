"""A prompt as chat messages, with what repeats from call to call first."""

from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from llm.dialects import RequestOptions
from llm.fitting import SEPARATOR


def as_messages(
    system: str, shared: list[str], own: list[str], options: RequestOptions
) -> list[BaseMessage]:
    if not options.system_role:
        return [HumanMessage(_joined(system, *shared, *own))]
    if not options.marks_cache:
        return [SystemMessage(_joined(system)), HumanMessage(_joined(*shared, *own))]
    opening = [_cached(_joined(*shared) + SEPARATOR)] if shared else []
    rest = {"type": "text", "text": _joined(*own)}
    return [SystemMessage([_cached(_joined(system))]), HumanMessage([*opening, rest])]


def _joined(*texts: str) -> str:
    return SEPARATOR.join(texts).encode(errors="replace").decode()


def _cached(text: str) -> dict[str, Any]:
    """Claude caches a prompt only up to a block with this mark. Others need none."""
    return {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}
