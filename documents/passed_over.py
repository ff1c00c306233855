"""What a folder holds that is not read, in one line."""

import re
from collections import Counter

from documents.formats import EXTENSIONS, readable_extensions

_MOST_KINDS = 6
_MOST_NAMES = 4
_EXTENSION = re.compile(r"\.\d?[a-z][a-z\d]{0,9}")
_OTHER = "other"


class PassedOver:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._names: list[str] = []

    @staticmethod
    def kind_of(suffix: str) -> str:
        return suffix.lower() if _EXTENSION.fullmatch(suffix.lower()) else _OTHER

    def add(self, kind: str, name: str) -> None:
        self.counts[kind] += 1
        self._names.append(name)

    def __str__(self) -> str:
        listed = [each for each in self.counts.most_common() if each[0] != _OTHER][:_MOST_KINDS]
        listed.append((_OTHER, self.counts.total() - sum(count for _, count in listed)))
        counts = ", ".join(f"{count:,} {kind}" for kind, count in listed if count)
        names = f" ({', '.join(self._names)})" if len(self._names) <= _MOST_NAMES else ""
        return f"passed over {counts}{names}; {self._advice()}"

    def _advice(self) -> str:
        known = [kind for kind, _ in self.counts.most_common() if kind in EXTENSIONS]
        readable = readable_extensions(named=True)
        advice = "to read one, name it with --docs"
        if on_request := [kind[1:] for kind in known if kind in readable][:_MOST_KINDS]:
            advice += f", or add --doc-types {','.join(on_request)}"
        if any(kind not in readable for kind in known):
            advice += "; images need the ocr extra"
        return advice
