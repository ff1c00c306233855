"""A report's template: a Markdown outline whose text under each heading guides the writer."""

import itertools
import re
from dataclasses import dataclass
from pathlib import Path

from documents.markdown.front_matter import split_front_matter
from environment.decoding import decode
from models.errors import SettingsError, UnreadableError
from models.settings import Settings
from utils import load_prompt

BUILT_IN = ("report", "brief", "comparison", "company-profile", "literature-review")
LONGEST_TEMPLATE = 20_000
MOST_PARTS = 40
_TOPIC = "{topic}"
_SUMMARY = re.compile(
    r"summary|abstract|tl;?dr|bottom line|zusammenfassung|résumé|resum|摘要", re.I
)
_CONCLUSION = re.compile(r"[\d. ]*(?:conclusi|recommendation|which to choose|next steps)", re.I)


@dataclass
class Part:
    heading: str
    level: int
    guidance: str = ""
    by_topic: bool = False  # it holds a subsection for each topic that the findings bring up

    @property
    def is_summary(self) -> bool:
        return not self.by_topic and bool(_SUMMARY.search(self.heading))

    @property
    def is_written_last(self) -> bool:
        """The outline may find more such parts, by giving them no findings."""
        return self.is_summary or (not self.by_topic and bool(_CONCLUSION.match(self.heading)))


def load_template(settings: Settings) -> str:
    """A built-in template's name, or else the outline itself, so that no file is needed again."""
    template = settings.template
    name = re.sub(r"[\s_]+", "-", template.strip().lower())
    if name in BUILT_IN:
        return name
    outline = template if "\n" in template or template.startswith("#") else _read(settings)
    if len(outline) > LONGEST_TEMPLATE:
        raise SettingsError(f"A template may have at most {LONGEST_TEMPLATE:,} characters.")
    if not 0 < len(template_parts(outline)) <= MOST_PARTS:
        raise SettingsError(f"A template needs 1 to {MOST_PARTS} headings, such as “## Risks”.")
    return outline


def template_parts(template: str) -> list[Part]:
    """The parts of a loaded template. The highest heading below the title gets level 2."""
    parts = _all_parts(template)[1:]
    highest = min((part.level for part in parts), default=2)
    for part in parts:
        part.level = min(part.level - highest + 2, 5)
    return parts


def template_preamble(template: str) -> str:
    """The text of a loaded template that stands above its first part, without its title."""
    if template in BUILT_IN:
        return ""
    return " ".join(_all_parts(template)[0].guidance.split())


def _all_parts(template: str) -> list[Part]:
    """The first has no heading. Its guidance is what stands above the first real part."""
    from markdown_it import MarkdownIt

    outline = load_prompt(f"templates/{template}") if template in BUILT_IN else template
    tokens = MarkdownIt().parse(split_front_matter(outline)[1])
    parts = [Part("", 0)]
    for before, token in itertools.pairwise(tokens):
        if token.type != "inline":
            continue
        if before.type != "heading_open":
            parts[-1].guidance = f"{parts[-1].guidance} {token.content}".strip()
        elif token.content == _TOPIC and len(parts) > 1:
            parts[-1].by_topic = True
        else:
            parts.append(Part(token.content, int(before.tag[1])))
    if len(parts) > 2 and parts[1].level == 1 and all(part.level > 1 for part in parts[2:]):
        parts[0].guidance += f" {parts.pop(1).guidance}"  # the outline's own title
    return parts


def _read(settings: Settings) -> str:
    try:
        with Path(settings.template).expanduser().open("rb") as file:
            return decode(file.read(4 * LONGEST_TEMPLATE + 4), settings.encodings) + "\n"
    except (OSError, UnreadableError) as error:
        raise SettingsError(
            f"The template is neither built in ({', '.join(BUILT_IN)}) nor a readable file: {error}"
        ) from error
