"""Text from pages and models as prompt material, which nothing inside it can break out of."""

import re

from models.evidence import Passage, Source

_TAG_START = re.compile(r"[<＜﹤](?=\s*/|[^\W\d]|\s*(?:passage|claim|context)\b)", re.IGNORECASE)
_LONGEST_ATTRIBUTE = 200


def quote_passage(label: str, passage: Passage, source: Source) -> str:
    return element(
        "passage",
        passage.text,
        id=label,
        source=source.title or source.url,
        date=source.published.isoformat() if source.published else "",
        section=passage.heading if passage.heading != source.title else "",
        follows=passage.lead_in if passage.lead_in not in passage.text else "",
    )


def element(name: str, text: str, **attributes: str) -> str:
    """`<name key="value">text</name>`, without the attributes that are empty."""
    pairs = "".join(f' {key}="{_attribute(value)}"' for key, value in attributes.items() if value)
    return f"<{name}{pairs}>{_TAG_START.sub('&lt;', text)}</{name}>"


def _attribute(value: str) -> str:
    line = " ".join(value.split())[:_LONGEST_ATTRIBUTE]
    return line.replace('"', "'").replace("<", "&lt;").replace(">", "&gt;")
