"""Text from pages and models as prompt material, which nothing inside it can break out of."""

import re

from models.evidence import Passage, Source

_TAG_START = re.compile(r"[<＜﹤](?=\s*/|[^\W\d]|\s*(?:passage|claim|context)\b)", re.IGNORECASE)
_LONGEST_ATTRIBUTE = 200
_RETRACTED = "RETRACTED paper: what it says counts only where it is called retracted"


def quote_passage(
    label: str, passage: Passage, source: Source, *, introduces_source: bool = True
) -> str:
    """Without `introduces_source`, the source is only named: the passage before describes it."""
    about = source_attributes(source) if introduces_source else _named(source)
    return element(
        "passage",
        passage.text,
        id=label,
        **about,
        page=str(passage.page or ""),
        place=passage.place or "",
        section=passage.heading if passage.heading != source.title else "",
        follows=passage.lead_in if passage.lead_in not in passage.text else "",
        units="" if passage.unit_line in passage.text else passage.unit_line,
        note="read by OCR" * passage.ocr,
    )


def source_attributes(source: Source) -> dict[str, str]:
    """Who speaks, and when."""
    return {
        "source": source.name,
        "title": "" if source.name.endswith(source.title) else source.title,
        "author": source.author or "",
        "date": source.published.isoformat() if source.published else "",
        "venue": source.paper.venue if source.paper else "",
        "known_by": "a search engine's excerpt" * source.teaser
        or "its abstract" * source.abstract_only,
        "warning": _RETRACTED * source.is_retracted,
    }


def _named(source: Source) -> dict[str, str]:
    return {"source": source.name, "warning": _RETRACTED * source.is_retracted}


def element(name: str, text: str, /, **attributes: str) -> str:
    """`<name key="value">text</name>`, without the attributes that are empty."""
    pairs = "".join(f' {key}="{_attribute(value)}"' for key, value in attributes.items() if value)
    return f"<{name}{pairs}>{_TAG_START.sub('&lt;', text)}</{name}>"


def _attribute(value: str) -> str:
    line = " ".join(value.split())[:_LONGEST_ATTRIBUTE]
    return line.replace('"', "'").replace("<", "&lt;").replace(">", "›")
