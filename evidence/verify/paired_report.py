"""A report's claims, paired with their evidence and waiting for their verdicts."""

from dataclasses import dataclass, field

from evidence.claims import Claim
from models.evidence import Problem, Source
from models.report import Block


@dataclass
class PairedReport:
    """`blocks` pair each block of the report with the claims that become its sentences."""

    title: str
    is_brief: bool = False
    blocks: list[tuple[Block, list[Claim]]] = field(default_factory=list)
    sources: dict[str, Source] = field(default_factory=dict)
    numbers: dict[str, int] = field(default_factory=dict)  # the report's own, by source id
    no_fact: set[Claim] = field(default_factory=set)
    maybe_no_fact: set[Claim] = field(default_factory=set)
    problems: list[Problem] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # each fails the verification

    @property
    def claims(self) -> list[Claim]:
        return [claim for _, claims in self.blocks for claim in claims]
