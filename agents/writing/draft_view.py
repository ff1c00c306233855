"""A report in progress, as the writer's model is shown it."""

from collections.abc import Iterator, Mapping

from agents.material import LabelledPassages
from agents.writing.pending import PendingBlock, PendingLine, PendingSection
from evidence.prompt_material import element
from models.report import Draft, Sentence
from text.words import count_words

_MOST_LABELS = 8  # of one claim, whose first passages are those that its writer read


class DraftView:
    """Its lines are numbered from 1. A claim that failed is shown only `with_failed`."""

    def __init__(
        self,
        sections: list[tuple[str, PendingSection]],
        labelled: LabelledPassages,
        *,
        with_failed: bool = False,
    ) -> None:
        self.lines: dict[int, tuple[PendingSection, PendingBlock, PendingLine]] = {}
        self.words = 0
        self._labels: Mapping[str, str] = labelled.labels
        self._with_failed = with_failed
        self.material: list[str] = []
        for heading, section in sections:
            self.material.append(element("heading", heading))
            for block in section.blocks:
                if lines := [*self._quoted(section, block)]:
                    form = element(block.form.kind, " | ".join(block.form.columns))
                    kind = "step" if block.form.is_step else block.form.kind
                    name = form if block.form.columns else f"{kind}:"
                    self.material.append("\n".join([name, *lines]))

    def _quoted(self, section: PendingSection, block: PendingBlock) -> Iterator[str]:
        for line in block.lines:
            written = line.written
            fault = written.reason if isinstance(written, Sentence) else ""
            if not written or (fault and not self._with_failed):
                continue
            number = len(self.lines) + 1
            self.lines[number] = section, block, line
            text = " | ".join(written.cells) or written.text
            self.words += count_words(text)
            yield element("claim", text, n=str(number), passages=self._cited(written), failed=fault)
            for each in written.assumptions:
                yield element("assumption", f"{each.name}: {each.value}")
            if written.calculations:
                yield element("calculations", "; ".join(written.calculations))

    def _cited(self, line: Draft | Sentence) -> str:
        ids = (
            line.passage_ids if isinstance(line, Draft) else [e.passage_id for e in line.citations]
        )
        return " ".join(self._labels[each] for each in ids[:_MOST_LABELS] if each in self._labels)
