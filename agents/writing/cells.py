"""A table's row as the writer gives it, and the citations of each of its cells."""

import re
from collections.abc import Sequence

from agents.material import LabelledPassages
from evidence.facts import ClaimFacts, SourceFacts
from models.evidence import Evidence
from models.report import Draft, Sentence

_CODE_OR_BAR = re.compile(r"`[^`]*`|\\\||(\|)")
_LABELS = re.compile(r"\s*\[[PF]\d+(?:[,; ]+[PF]\d+)*\]")


def as_row(line: Draft, columns: Sequence[str], labelled: LabelledPassages) -> Draft:
    """The line's text is cells between bars, each of which may hold its own labels."""
    written = _split(line.text.strip(" |"), len(columns))
    cells = [_LABELS.sub("", cell) for cell in written]
    own = [labelled.ids(_LABELS.findall(cell)) for cell in written]
    named = (
        f"{column}: {cell}" if column else cell
        for column, cell in zip(columns, cells, strict=True)
        if cell.strip("—–- ")  # a dash says nothing of its column
    )
    cited = dict.fromkeys([*line.passage_ids, *(each for ids in own for each in ids)])
    row = {"text": "; ".join(named), "cells": cells, "cell_passage_ids": own}
    return line.model_copy(update=row | {"passage_ids": [*cited]})


def with_cell_citations(row: Sentence, draft: Draft, evidence: Evidence) -> Sentence:
    """The row was checked as a whole, and is cited as a whole if its cells' labels are in doubt."""
    cited = [each.passage_id for each in row.citations]
    own = [[each for each in ids if each in cited] for ids in draft.cell_passage_ids]
    was_repaired = cited[: len(draft.passage_ids)] != draft.passage_ids
    if was_repaired or not any(own) or not evidence.passages.keys() >= set(cited):
        return row

    def absent(cell: str, ids: list[str]) -> ClaimFacts:
        facts = SourceFacts.cited([evidence.passages[each] for each in ids], evidence.sources)
        return facts.lacks(ClaimFacts.of(cell))

    for cell, ids in zip(row.cells, own, strict=True):
        is_computed = row.calculations and ClaimFacts.of(cell).amounts
        if ids and not is_computed and absent(cell, ids) and not absent(cell, cited):
            return row
    for citation in row.citations:
        citation.columns = [at for at, ids in enumerate(own) if citation.passage_id in ids]
    return row


def _split(text: str, count: int) -> list[str]:
    """A bar in `code` divides nothing."""
    bars = [each.start() for each in _CODE_OR_BAR.finditer(text) if each[1]][: count - 1]
    spans = zip([-1, *bars], [*bars, len(text)], strict=True)
    cells = [text[start + 1 : end].strip().replace("\\|", "|") for start, end in spans]
    return cells + [""] * (count - len(cells))
