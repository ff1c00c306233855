"""A claim's verdict in words, as it stands above the evidence."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from formats.inline import literal
from formats.parts import FAILURES, Wording
from models.report import Sentence


class Remark(NamedTuple):
    text: str
    kind: Literal["verdict", "backing", "reason"]


def judgement(claim: Sentence, words: Wording) -> Iterator[Remark]:
    if not claim.verdict:
        return
    yield Remark(words[claim.verdict], "verdict")
    if claim.verdict not in FAILURES and claim.independent_sources:
        several = f"{words['independent_sources']}{words.colon}{claim.independent_sources}"
        yield Remark(
            several if claim.independent_sources > 1 else words["single_source"], "backing"
        )
    meaning = "" if claim.verdict in FAILURES else words[f"{claim.verdict}_means"]
    yield Remark(literal(claim.reason) or meaning, "reason")
    if claim.from_question:
        given = literal("; ".join(claim.from_question))
        yield Remark(words["from_question"] + words.colon + given, "reason")
