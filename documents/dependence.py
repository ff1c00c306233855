"""Prose that does not stand alone, because words outside it decide what it means."""

import re

from documents.lead_ins import LONGEST_LEAD_IN
from text.sentences import ends_sentence, split_sentences

_NEEDS_NO_STOP = re.compile("[\u0e01-\u0eff]")  # Thai and Lao
_ENCLOSED = re.compile(
    r"""„[^„“”]*[“”] | “[^“”]*” | "[^"]*" | «[^«»]*» | »[^«»]*« | 「[^「」]*」 | 『[^『』]*』
    | ['‘‚](?<!\w.)(?:[^'‘’]|(?<=\w)['’](?=\w))*['’‘](?!\w) | [(（][^()（）]*[)）]""",
    re.VERBOSE,
)
# A pattern that begins with a set of characters is searched for much more quickly.
_OPENER = re.compile(r"""[„“«»「『(（"'‘‚](?<!\d")(?<!\w['‘‚])(?:(?<!['‘‚])|(?=[^\W\d]))""")


def is_finished(text: str) -> bool:
    """Whether it ends as a sentence does, and does not trail off."""
    ends = ends_sentence(text) or bool(_NEEDS_NO_STOP.match(text[-1:]))
    return ends and not text.endswith(("…", ".."))


def leaves_open(text: str) -> bool:
    """Whether what comes next stands inside quotation marks or brackets."""
    return bool(_OPENER.search(text) and _OPENER.search(_ENCLOSED.sub("", text)))


class LeadIns:
    """Follows a document's prose, and tells for each piece what it depends on."""

    def __init__(self) -> None:
        self._last = ""  # the heading or prose before
        self._is_heading = False
        self._of_list: str | None = None

    def open_section(self, heading: str) -> None:
        self._last, self._is_heading, self._of_list = heading, True, None

    def of(self, piece: str, *, is_set_off: bool) -> str:
        """A list or block quotation `is_set_off`, and depends on whatever comes before it."""
        last, is_heading = self._last, self._is_heading
        self._last, self._is_heading = piece, False
        if is_set_off:
            self._of_list = _end_of(last) if self._of_list is None else self._of_list
            return self._of_list
        after_list, self._of_list = self._of_list is not None, None
        if is_heading:
            return _end_of(last) if last.endswith((":", "：")) else ""
        runs_on = not (after_list or is_finished(last)) or leaves_open(last)
        return _end_of(last) if runs_on else ""


def _end_of(text: str) -> str:
    return "".join(split_sentences(str(text)[-LONGEST_LEAD_IN:])[-1:])
