"""Fits a prompt and the room for its reply to a window and a budget.

Prompts are measured in UTF-8 bytes. No tokenizer makes more tokens than there are bytes, so that
is the bound for caps; for a window, three bytes a token is cautious in every script.
"""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from models.errors import CapReachedError, ModelCallError
from models.report import StopReason

BYTES_PER_TOKEN = 3
SEPARATOR = "\n\n"
_LEAST_REPLY = 256
_LEAST_MATERIAL = 400
_REPLY_SHARE = 0.4  # of the spare room, when the material and the reply both want more
_CLOSING_TAGS = re.compile(r"(?:\s*</[\w-]+>)*\s*$")


class Limit(NamedTuple):
    """A capacity, and how much of it a byte of prompt and a token of reply take."""

    capacity: float
    per_byte: float
    per_reply_token: float
    cap: StopReason = ""  # empty for the window


class Fit(NamedTuple):
    material: list[str]
    reply_tokens: int
    trimmed: bool
    cap: StopReason  # the cap that cost some material, if one did


def size(*texts: str) -> int:
    return sum(len(text.encode(errors="replace")) + len(SEPARATOR) for text in texts)


def fit(fixed_bytes: int, material: list[str], reply_tokens: int, limits: Iterable[Limit]) -> Fit:
    room = whole = size(*material)
    least_reply, least_room = min(reply_tokens, _LEAST_REPLY), min(whole, _LEAST_MATERIAL)
    cap: StopReason = ""
    for limit in limits:
        if math.isinf(limit.capacity) or not (limit.per_byte and limit.per_reply_token):
            continue
        spare = limit.capacity - (fixed_bytes + 1) * limit.per_byte
        for_reply = max(spare - room * limit.per_byte, spare * _REPLY_SHARE)
        reply_tokens = min(reply_tokens, max(least_reply, int(for_reply / limit.per_reply_token)))
        allowed = math.floor((spare - reply_tokens * limit.per_reply_token) / limit.per_byte + 0.5)
        if allowed < least_room and limit.cap:
            raise CapReachedError(limit.cap)
        if allowed < least_room:
            raise ModelCallError(
                f"The prompt does not fit the model's window of {limit.capacity:,.0f} tokens. "
                "Use a model with a larger one, or raise RESEARCH_CONTEXT_WINDOW."
            )
        if allowed < room:
            room, cap = allowed, limit.cap
    return Fit(_keep(material, room), reply_tokens, room < whole, cap)


def _keep(material: list[str], room: int) -> list[str]:
    """The first items that fit. One that would crowd out the others is shortened."""
    if size(*material) <= room:
        return material
    longest = room if len(material) == 1 else max(room // 2, _LEAST_MATERIAL)
    kept = []
    for item in material:
        short = _shorten(item, longest)
        if (room := room - size(short)) < 0:
            break
        kept.append(short)
    return kept


def _shorten(item: str, most_bytes: int) -> str:
    """Its closing tags stay, or what follows a quotation would seem to be part of it."""
    if size(item) <= most_bytes:
        return item
    tags = _CLOSING_TAGS.search(item[-100:])
    ending = " […]" + (tags[0] if tags else "")
    start = item.encode(errors="replace")[: most_bytes - size(ending)].decode(errors="ignore")
    return start + ending
