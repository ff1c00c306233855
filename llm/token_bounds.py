"""The most tokens that a text can come to, whoever wrote it. Caps reserve by these."""

import math
import re
from collections.abc import Iterable
from unicodedata import normalize

from llm.fitting import size

# What can follow each character to make one token. These pairs are in every vocabulary that
# docs/budgets.md names, so add none without looking it up in all of them.
PAIRS = {
    " ": "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "a": "abcdefghijklmnoprstuvwxyz",
    "b": "abcdefgilmnoprstuy",
    "c": "abcdefhiklmnoprstuvxyz",
    "d": "abcdefhiklmnoprstuvwxy",
    "e": "abcdefghiklmnpqrstuvwxyz",
    "f": "abcdefgilmnoprstuwxy",
    "g": "abeghilnoprstuyz",
    "h": "adehilmnoprstuwy",
    "i": "abcdefghijklmnopqrstuvwxyz",
    "k": "abeghiklmnorstuvwy",
    "l": "abcdeilmnoprstuvy",
    "m": "abcdegiklmnopqrstuvxy",
    "n": "abcdefgilmnoprstuxy",
    "o": "abcdefghijklmnoprstuvwxyz",
    "p": "abcdefghiklmnoprstuxy",
    "r": "abcdefghilmnoprstuvxy",
    "s": "abcdefghiklmnopqrstuvwyz",
    "t": "abcdefhiklmnoprstuvwxyz",
    "u": "abcdefghijklmnoprstuvwxyz",
    "v": "acdeilmorstvy",
    "w": "abdehilnoprstwxy",
    "y": "adeglmnoprsty",
    '"': ",:>]}",
    ",": '"',
    ":": '"{',
    "<": "/",
    "=": '"',
    "{": '"',
    "}": ",}",
}
_PAIR = "|".join(f"{re.escape(first)}[{re.escape(second)}]" for first, second in PAIRS.items())
_PAIR_AND_GAP = re.compile(f"(?:{_PAIR}).?", re.DOTALL)
_OWN_BYTES_PER_TOKEN = 3


def bound_by_bytes(*texts: str) -> int:
    return sum(max(map(size, _as_tokenized(text))) for text in texts)


def bound_by_pairs(*texts: str) -> int:
    """One for each byte, less one for each of `PAIRS` that does not touch the last one counted.

    Byte-pair encoding goes on while two neighbours make a token. So it joins such a pair, or has
    joined one of the two to its other neighbour, and the gap keeps a join from counting twice.
    """
    return sum(
        max(size(form) - _PAIR_AND_GAP.subn("", form)[1] for form in _as_tokenized(text))
        for text in texts
    )


def bound_of_own_prompt(text: str) -> int:
    """For a file of prompts/, which is plain English that no page or user has a hand in."""
    in_ascii = len(text.encode("ascii", errors="ignore"))
    return bound_by_bytes(text) - in_ascii + math.ceil(in_ascii / _OWN_BYTES_PER_TOKEN)


def _as_tokenized(text: str) -> Iterable[str]:
    """Some tokenizers normalise first, which can make one character eleven times as long."""
    return {text, normalize("NFC", text), normalize("NFKC", text)}
