"""How a report points at a source: a page by its address, and a user's file by its name alone."""

import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote, unquote

from documents.problems import is_local
from formats.inline import plain, safe_address
from models.evidence import Source
from models.report import Citation

_FRAGMENT_WORDS = 5
# Markup that extraction added is not in the page, and Chinese has no spaces to cut at.
_FRAGMENT_BREAK = re.compile(r"\]\([^)\s]*\)|^\W+|[\n*`|\[\]。，、；！？]", re.MULTILINE)


class FileNames:
    """Names that do not tell where on the user's machine the files are."""

    def __init__(self, sources: Sequence[Source]) -> None:
        files = {_steps(each.url): each.path for each in sources if is_local(each.url)}
        depths = {steps: (path or "").count("/") + 1 for steps, path in files.items()}
        self._roots = {steps[: -depths[steps]] for steps, path in files.items() if path}
        # A run of an earlier release kept no folders, so two files may share a name.
        while True:
            uses = Counter(steps[-depth:] for steps, depth in depths.items())
            alike = [s for s, depth in depths.items() if uses[s[-depth:]] > 1 and depth < len(s)]
            if not alike:
                break
            depths |= {steps: depths[steps] + 1 for steps in alike}
        self._depths = depths

    def of(self, address: str) -> str:
        """A file's name, from its address or path. Anything else comes back as it is."""
        if not is_local(address):
            return address
        steps = _steps(address)
        below = (len(steps) - len(root) for root in self._roots if steps[: len(root)] == root)
        return "/".join(steps[-(self._depths.get(steps) or min(below, default=1) or 1) :])


def _steps(address: str) -> tuple[str, ...]:
    path = unquote(address.removeprefix("file://")) if address.startswith("file://") else address
    return tuple(filter(None, re.split(r"[\\/]", path)))


def passage_address(url: str, citation: Citation) -> str:
    """The address that opens a web page at the cited page or text, or "" for any other source."""
    address = safe_address(url)
    if not address:
        return ""
    page = address.partition("#")[0]
    if citation.page is not None:
        return f"{page}#page={citation.page}"
    runs = [run.split() for run in _FRAGMENT_BREAK.split(plain(citation.quote))]
    runs = [run for run in runs if len("".join(run)) > 3]
    if not runs or citation.place:
        return address
    start, end = (
        quote(" ".join(words), safe="").replace("-", "%2D")
        for words in (runs[0][:_FRAGMENT_WORDS], runs[-1][-_FRAGMENT_WORDS:])
    )
    # The second directive still finds the place when the passage's end has changed.
    address = address.partition(":~:")[0]
    return f"{address}{'' if '#' in address else '#'}:~:text={start},{end}&text={start}"
