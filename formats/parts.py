"""A report laid out for reading. Each format only draws these parts, so all say the same."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from formats.chart_data import Plot
from formats.inline import Span, literal
from formats.labels import labels_for, language_tag
from models.report import Citation, Sentence

FAILURES = ("unsupported", "unverifiable")

PartKind = Literal[
    "heading", "note", "paragraph", "bullet", "step", "quote", "passage", "table", "chart",
    "code", "working", "source", "account",
]  # fmt: skip


@dataclass(frozen=True)
class Phrase:
    """Safe text. For a claim, it ends in the citation numbers and any mark of failure."""

    spans: list[Span]
    claim: Sentence | None = None
    implied: list[Span] = field(default_factory=list)  # markers that a later sentence shows for it
    sentence_id: str = ""  # of a sentence that is no claim


@dataclass(frozen=True)
class ReportPart:
    """`level` is a heading's, or 2 for an item of the account that belongs to the one before."""

    kind: PartKind
    phrases: list[Phrase] = field(default_factory=list)
    level: int = 1
    rows: list[list[Phrase]] = field(default_factory=list)  # of a table, the header first
    numeric: list[bool] = field(default_factory=list)  # for each column, whether it holds numbers
    number: int = 0  # of a source or a step
    plot: Plot | None = None  # of a chart; `phrases` are its caption, as they are of code
    code: str = ""
    language: str = ""  # of code
    is_tally: bool = False  # of a note that counts flagged claims

    @classmethod
    def of(cls, kind: PartKind, *spans: Span, level: int = 1, number: int = 0) -> "ReportPart":
        return cls(kind, [Phrase(list(spans))], level, number=number)

    @property
    def spans(self) -> list[Span]:
        return [span for phrase in self.phrases for span in phrase.spans]


class Wording:
    """The fixed wording of one report. `own` labels come from a model, so they are only text."""

    def __init__(self, language: str, own: Mapping[str, str] = {}) -> None:
        self.language = language
        self._labels = labels_for(language)
        self._labels |= {key: text for key, label in own.items() if (text := literal(label))}
        tag = language_tag(language)
        self.colon = {"zh": "：", "ja": "：", "fr": "\u00a0: "}.get(tag, ": ")
        self.comma = {"zh": "，", "ja": "、", "ar": "، "}.get(tag, ", ")
        self.full_stop = "。" if tag in ("zh", "ja") else "."

    def __getitem__(self, key: str) -> str:
        return self._labels[key]

    def part_name(self, place: str | None) -> str:
        """A slide, sheet or attachment."""
        kind, _, name = literal(place or "").partition(" ")
        return f"{self[kind] if kind in ('slide', 'sheet') else kind} {name}".strip()

    def place(self, citation: Citation) -> str:
        """The page, slide, sheet or attachment of a passage, or "" when it has none."""
        parts = [self.part_name(citation.place)]
        if citation.page is not None:
            page = f"{self['page']} {citation.page}"
            label = literal(citation.page_label or "")
            parts.append(f"{self['page']} {label} (PDF {page})" if label else page)
        return " ".join(filter(None, [*parts, "(OCR)" * citation.ocr]))
