"""What the writer may cite: a passage, or a finding that has more sources than it need read."""

import re
from collections.abc import Iterable, Sequence

from agents.material import LabelledPassages, passages_of
from evidence.prompt_material import element
from models.evidence import Evidence, Finding, Passage

SOURCES_SHOWN = 4  # of one finding
_FINDING_LABEL = re.compile(r"\bF\d+\b")


class WriterLabels(LabelledPassages):
    """F3 stands for the passages of the third finding, and a line is checked against them all.

    `room` is the characters of passages that a judge can be shown for one claim.
    """

    def __init__(self, findings: Sequence[Finding], evidence: Evidence, room: int) -> None:
        super().__init__(passages_of(findings, evidence), evidence.sources)
        self._evidence = evidence
        self._finding_labels: dict[str, str] = {}  # by statement
        self._stands_for: dict[str, list[str]] = {}
        for number, finding in enumerate(findings, 1):
            if further := self._further(finding, room):
                self._finding_labels[finding.statement] = f"F{number}"
                cited = [*self.shown([finding]), *further]
                self._stands_for[f"F{number}"] = [self.labels[each.id] for each in cited]

    def shown(self, findings: Iterable[Finding]) -> list[Passage]:
        """The passages that the writer reads: those of each finding's first few sources."""
        shown: dict[str, Passage] = {}
        for finding in findings:
            passages = passages_of([finding], self._evidence)
            first = [*dict.fromkeys(each.source_id for each in passages)][:SOURCES_SHOWN]
            shown |= {each.id: each for each in passages if each.source_id in first}
        return [*shown.values()]

    def can_cite(self, finding: Finding) -> bool:
        return finding.statement in self._finding_labels

    def quote_finding(self, finding: Finding) -> str:
        sources = {each.source_id for each in passages_of([finding], self._evidence)}
        return element(
            "finding",
            finding.statement,
            id=self._finding_labels.get(finding.statement, ""),
            sources=str(len(sources)) * self.can_cite(finding),
            passages=" ".join(self.labels[each.id] for each in self.shown([finding])),
        )

    def ids(self, labels: Iterable[str]) -> list[str]:
        def spelled_out(label: re.Match[str]) -> str:
            return " ".join(self._stands_for.get(label[0], ["P0"]))  # no passage is P0

        return super().ids(_FINDING_LABEL.sub(spelled_out, label) for label in labels)

    def _further(self, finding: Finding, room: int) -> list[Passage]:
        """One passage from each source that the writer is not shown, as far as there is room."""
        shown, further = self.shown([finding]), []
        sources = {each.source_id for each in shown}
        room -= sum(len(each.text) for each in shown)
        for passage in passages_of([finding], self._evidence):
            if passage.source_id not in sources and len(passage.text) <= room:
                sources.add(passage.source_id)
                room -= len(passage.text)
                further.append(passage)
        return further
