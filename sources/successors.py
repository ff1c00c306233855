"""Moves evidence from an earlier text of a source to the text that it has now."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from models.evidence import Evidence, Finding, Passage, Source
from text.terms import terms

_WORD = re.compile(r"\w+")
_LEAST_SHARE = 0.25  # of an earlier passage's terms, for a passage to stand in its place


class NewText:
    """A source as it reads now. Its methods block."""

    def __init__(self, source: Source, passages: list[Passage]) -> None:
        self.source = source
        self._passages = passages
        self._by_wording = {_wording(each): each for each in reversed(passages)}

    def same_passage(self, earlier: Passage) -> Passage | None:
        return self._by_wording.get(_wording(earlier))

    def successors(self, earlier: Passage) -> Iterator[Passage]:
        """The passages that hold most of an earlier one, which was edited or cut differently."""
        left = set(terms(earlier.text))
        least = max(_LEAST_SHARE * len(left), 1)
        while self._passages:
            _, _, at = max(
                (len(left & held), -abs(at - earlier.position), at)
                for at, held in enumerate(self._terms)
            )
            if len(left & self._terms[at]) < least:
                return
            left -= self._terms[at]
            yield self._passages[at]

    def has_words_of(self, earlier: Passage) -> bool:
        """Line by line, since the rows of a table may be spread over other passages now."""
        return all(_words(line) in self._all_words for line in earlier.text.splitlines())

    @cached_property
    def _terms(self) -> list[frozenset[str]]:
        return [frozenset(terms(passage.text)) for passage in self._passages]

    @cached_property
    def _all_words(self) -> str:
        labels = dict.fromkeys(passage.heading for passage in self._passages)
        texts = (passage.text for passage in self._passages)
        return _words(" ".join([*texts, *labels, self.source.title]))


def moved_evidence(evidence: Evidence, replaced: Mapping[str, NewText | None]) -> Evidence:
    """The evidence without the `replaced` sources, which are given by their ids. It blocks.

    A finding stays only if each of its passages reads exactly as before. Otherwise its statement
    may be out of date, and the passages that stand in their place take over, verbatim.
    """
    passages = dict(evidence.passages)
    sources = evidence.sources | {new.source.id: new.source for new in replaced.values() if new}

    def same_passage(passage: Passage) -> Passage | None:
        if passage.source_id not in replaced:
            return passage
        new = replaced[passage.source_id]
        return new.same_passage(passage) if new else None

    def successors(passage: Passage) -> list[Passage]:
        if same := same_passage(passage):
            return [same]
        new = replaced[passage.source_id]
        return [*new.successors(passage)] if new else []

    def restated(finding: Finding, statement: str, cited: list[Passage]) -> Finding:
        passages.update({each.id: each for each in cited})
        ids = [*dict.fromkeys(each.id for each in cited)]
        return finding.model_copy(update={"statement": statement, "passage_ids": ids})

    findings = []
    for finding in evidence.findings:
        before = [evidence.passages[each] for each in finding.passage_ids]
        standing = [same for each in before if (same := same_passage(each))]
        if len(standing) == len(before):
            findings.append(restated(finding, finding.statement, standing))
        else:
            now = (new for each in before for new in successors(each))
            findings += [restated(finding, new.text, [new]) for new in now]
    return Evidence.merged([Evidence.of(findings, passages, sources)])


def _wording(passage: Passage) -> tuple[str, str, str]:
    return passage.heading, passage.lead_in, passage.text


def _words(text: str) -> str:
    return "".join(f" {word}" for word in _WORD.findall(text)) + " "
