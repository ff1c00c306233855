"""A report's Markdown as its user saved it, read into blocks that keep what is unchanged.

Both the user's text and our own sentences go through the reader that `verify` uses, so wrapping,
escapes, marks and the numbers of references make no difference.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agents.revising.markdown_reading import (
    CODE_PLACEHOLDER,
    Emphases,
    comparison_key,
    joined_key,
    read_paragraphs,
    statements_of,
    without_code,
    without_orphaned_signs,
)
from evidence.verify.bibliography import SourceEntry
from evidence.verify.citations import Statement
from formats.markdown import blocks_to_markdown, to_markdown
from formats.working import read_working
from models.report import Block, Reference, Report, Sentence

_MOST_JOINED = 8  # statements that may together be one sentence of ours


@dataclass
class EditedSentence:
    """One that the user wrote or changed. It stands in the blocks, and is not checked yet."""

    sentence: Sentence
    source_ids: list[str]
    addresses: list[str]  # that it cites, and the report did not
    dangling: list[str]  # numbers with no entry
    shared_ids: list[str]  # of the sources that the sentence after it cites, if it cites none


@dataclass
class EditedReport:
    title: str
    blocks: list[Block] = field(default_factory=list)
    edited: list[EditedSentence] = field(default_factory=list)


def read_edited(markdown: str, report: Report) -> EditedReport:
    """It blocks."""
    return _Reader(markdown, report).read()


class _Reader:
    def __init__(self, markdown: str, report: Report) -> None:
        self._report, self._result = report, EditedReport(report.title)
        prose, self._code = without_code(markdown)
        self._markdown = without_orphaned_signs(prose)
        self._emphases = Emphases(self._markdown)
        self._numbered = {source.number: source for source in report.sources}
        self._listed = {
            entry.address or entry.title: self._numbered[entry.number]
            for paragraph in read_paragraphs(to_markdown(report))
            for statement in paragraph.statements
            for entry in statement.entries
            if entry.number in self._numbered
        }
        self._captions: set[str] = set()  # of code blocks, which are ours and not the user's
        self._known: dict[str, list[tuple[Block, Sentence]]] = {}
        for block in report.blocks:
            for sentence in block.sentences:
                self._add_known(block, sentence)
        self._longest_first = sorted(filter(None, self._known), key=len, reverse=True)

    def read(self) -> EditedReport:
        paragraphs = read_paragraphs(self._markdown)
        if paragraphs and paragraphs[0].block.kind == "heading" and paragraphs[0].block.level == 1:
            title = statements_of(paragraphs.pop(0))[0].text
            if comparison_key(title) != comparison_key(self._report.title):
                self._result.title = title
        for paragraph in paragraphs:
            statements = statements_of(paragraph)
            if statements and (code := CODE_PLACEHOLDER.fullmatch(statements[0].text)):
                self._add_code(code[1])
            elif statements and joined_key(statements) not in self._captions:
                self._add(paragraph.block, statements)
        return self._result

    def _add_known(self, block: Block, sentence: Sentence) -> None:
        no_notes: dict[str, object] = {"calculation": None, "calculations": [], "from_question": []}
        alone = block.model_copy(update={"sentences": [sentence.model_copy(update=no_notes)]})
        paragraphs = read_paragraphs(blocks_to_markdown([alone], self._report.language))
        if block.kind == "code":
            self._captions.update(joined_key(statements_of(each)) for each in paragraphs)
            return
        key = "".join(joined_key(statements_of(each)) for each in paragraphs)
        self._known.setdefault(key or comparison_key(sentence.text), []).append((block, sentence))

    def _add_code(self, name: str) -> None:
        new = self._code.get(name)
        same = (
            block
            for block in self._report.blocks
            if new and block.kind == "code"
            if block.sentences[0].text.rstrip("\n") == new.sentences[0].text
        )
        if block := next(same, new):
            self._result.blocks.append(block.model_copy(deep=True))

    def _add(self, shape: Block, statements: Sequence[Statement]) -> None:
        block, at = shape.model_copy(update={"sentences": []}), 0
        while at < len(statements):
            count, kept = self._unchanged_from(statements[at : at + _MOST_JOINED])
            for old_block, sentence in kept:
                block.sentences.append(sentence.model_copy(deep=True))
                if old_block.kind == block.kind == "table":
                    block.columns, block.chart = old_block.columns, old_block.chart
                elif block.kind == "heading" and old_block.kind == "paragraph":
                    block.kind, block.level = "paragraph", old_block.level  # it only looks like one
            if not kept:
                block.sentences.append(self._edited(statements[at]))
            at += count or 1
        self._result.blocks.append(block)

    def _unchanged_from(
        self, statements: Sequence[Statement]
    ) -> tuple[int, list[tuple[Block, Sentence]]]:
        """How many of the first statements are sentences of ours, which may be split otherwise."""
        for count in range(1, len(statements) + 1):
            keys = self._sentence_keys(joined_key(statements[:count]))
            cited = {each.id for own in statements[:count] for each in self._listed_sources(own)}
            chosen = [self._first_citing(key, cited) for key in keys]
            before = {each.source_id for _, sentence in chosen for each in sentence.citations}
            links = (url for own in statements[:count] for url in self._new_addresses(own))
            has_new_links = not all(any(url in each.text for _, each in chosen) for url in links)
            if keys and cited <= before and not has_new_links:
                for key, used in zip(
                    keys, chosen, strict=True
                ):  # so its next copy gets the next id
                    self._known[key].sort(key=lambda each: each is used)
                return count, chosen
        return 0, []

    def _first_citing(self, key: str, cited: set[str]) -> tuple[Block, Sentence]:
        def lacks(known: tuple[Block, Sentence]) -> int:
            return len(cited.difference(each.source_id for each in known[1].citations))

        return min(self._known[key], key=lacks)

    def _sentence_keys(self, text: str) -> list[str]:
        """The sentences of ours that make up all of the text, if any do."""
        keys = []
        while text:
            key = next((each for each in self._longest_first if text.startswith(each)), None)
            if key is None:
                return []
            keys.append(key)
            text = text[len(key) :]
        return keys

    def _edited(self, statement: Statement) -> Sentence:
        text, calculations, assumptions, _ = read_working(statement.text)
        cells = [read_working(cell).text for cell in statement.cells]
        sentence = Sentence(
            text=text if cells else self._emphases.restored(text),
            calculations=calculations,
            assumptions=assumptions,
            cells=[*map(self._emphases.restored, cells)],
        )
        labels = [] if statement.inherited else statement.dangling
        # With the list of sources deleted, a number still means what it meant in the report.
        by_number = {label: self._numbered.get(int(label)) for label in labels if label.isdecimal()}
        sources = [*self._listed_sources(statement), *filter(None, by_number.values())]
        ids = [source.id for source in sources]
        shared = [each.id for each in map(self._source, statement.entries) if each and not ids]
        dangling = [label for label in labels if not by_number.get(label)]
        edited = EditedSentence(sentence, ids, self._new_addresses(statement), dangling, shared)
        self._result.edited.append(edited)
        return sentence

    def _listed_sources(self, statement: Statement) -> list[Reference]:
        entries = [] if statement.inherited else statement.entries
        return [*filter(None, map(self._source, entries))]

    def _new_addresses(self, statement: Statement) -> list[str]:
        entries = [] if statement.inherited else statement.entries
        return [each.address or each.title for each in entries if not self._source(each)]

    def _source(self, entry: SourceEntry) -> Reference | None:
        """The web page hides the folder of an upload, so a file is also known by its name."""
        address = entry.address.partition("#")[0]
        named = (
            source
            for source in self._report.sources
            if address == source.url
            or ("://" not in address and entry.title.endswith(source.name.rpartition("/")[2]))
            or (not address and entry.title.startswith(source.title))
        )
        return self._listed.get(entry.address or entry.title) or next(named, None)
