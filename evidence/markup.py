"""Links and reference markers in a model's text. A reader must never take them for ours."""

import re
from collections.abc import Callable
from typing import NamedTuple

from formats.inline import is_index

_ITEM = r"(?:\^|(?:source|ref\.?|passage) ?)?(?:[PS]?[1-9]\d{0,2}|[0-9a-f]{16})"
_LABEL = r"(?:(?:source|passage)s?:? )?P\d{1,3}"
_MARKER = re.compile(
    rf" ?(?:\[\[\d{{1,3}}\]\]|[\[［【]{_ITEM}(?: ?[,;，、–-] ?{_ITEM}){{0,30}}"
    r"(?:†[^\]】]{0,40})?[\]］】]|\[\^[\w-]{1,40}\])",
    re.IGNORECASE,
)
_LABELS = re.compile(
    rf" ?[(（]({_LABEL})(?: ?[,;，、] ?{_LABEL}){{0,30}}[)）]| (P\d{{1,3}})(?=\.?$)"
)
_RAISED_NUMBER = re.compile(r"(?<=[.,;。])[⁰¹²³⁴-⁹]+")
_IN_ANY_MARKER = re.compile(r"[\[［【⁰¹²³⁴-⁹]")
_CODE = re.compile(r"(`[^`\n]+`)")
_LINK = re.compile(r"(!?)\[([^\[\]]{0,500})\]\( ?<?((?:[^()\s>]|\([^()\s]*\))*)>?(?: [^()]*)?\)")
ADDRESS = re.compile(
    r"<?(?:\b(?:https?|ftp|file)://|\bwww\.(?=\w))"
    r"(?:[^\s<>()\[\]\"`。，]|\([^\s()]*\))+(?<![.,;:!?*'”])>?",
    re.IGNORECASE,
)
_REMOVED = "[link removed]"


class Cleaned(NamedTuple):
    text: str
    invented_links: int
    markers: int


def clean(text: str, known: Callable[[str], bool]) -> Cleaned:
    """The text without markers, images and link syntax, and only with addresses that are `known`.

    Something like "(P450)" stays if it is known, too.
    """
    invented = 0

    def flatten(link: re.Match[str]) -> str:
        nonlocal invented
        invented += not known(link[3])
        return "" if link[1] else f"[{link[2]}]" if link[2].isdecimal() else link[2]

    def vet(address: re.Match[str]) -> str:
        nonlocal invented
        bare = address[0].strip("<>")
        if known(bare):
            return bare
        invented += 1
        return _REMOVED

    def unlabel(labels: re.Match[str]) -> str:
        return labels[0] if known(labels[1] or labels[2]) else ""

    markers, previous = 0, None
    text = " ".join(text.split())
    while text != previous:  # taking one thing out can bring another together
        previous = text
        linkless = ADDRESS.sub(vet, _outside_code(text, lambda part: _LINK.sub(flatten, part)))
        text = _outside_code(without_markers(linkless), lambda part: _LABELS.sub(unlabel, part))
        markers += text != linkless
    return Cleaned(text.strip(), invented, markers)


def without_markers(text: str) -> str:
    """Without [7] and its like, but with `items[7]` and sys.argv[1]."""

    def drop(marker: re.Match[str]) -> str:
        return marker[0] if is_index(marker) else ""

    if not _IN_ANY_MARKER.search(text):  # which is far quicker
        return text
    return _outside_code(text, lambda part: _RAISED_NUMBER.sub("", _MARKER.sub(drop, part)))


def _outside_code(text: str, change: Callable[[str], str]) -> str:
    parts = _CODE.split(text)
    return "".join(part if place % 2 else change(part) for place, part in enumerate(parts))
