"""Copies of one text at different addresses.

A copy differs at its ends, where each site adds its own words. Pages made from one template
differ in the middle, where the facts are. So a sketch keeps its sentences in order.
"""

import heapq
import re
import zlib
from collections.abc import Iterable

from models.evidence import Source
from text.sentences import split_sentences

SKETCH_SIZE = 48
_NO_LETTER = re.compile(r"\W+")
_NO_ASCII_LETTER = bytes(code for code in range(128) if _NO_LETTER.match(chr(code)))
_FEWEST_SHARED = 3


def sketch(texts: Iterable[str]) -> list[int]:
    """The smallest hashes of the sentences, which are the same sample in every copy."""
    hashes = dict.fromkeys(
        zlib.crc32(letters)
        for text in texts
        for line in text.splitlines()
        for sentence in split_sentences(line)
        if (letters := _letters(sentence.lower()))
    )
    sample = set(heapq.nsmallest(SKETCH_SIZE, hashes))
    return [value for value in hashes if value in sample]


def are_mirrors(a: Source, b: Source) -> bool:
    if not a.sketch or not b.sketch:
        return False
    if a.sketch == b.sketch:
        return True
    # A full sketch says nothing about hashes above its largest.
    full = [max(s) for s in (a.sketch, b.sketch) if len(s) == SKETCH_SIZE]
    samples = [[v for v in s if not full or v <= min(full)] for s in (a.sketch, b.sketch)]
    shared = set(samples[0]) & set(samples[1])
    fewer, more = sorted(map(len, samples))
    if len(shared) < max(_FEWEST_SHARED, fewer * 0.65, more * 0.5):
        return False
    return min(_inner_differences(sample, shared) for sample in samples) <= len(shared) // 25


def _letters(text: str) -> bytes:
    if text.isascii():  # the same, but much quicker
        return text.encode().translate(None, _NO_ASCII_LETTER)
    return _NO_LETTER.sub("", text).encode()


def _inner_differences(sample: list[int], shared: set[int]) -> int:
    places = [place for place, value in enumerate(sample) if value in shared]
    return places[-1] - places[0] + 1 - len(places)
