"""A world whose pages are those of real manuals, with their markup, navigation and prose."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import lxml.html

from benchmarks.simulation.world import FEWEST_WORDS, MOST_WORDS, TOPICS, World
from tests.servers.web import Page

DEBIAN_MANUALS = ["sqlite3", "python3.11/html", "postgresql-doc-15/html"]
_FEWEST_PARAGRAPHS, _FEWEST_PARAGRAPH_WORDS = 12, 15
_WORDS_PER_SENTENCE = 19
_BLOCKS = ("p", "div", "li", "dt", "dd", "pre", "tr", "h1", "h2", "h3", "h4")


@dataclass
class ManualPage(Page):
    markup: str = ""

    @property
    def html(self):
        return self.markup


class ManualWorld(World):
    """Each page gets a place and topic for its title, their words here and there, and facts."""

    def __init__(self, documentation=Path("/usr/share/doc"), **options):
        self._unused = list(_long_pages(documentation))
        super().__init__(**options)

    def _add_page(self, path, place, topic, angle):
        chance = self._chance
        tree = lxml.html.parse(self._unused.pop(chance.randrange(len(self._unused)))).getroot()
        paragraphs, on_topic = _paragraphs(tree), []
        for paragraph in paragraphs:
            if self._is_on_topic(first=not on_topic):
                on_topic.append(paragraph)
                self._mention(paragraph, [place, topic, topic, angle], share=0.5)
            else:
                self._mention(paragraph, [place, chance.choice(TOPICS)], share=0.1)
        for paragraph, sentence in self._new_facts(path, topic, paragraphs, on_topic):
            text = paragraph.text or ""
            at = chance.choice([0, *(end.end() for end in re.finditer(r"\.\s+(?=[A-Z])", text))])
            paragraph.text = f"{text[:at]}{sentence} {text[at:]}"
        title = f"{place} {topic}: {angle}"
        for heading in filter(lambda e: e is not None, map(tree.find, [".//title", ".//h1"])):
            heading[:], heading.text = [], title
        markup = lxml.html.tostring(tree, encoding="unicode", doctype="<!doctype html>")
        self.pages[path] = ManualPage(title, _text(tree), published=self._date(), markup=markup)

    def _mention(self, paragraph, keywords, share):
        """A keyword for `share` of its sentences, among the words before its first tag."""
        words = (paragraph.text or "").split(" ")
        for _ in range(len(paragraph.text_content().split()) // _WORDS_PER_SENTENCE + 1):
            if self._chance.random() < share:
                words.insert(self._chance.randrange(len(words)), self._chance.choice(keywords))
        paragraph.text = " ".join(words)


@cache
def _long_pages(documentation):
    def is_long(file):
        tree = lxml.html.parse(file).getroot()
        words = len(tree.text_content().split())
        return FEWEST_WORDS <= words <= MOST_WORDS and len(_paragraphs(tree)) >= _FEWEST_PARAGRAPHS

    files = (file for name in DEBIAN_MANUALS for file in (documentation / name).rglob("*.html"))
    return [*filter(is_long, sorted(file for file in files if 5000 < file.stat().st_size < 2e5))]


def _paragraphs(tree):
    return [p for p in tree.iter("p") if len(p.text_content().split()) >= _FEWEST_PARAGRAPH_WORDS]


def _text(tree):
    """As a search engine gives a page: every block of the body, its navigation too."""
    body, end_of_block = tree.find("body"), "\ue000"
    for element in [*body.iter("script", "style")]:
        element.drop_tree()
    for block in body.iter(*_BLOCKS):
        mark = "## " if block.tag[0] == "h" else ""
        block.text = end_of_block + mark + (block.text or "")
        block.tail = end_of_block + (block.tail or "")
    blocks = (" ".join(each.split()) for each in body.text_content().split(end_of_block))
    return "\n\n".join(filter(None, blocks))
