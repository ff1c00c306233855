"""The template's parts, under which the written sections are put together."""

from typing import NamedTuple

from agents.templates import BUILT_IN, Part, load_template, template_parts
from models.report import Block, Sentence
from models.settings import Settings


class WrittenSection(NamedTuple):
    """A checked section, and its place in the template."""

    part: Part
    topic: Sentence
    blocks: list[Block]


class SectionOrder:
    def __init__(self, settings: Settings) -> None:
        self.template = load_template(settings)
        self.parts = template_parts(self.template)
        self.translations: dict[str, str] = {}
        # The default template fits itself to the question. Its own headings are for want of better.
        self.topics_replace_headings = self.template == "report"

    def __str__(self) -> str:
        return self.described(self.parts)

    def described(self, parts: list[Part]) -> str:
        """As the model sees them, with their numbers in the template."""
        return "\n".join(
            f"{number}. {part.heading}{' (by topic)' * part.by_topic}. {part.guidance}".strip()
            for number, part in enumerate(self.parts, 1)
            if part in parts
        )

    def part(self, number: int) -> Part:
        """A section with a wrong number goes with the topics, or else last."""
        if 0 < number <= len(self.parts):
            return self.parts[number - 1]
        return next((part for part in self.parts if part.by_topic), self.parts[-1])

    def heading(self, part: Part) -> str:
        return self.translations.get(part.heading, part.heading)

    def filled(self, written: list[WrittenSection]) -> list[Block]:
        """A part with nothing to say keeps its heading only in the user's own outline."""
        blocks = []
        for part in self.parts:
            sections = [each for each in written if each.part is part and each.blocks]
            # A section with no heading of its own would seem to belong to the topic before it.
            sections.sort(key=self._has_topic)
            gives_way = self.topics_replace_headings and all(map(self._has_topic, sections))
            if (sections and not gives_way) or self.template not in BUILT_IN:
                blocks.append(Block.heading(self.heading(part), part.level))
            level = part.level if self.topics_replace_headings else part.level + 1
            for section in sections:
                if self._has_topic(section):
                    blocks.append(Block(kind="heading", sentences=[section.topic], level=level))
                blocks += section.blocks
        return blocks

    def _has_topic(self, section: WrittenSection) -> bool:
        return section.topic.text not in ("", self.heading(section.part))
