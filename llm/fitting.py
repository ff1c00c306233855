"""Fits a prompt and the room for its reply to a window and a budget.

For a window, three bytes of UTF-8 a token is cautious in every script. A cap needs a bound, from
token_bounds.py.
"""

import math
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from models.errors import CapReachedError, ModelCallError
from models.report import StopReason

BYTES_PER_TOKEN = 3
SEPARATOR = "\n\n"
_LEAST_REPLY = 256
_LEAST_MATERIAL = 400
REPLY_SHARE = 0.4  # of the spare room, when the material and the reply both want more
_CLOSING_TAGS = re.compile(r"(?:\s*</[\w-]+>)*\s*$")

Measure = Callable[..., int]


class Limit(NamedTuple):
    """A capacity, and how much of it a unit of prompt and a token of reply take."""

    capacity: float
    per_unit: float
    per_reply_token: float
    cap: StopReason = ""  # empty for the window


class Fit(NamedTuple):
    material: list[str]
    reply_tokens: int
    trimmed: bool
    cap: StopReason  # the cap that cost some material, if one did


def size(*texts: str) -> int:
    return sum(len(text.encode(errors="replace")) + len(SEPARATOR) for text in texts)


def fit(
    fixed: int,
    material: list[str],
    reply_tokens: int,
    limits: Iterable[Limit],
    measure: Measure = size,
) -> Fit:
    """`fixed` is the rest of the prompt, in the units of `measure`."""
    room = whole = measure(*material)
    least_reply, least_room = min(reply_tokens, _LEAST_REPLY), min(whole, _LEAST_MATERIAL)
    cap: StopReason = ""
    for limit in limits:
        if math.isinf(limit.capacity) or not (limit.per_unit and limit.per_reply_token):
            continue
        spare = limit.capacity - (fixed + 1) * limit.per_unit
        for_reply = max(spare - room * limit.per_unit, spare * REPLY_SHARE)
        reply_tokens = min(reply_tokens, max(least_reply, int(for_reply / limit.per_reply_token)))
        allowed = math.floor((spare - reply_tokens * limit.per_reply_token) / limit.per_unit + 0.5)
        if allowed < least_room and limit.cap:
            raise CapReachedError(limit.cap)
        if allowed < least_room:
            raise ModelCallError(
                f"The prompt does not fit the model's window of {limit.capacity:,.0f} tokens. "
                "Use a model with a larger one, or raise RESEARCH_CONTEXT_WINDOW."
            )
        if allowed < room:
            room, cap = allowed, limit.cap
    kept = _keep(material, room, measure) if room < whole else material
    return Fit(kept, reply_tokens, room < whole, cap)


def _keep(material: list[str], room: int, measure: Measure) -> list[str]:
    """The first items that fit. One that would crowd out the others is shortened."""
    longest = room if len(material) == 1 else max(room // 2, _LEAST_MATERIAL)
    kept = []
    for item in material:
        short = item if measure(item) <= longest else _shorten(item, longest)
        if (room := room - measure(short)) < 0:
            break
        kept.append(short)
    return kept


def _shorten(item: str, most_bytes: int) -> str:
    """Its closing tags stay, or what follows a quotation would seem to be part of it."""
    tags = _CLOSING_TAGS.search(item[-100:])
    ending = " […]" + (tags[0] if tags else "")
    start = item.encode(errors="replace")[: most_bytes - size(ending)].decode(errors="ignore")
    return start + ending
