from datetime import date

from evidence.claims import Claim
from evidence.figure_checks import check_figures
from evidence.figures.results import ReportResults
from models.evidence import Passage, Source, content_id

TODAY = date(2026, 3, 1)


def source(url="https://example.org/a", **fields):
    return Source(**{"id": content_id(url), "url": url, "title": "A page"} | fields)


def passage(text, of=None, **fields):
    of = of or source()
    return Passage(id=content_id(of.id, text), source_id=of.id, text=text, **fields)


def checked(text, *passages, of=None, **fields):
    """The claim after the checks in code."""
    claim, of = Claim(text, list(passages), **fields), of or source()
    check_figures([claim], {each.source_id: of for each in passages}, ReportResults())
    return claim.as_sentence()
