"""A report's claims, paired with their evidence and waiting for their verdicts."""

from dataclasses import dataclass, field

from evidence.claims import Claim
from evidence.uncited import NO_CITATION
from formats.addresses import FileNames
from models.evidence import Problem, Source
from models.report import Block, Citation, Sentence

NO_SOURCE = "none of the sources bears on it"


@dataclass
class PairedReport:
    """`blocks` pair each block of the report with the claims that become its sentences."""

    title: str
    is_brief: bool = False
    is_matched: bool = False  # a claim that cites nothing was looked for in every source
    blocks: list[tuple[Block, list[Claim]]] = field(default_factory=list)
    sources: dict[str, Source] = field(default_factory=dict)
    numbers: dict[str, int] = field(default_factory=dict)  # the report's own, by source id
    no_fact: set[Claim] = field(default_factory=set)
    maybe_no_fact: set[Claim] = field(default_factory=set)
    title_claim: Claim | None = None
    unread: dict[str, str] = field(default_factory=dict)  # why, by source id
    dead_links: dict[Claim, list[str]] = field(default_factory=dict)  # the unread sources it cites
    # Of a table's row, the cells in which each source is cited.
    columns: dict[tuple[Claim, str], list[int]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)  # given, and not or only partly read
    errors: list[str] = field(default_factory=list)  # each fails the verification

    @property
    def claims(self) -> list[Claim]:
        return [claim for _, claims in self.blocks for claim in claims]

    def addresses(self, source_ids: list[str]) -> str:
        return ", ".join(FileNames([]).of(self.sources[each].url) for each in source_ids)

    def checked_blocks(self) -> list[Block]:
        """The title is repeated among them only if it has a verdict to show."""
        return [
            block.model_copy(update={"sentences": [*map(self._sentence, claims)]})
            if claims
            else block
            for block, claims in self.blocks
            if claims != [self.title_claim] or claims[0].verdict
        ]

    def _sentence(self, claim: Claim) -> Sentence:
        sentence, dead = claim.as_sentence(), self.dead_links.get(claim, [])
        if self.is_matched and claim.reason == NO_CITATION:
            sentence.reason = NO_SOURCE
        sentence.citations += (
            Citation(source_id=each, passage_id="", quote="", unread=self.unread[each])
            for each in dead
        )
        for citation in sentence.citations:
            citation.columns = self.columns.get((claim, citation.source_id), [])
        if dead and claim.verdict == "unsupported":
            sentence.reason += f"; it also cites {self.addresses(dead)}, which could not be read"
        return sentence
