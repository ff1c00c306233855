"""Reads Markdown with the reader of `verify`, and keeps the code, emphasis and notes it drops."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt

from evidence.verify.citations import Statement
from evidence.verify.from_blocks import pieces_of_markdown
from evidence.verify.statements import StatementBlock, find_statements
from formats.inline import styled
from formats.labels import every_label
from formats.working import read_working
from models.evidence import content_id
from models.report import Block, Sentence
from text.normalising import normalise

_CONTEXT = 10  # characters
CODE_PLACEHOLDER = re.compile(r"Code block ([a-p]{16}) stands here\.")
_SIGN = re.compile(r"`[^`\n]+`|(?: |(?<![\w\]]))\[([a-z]{1,2})\](?!\()")
_AS_LETTERS = str.maketrans("0123456789", "ghijklmnop")
_TYPOGRAPHY = str.maketrans(dict.fromkeys("“”„«»", '"') | dict.fromkeys("`\\*", ""))
_SECTION = re.compile(r"^(#{2,6} +)(.*)((?:\n(?!#{1,6} ).*)*)", re.MULTILINE)
_ENTRY = re.compile(r"^(?:[-*] +)?(?:\\?\[\^?\w{1,3}\\?\]|\d{1,3}[.)] .*://)", re.MULTILINE)
_OWN_HEADING = "A section of the report: "


class Emphases:
    """The bold and italics of a text, which the reader drops."""

    def __init__(self, markdown: str) -> None:
        self._found = [*_emphases(markdown)]

    def restored(self, text: str) -> str:
        """Each is put back where the words around it fit."""
        for before, words, after, stars in self._found:
            for found in re.finditer(re.escape(words), text):
                left, right = (
                    comparison_key(text[: found.start()]),
                    comparison_key(text[found.end() :]),
                )
                fits = before.endswith(left[-_CONTEXT:]) and after.startswith(right[:_CONTEXT])
                if fits and "*" not in text[max(found.start() - 1, 0) : found.end() + 1]:
                    text = f"{text[: found.start()]}{stars}{words}{stars}{text[found.end() :]}"
                    break
        return text


def _emphases(markdown: str) -> Iterator[tuple[str, str, str, str]]:
    """Each stretch of bold or italics, between the text before and after it, with its stars."""
    for paragraph in re.split(r"\n\s*\n", markdown):
        spans = styled(re.sub(r" ?\[\d[^\[\]]{0,30}\]", "", paragraph))
        for at, span in enumerate(spans):
            if stars := {"bold": "**", "italic": "*"}.get(span.style):
                before, after = (
                    comparison_key("".join(each.text for each in side))
                    for side in (spans[max(at - 3, 0) : at], spans[at + 1 : at + 4])
                )
                yield before, span.text, after, stars


def without_code(markdown: str) -> tuple[str, dict[str, Block]]:
    """With a sentence in the place of each code block, which the reader would pass over."""
    lines, blocks = re.split(r"\r\n?|\n", markdown), {}
    for token in reversed(MarkdownIt().parse("\n".join(lines))):
        if token.type == "fence" and token.map:
            code, (start, end) = token.content.rstrip("\n"), token.map
            name = content_id(code).translate(_AS_LETTERS)
            language = "".join(token.info.split()[:1])
            blocks[name] = Block(kind="code", language=language, sentences=[Sentence(text=code)])
            lines[start:end] = ["", f"Code block {name} stands here.", ""]
    return "\n".join(lines), blocks


def without_orphaned_signs(markdown: str) -> str:
    """The sign of a note on figures, such as [a], whose note was deleted with the references."""
    noted = set(re.findall(r"^\\?\[([a-z]{1,2})\\?\] ", markdown, re.MULTILINE))
    return _SIGN.sub(lambda sign: sign[0] if sign[1] in {None, *noted} else "", markdown)


def read_paragraphs(markdown: str) -> list[StatementBlock]:
    protected = _SECTION.sub(_protected, without_code(markdown)[0])
    paragraphs = find_statements(pieces_of_markdown(protected))
    for paragraph in (each for each in paragraphs if each.block.kind == "heading"):
        forms: list[Sentence | Statement] = [*paragraph.block.sentences, *paragraph.statements]
        for heading in forms:
            heading.text = heading.text.removeprefix(_OWN_HEADING)
    return paragraphs


def _protected(section: re.Match[str]) -> str:
    """The reader takes all under a heading such as "Notes" for sources, and it would be lost."""
    hashes, name, body = section.groups()
    is_ours = any(
        comparison_key(name) in map(comparison_key, every_label(key))
        for key in ("sources", "account")
    )
    return section[0] if is_ours or _ENTRY.search(body) else f"{hashes}{_OWN_HEADING}{name}{body}"


def statements_of(paragraph: StatementBlock) -> list[Statement]:
    """A heading that cites nothing has none of its own."""
    return paragraph.statements or [Statement(each.text) for each in paragraph.block.sentences]


def joined_key(statements: Sequence[Statement]) -> str:
    texts = (text for each in statements for text in (each.text, *each.cells))
    return "".join(comparison_key(read_working(text).text) for text in texts)


def comparison_key(text: str) -> str:
    """The same for two texts that differ only in spacing, markup and the shape of quotes."""
    return "".join(normalise(text).translate(_TYPOGRAPHY).split())
