"""A finished report as numbered sections, which can be dropped, moved, added and rewritten."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from models.report import Block, Sentence
from models.versions import SectionEdit


@dataclass(eq=False)
class OutlinedSection:
    """A heading with what stands under it, up to the next heading of any level."""

    heading: Block | None  # the text before the first heading has none
    blocks: list[Block] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.heading.sentences[0].text if self.heading else ""

    @property
    def level(self) -> int:
        return self.heading.level if self.heading else 0

    @property
    def sentences(self) -> list[Sentence]:
        return [each for block in self.blocks for each in block.sentences]


def outlined_sections(blocks: Iterable[Block]) -> list[OutlinedSection]:
    """Number 0 is the text before the first heading, and is there even if empty."""
    sections = [OutlinedSection(None)]
    for block in blocks:
        if block.kind == "heading":
            sections.append(OutlinedSection(block))
        else:
            sections[-1].blocks.append(block)
    return sections


def blocks_of(sections: Iterable[OutlinedSection]) -> list[Block]:
    blocks = (block for each in sections for block in (each.heading, *each.blocks))
    return [block for block in blocks if block and block.sentences]


def rearranged(
    sections: Sequence[OutlinedSection], edits: Sequence[SectionEdit]
) -> tuple[list[OutlinedSection], dict[OutlinedSection, SectionEdit]]:
    """The sections in their new order, and the edit that names each one to be written or renamed.

    Dropping comes last, so that a new section can take the place of one that goes.
    """
    order, named = list(sections), {}
    last_placed: dict[OutlinedSection, OutlinedSection] = {}

    def place(moved: list[OutlinedSection], after: OutlinedSection) -> None:
        end = _with_subsections(order, last_placed.get(after, after))[-1]
        at = order.index(end) + 1
        order[at:at], last_placed[after] = moved, moved[0]

    for edit in edits:
        section = sections[edit.section]
        if edit.action == "add":
            added = OutlinedSection(Block.heading("", section.level or 2))
            place([added], section)
            named[added] = edit
        elif edit.action == "move" and edit.after is not None and section.heading:
            moved = _with_subsections(order, section)
            if sections[edit.after] not in moved:
                order[:] = [each for each in order if each not in moved]
                last_placed.clear()
                place(moved, sections[edit.after])
        elif edit.action in ("rewrite", "rename"):
            named[section] = _joined(named.get(section), edit)
    drops = (sections[edit.section] for edit in edits if edit.action == "drop")
    dropped = {each for section in drops for each in _with_subsections(sections, section)}
    kept = [each for each in order if each not in dropped]
    return kept, {section: edit for section, edit in named.items() if section in kept}


def without_emptied(sections: Sequence[OutlinedSection], filled: set[str]) -> list[OutlinedSection]:
    """Without the headings that have lost all that was under them. `filled` had something."""
    return [
        section
        for section in sections
        if has_text(sections, section) or (section.name and section.name not in filled)
    ]


def has_text(sections: Sequence[OutlinedSection], section: OutlinedSection) -> bool:
    return any(each.sentences for each in _with_subsections(sections, section))


def _with_subsections(
    sections: Sequence[OutlinedSection], section: OutlinedSection
) -> list[OutlinedSection]:
    later = sections[sections.index(section) + 1 :] if section.heading else []
    return [section, *takewhile(lambda each: each.level > section.level, later)]


def _joined(first: SectionEdit | None, second: SectionEdit) -> SectionEdit:
    if first is None:
        return second
    main = first if first.action == "rewrite" else second
    request = f"{first.request} {second.request}".strip()
    return main.model_copy(update={"request": request, "heading": second.heading or first.heading})
