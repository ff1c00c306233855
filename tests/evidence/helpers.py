from datetime import date

from models.evidence import Passage, Source, content_id

TODAY = date(2026, 3, 1)


def source(url="https://example.org/a", **fields):
    return Source(**{"id": content_id(url), "url": url, "title": "A page"} | fields)


def passage(text, of=None, **fields):
    of = of or source()
    return Passage(id=content_id(of.id, text), source_id=of.id, text=text, **fields)
