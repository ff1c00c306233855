"""Recognises a wall: a bot check, sign-in form or notice that a site serves in place of a page.

It is known by its words, by how it is served, or by not being what the engine saw.
"""

import re

from models.evidence import Document
from models.search import SearchHit
from sources.web.download import Download
from sources.web.failures import GoneError, NoTextError
from text.terms import terms

# A wall is short. An article about cookies or error pages uses the same words, at length.
LONGEST_WALL = 1200
_LONGEST_NOTICE = 500  # a weaker sign counts only on a page that says as little as this
_FEWEST_TERMS_TO_COMPARE = 10
_LEAST_SHARED_TERMS = 0.15
_END = r"\s*([.!…]+|$|[|:–—-]\s)"
_WALLS = {
    "a bot check": (
        rf"^(just a moment|attention required|access denied|are you a (robot|human)\??){_END}"
        r"|(verify(ing)?|confirm|prove)( that)? you(['’]re| are) (a human|human|not a (ro)?bot)"
        r"|checking (your browser|if the site connection)|unusual traffic from your"
        r"|complete the (security check|captcha)|enable javascript and cookies to continue"
        r"|making sure you['’]re not a bot|pardon our interruption|you have been blocked"
        r"|required part of this site could ?n"
        r"|请完成(安全|人机)验证"
    ),
    "a cookie wall": (
        r"^before you continue to|we (and our partners )?use cookies|accept (all )?cookies to"
        r"|(site|website) uses cookies|wir verwenden cookies|nous utilisons des cookies"
        r"|utilizamos cookies|cookies (must be enabled|are disabled)|enable cookies (for|to|and)"
    ),
    "a request to sign in": (
        r"(sign in|log in|subscribe) to (continue|keep reading|(read|view) (this|the full))"
    ),
    "a request for JavaScript": (
        r"(please|need to|must) (enable|turn on) javascript|javascript is (disabled|required)"
        r"|(app|page|site) requires javascript"
    ),
    "an error page": (
        r"^((error )?(403|50[0234]) )?(forbidden|internal server error|bad gateway"
        r"|gateway time-?out|service (temporarily )?unavailable|too many requests"
        rf"|something went wrong){_END}"
    ),
}
_MISSING = (
    rf"^(oops\W+)?((error )?404\W*|(404\W+)?(page |file )?not found){_END}"
    r"|page (that )?you( a|['’])re looking for (does ?n|can ?n|can['’]t|could ?n|was not|is no)"
    r"|requested (url|page) (was not|could not be) found|seite nicht gefunden|page introuvable"
    r"|página no encontrada|页面不存在"
)
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action")
_SCRIPT = re.compile(rb"<script\b(?![^<>]{0,200}json)", re.IGNORECASE)
_LINK = re.compile(rb"<a\s", re.IGNORECASE)
_REFRESH = re.compile(rb"<meta\s[^<>]{0,200}http-equiv=.?refresh", re.IGNORECASE)
_PASSWORD = re.compile(rb"<input\s[^<>]{0,500}type=.?password", re.IGNORECASE)


def check_is_page(document: Document) -> None:
    text = document.text
    if len(text) > LONGEST_WALL:
        return
    parts = [document.source.title, *(passage.heading for passage in document.passages[:1]), text]
    if _says(_MISSING, parts):
        raise GoneError("the site says that the page does not exist")
    for wall, pattern in _WALLS.items():
        if _says(pattern, parts) and not _has_more_to_say(pattern, text):
            raise NoTextError(f"the site served {wall} in place of the page")


def check_response(document: Document, download: Download) -> None:
    """For a wall in any language."""
    if any(name in download.headers for name in _CHALLENGE_HEADERS):
        raise NoTextError("the site served a bot check in place of the page")
    length, body = len(document.text), download.body
    if length <= LONGEST_WALL and download.status in (202, 203):
        raise NoTextError(f"the site served a notice (HTTP {download.status}) in place of the page")
    if length > _LONGEST_NOTICE or "html" not in download.headers.get("content-type", "html"):
        return
    if _PASSWORD.search(body):
        raise NoTextError("the site served a sign-in form in place of the page")
    # A site's own pages link to each other. A wall only runs a script, or loads again.
    if not _LINK.search(body) and (_SCRIPT.search(body) or _REFRESH.search(body)):
        raise NoTextError("the site served a check of the browser in place of the page")


def check_is_result(document: Document, hit: SearchHit) -> None:
    """A few lines under another title, with next to nothing of the excerpt, are another page."""
    title = set(terms(hit.title))
    if len(document.text) > _LONGEST_NOTICE or not title or title & {*terms(document.source.title)}:
        return
    expected = title.union(terms(hit.snippet))
    shared = expected.intersection(terms(f"{document.source.title} {document.text}"))
    is_telling = len(expected) >= _FEWEST_TERMS_TO_COMPARE
    if is_telling and len(shared) < _LEAST_SHARED_TERMS * len(expected):
        raise NoTextError("the site served something other than the page that the engine saw")


def _says(pattern: str, parts: list[str]) -> bool:
    return any(re.search(pattern, part, re.IGNORECASE) for part in parts)


def _has_more_to_say(pattern: str, text: str) -> bool:
    """A short article with a notice left at its foot is still an article."""
    notice = re.search(pattern, text, re.IGNORECASE)
    return notice is not None and notice.start() > 300
