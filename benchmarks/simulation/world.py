"""Made-up places, and long pages about them with facts planted in the filler.

A fact is a name with a value, a figure or a firm, that occurs nowhere else. So it can be recognised
in any wording.
"""

import itertools
import random
import re
from dataclasses import dataclass
from datetime import date, timedelta

from tests.servers.web import Page

_TOPICS = """
    ferry traffic, wind power, fish farming, hospital care, primary schools, rental housing,
    drinking water, waste recycling, broadband coverage, summer tourism, dairy exports,
    road tunnels, flood defences, timber industry, air freight, public libraries, copper mining,
    retail banking, nature reserves, police staffing, postal delivery, railway stations,
    ship building, wool textiles, pension funds, sports clubs, film studios, fruit orchards,
    glass factories, mountain rescue
"""
TOPICS = [topic.strip() for topic in _TOPICS.split(",")]
ANGLES = ["costs", "regulation", "forecast", "criticism", "history"]
FEWEST_WORDS, MOST_WORDS = 1000, 6000
FACTS_PER_PAGE = 3
NAMING_TOPIC = 0.5  # of the facts, in their own sentence; the others leave it to their paragraph

_ON_TOPIC = 1 / 3  # of a page's paragraphs
_FACTS_ON_TOPIC = 0.8  # the others stand where no keyword leads to them
_WITH_A_NUMBER = 0.15  # of the filler's sentences, so that digits don't give a fact away
_UNITS = ["visits", "permits", "contracts", "complaints", "inspections", "applications"]
_COMMON = "the of and to in a is that for it as was with be by on not at from are this which"
_SYLLABLES = [a + b for a in "bdfgklmnprstv" for b in ("a", "e", "i", "o", "u", "an", "el", "or")]
_VALUE = re.compile(r"\b\d\d,\d{3}\b|\b[A-Z][a-z]+vik\b")
_NAME_REACH = 80  # characters before a value


@dataclass(frozen=True)
class Fact:
    name: str
    value: str
    unit: str
    topic: str
    path: str

    def planted(self, names_topic):
        subject = f"{self.topic} in {self.name}" if names_topic else f"the {self.name} district"
        return f"An audit of {subject} counted {self.counted} last year."

    @property
    def counted(self):
        is_figure = self.value[0].isdigit()
        return f"{self.value} {self.unit}" if is_figure else f"{self.unit} from {self.value}"

    @property
    def reworded(self):
        return f"Last year the {self.name} district had {self.counted}, an audit found."


def question_about(place):
    return f"What is the state of the economy and public services of {place}?"


class World:
    """For each place and topic, `pages_per_topic` pages. The same seed gives the same world."""

    def __init__(
        self,
        *,
        places=1,
        topics=20,
        pages_per_topic=20,
        facts_per_page=FACTS_PER_PAGE,
        naming_topic=NAMING_TOPIC,
        with_a_figure=1,
        words_per_page=(FEWEST_WORDS, MOST_WORDS),
        seed=0,
    ):
        self._chance = chance = random.Random(seed)
        self._facts_per_page, self._naming_topic = facts_per_page, naming_topic
        self._with_a_figure, self._words_per_page = with_a_figure, words_per_page
        self._figures = iter(chance.sample(range(10_000, 100_000), 90_000))
        self._words = _COMMON.split() + [self._word(chance.randint(2, 4)) for _ in range(8000)]
        self._zipf = list(itertools.accumulate(1 / n for n in range(2, len(self._words) + 2)))
        self.places = [f"{a}{b}holm".title() for a, b in itertools.product(_SYLLABLES, repeat=2)]
        self.places = chance.sample(self.places, places)
        self.topics = TOPICS[:topics]
        self.pages, self.facts = {}, {}
        for place, topic, n in itertools.product(self.places, self.topics, range(pages_per_topic)):
            path = f"/{place}/{topic.replace(' ', '-')}/{n}.html".lower()
            self._add_page(path, place, topic, ANGLES[n % len(ANGLES)])

    @property
    def question(self):
        return question_about(self.places[0])

    def mentions(self, text):
        """Each fact whose name and value stand together in `text`, and where its value ends."""
        for found in _VALUE.finditer(text):
            fact = self.facts.get(found[0])
            if fact and fact.name in text[max(found.start() - _NAME_REACH, 0) : found.start()]:
                yield fact, found.end()

    def facts_in(self, text):
        return list(dict.fromkeys(fact for fact, _ in self.mentions(text)))

    def _add_page(self, path, place, topic, angle):
        chance, (fewest, most) = self._chance, self._words_per_page
        words, paragraphs, on_topic = chance.randint(fewest, most - 300), [], []
        while words > 0:
            if self._is_on_topic(first=not paragraphs):
                keywords = [place, topic, topic, angle]
                on_topic.append(paragraph := self._paragraph(keywords, share=0.5))
            else:
                paragraph = self._paragraph([place, chance.choice(TOPICS)], share=0.1)
            paragraphs.append(paragraph)
            words -= sum(sentence.count(" ") + 1 for sentence in paragraph)
        for paragraph, sentence in self._new_facts(path, topic, paragraphs, on_topic):
            paragraph.insert(chance.randint(0, len(paragraph)), sentence)
        blocks = [" ".join(paragraph) for paragraph in paragraphs]
        for at in reversed(range(5, len(blocks), 5)):
            blocks.insert(at, f"## {self._word(3).title()} {self._word(2)}")
        title = f"{place} {topic}: {angle}"
        self.pages[path] = Page(title, "\n\n".join(blocks), published=self._date())

    def _is_on_topic(self, first):
        return first or self._chance.random() < _ON_TOPIC

    def _new_facts(self, path, topic, paragraphs, on_topic):
        """Each as a sentence, with the paragraph to plant it in."""
        chance = self._chance
        for number in range(len(self.facts), len(self.facts) + self._facts_per_page):
            has_figure = number * self._with_a_figure % 1 < self._with_a_figure
            value = f"{next(self._figures):,}" if has_figure else f"{self._word(5).title()}vik"
            fact = Fact(self._word(3).title(), value, chance.choice(_UNITS), topic, path)
            self.facts[value] = fact
            paragraph = chance.choice(on_topic if chance.random() < _FACTS_ON_TOPIC else paragraphs)
            yield paragraph, fact.planted(names_topic=chance.random() < self._naming_topic)

    def _date(self):
        return date(2025, 1, 1) + timedelta(days=self._chance.randrange(365))

    def _paragraph(self, keywords, share):
        """Sentences of filler, of which `share` hold one of the keywords."""
        chance, sentences = self._chance, []
        for _ in range(chance.randint(2, 7)):
            words = chance.choices(self._words, cum_weights=self._zipf, k=chance.randint(10, 28))
            if chance.random() < share:
                words[chance.randrange(1, len(words))] = chance.choice(keywords)
            if chance.random() < _WITH_A_NUMBER:
                words.insert(chance.randrange(1, len(words)), str(chance.randint(2, 2025)))
            sentences.append(" ".join([words[0].title(), *words[1:]]) + ".")
        return sentences

    def _word(self, syllables):
        return "".join(self._chance.choices(_SYLLABLES, k=syllables))
