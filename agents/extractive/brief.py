"""The brief: verbatim quotations, the best answer first."""

from agents.extractive.chains import Clue, Pool
from agents.extractive.quotations import quotation
from evidence.references import cite
from formats.labels import labels_for
from models.report import Block, Sentence
from sources.text import count_words

MOST_SOURCES = 10


def compose(pools: list[Pool], language: str, words: int) -> list[Block]:
    blocks: list[Block] = []
    used: list[Clue] = []
    for pool in pools:
        for clue in [*pool.scores][: MOST_SOURCES // len(pools) or 1]:
            sentences = quotation(clue.passage.text, pool.weights, 70)
            if clue not in used and len(used) < MOST_SOURCES and words > 0:
                used.append(clue)
                words -= sum(map(count_words, sentences))
                citations = [cite(clue.passage)]
                quoted = [
                    Sentence(text=each, verdict="quoted", citations=citations) for each in sentences
                ]
                blocks.append(Block(kind="quote", sentences=quoted))
    return [Block.heading(labels_for(language)["answer"]), *blocks] if blocks else []
