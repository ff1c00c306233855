"""The identifiers of papers, and how a title says that one was retracted."""

import re
from urllib.parse import unquote

ARXIV_DOI = "10.48550/arxiv."  # arXiv registers one for every paper: this, and then its id
_DOI = re.compile(r"10\.\d{4,9}/\S{1,200}")
_DOI_ADDRESS = re.compile(r"https?://(?:dx\.|www\.)?doi\.org/([^?#]+)")
_ARXIV_ADDRESS = re.compile(
    r"https?://(?:www\.|export\.)?arxiv\.org/(?:abs|pdf|html)/"
    r"((?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?)(?:\.pdf)?/?(?:[?#]|$)"
)
_RETRACTED = re.compile(r"[\[(]?(?:retracted|withdrawn)(?: article)?\s*[:\])]", re.IGNORECASE)


def doi_in(text: str) -> str:
    """In lower case, since case makes no difference to a DOI. "" if there is none."""
    return found[0].lower() if (found := _DOI.search(text)) else ""


def doi_at(url: str) -> str:
    return doi_in(unquote(found[1])) if (found := _DOI_ADDRESS.match(url)) else ""


def arxiv_id_at(url: str) -> str:
    """With its version, if the address has one."""
    if (doi := doi_at(url)).startswith(ARXIV_DOI):
        return doi.removeprefix(ARXIV_DOI)
    return found[1] if (found := _ARXIV_ADDRESS.match(url)) else ""


def says_retracted(title: str) -> bool:
    """Publishers put the word before the title of such a paper."""
    return bool(_RETRACTED.match(title))
