"""A block of code, kept byte for byte. It is a quotation only if cited passages hold its lines."""

import re
from collections.abc import Sequence
from textwrap import dedent

from agents.material import in_reading_order
from agents.writing.drafts import DraftCode
from evidence.references import cite
from models.evidence import Passage
from models.report import Block, Sentence

_FENCED = re.compile(r"\s*(`{3,})[^`\n]*\n(.*)\n\1\s*", re.DOTALL)
_LANGUAGE = re.compile(r"[\w+#.-]{1,20}", re.ASCII)


def code_block(draft: DraftCode, cited: Sequence[Passage]) -> Block:
    fenced = _FENCED.fullmatch(draft.code)
    code = (fenced[2] if fenced else draft.code).strip("\r\n")
    citations = [cite(each) for each in _quoted_from(code, cited)]
    sentence = Sentence(text=code, verdict="quoted" if citations else None, citations=citations)
    language = draft.language.lower() if _LANGUAGE.fullmatch(draft.language) else ""
    return Block(kind="code", language=language, sentences=[sentence])


def _quoted_from(code: str, cited: Sequence[Passage]) -> list[Passage]:
    """Whole lines in a row, which may run on into the next passage and be indented as one."""
    wanted = _lines(code)
    lines = [(line, each) for each in in_reading_order(cited) for line in _lines(each.text)]
    for start in range(len(lines) - len(wanted) + 1) if wanted else ():
        run = lines[start : start + len(wanted)]
        if dedent("\n".join(line for line, _ in run)) == dedent("\n".join(wanted)):
            passages = [*{each.id: each for _, each in run}.values()]
            first, last = passages[0], passages[-1]
            is_unbroken = last.position - first.position == len(passages) - 1
            if is_unbroken and first.source_id == last.source_id:
                return passages
    return []


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines() if line.strip()]
