"""Recognises what a site serves, with status 200, in place of the page."""

import re

from models.evidence import Document
from sources.web.failures import GoneError, NoTextError

# A wall is short. An article about cookies or error pages uses the same words, at length.
LONGEST_WALL = 1200
_END = r"\s*([.!…]+|$|[|:–—-]\s)"
_WALLS = {
    "a bot check": (
        rf"^(just a moment|attention required|access denied|are you a (robot|human)\??){_END}"
        r"|(verify(ing)?|confirm|prove)( that)? you(['’]re| are) (a human|human|not a (ro)?bot)"
        r"|checking (your browser|if the site connection)|unusual traffic from your"
        r"|complete the (security check|captcha)|enable javascript and cookies to continue"
        r"|making sure you['’]re not a bot|pardon our interruption|you have been blocked"
        r"|请完成(安全|人机)验证"
    ),
    "a cookie wall": (
        r"^before you continue to|we (and our partners )?use cookies|accept (all )?cookies to"
        r"|(site|website) uses cookies|wir verwenden cookies|nous utilisons des cookies"
        r"|utilizamos cookies"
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


def _says(pattern: str, parts: list[str]) -> bool:
    return any(re.search(pattern, part, re.IGNORECASE) for part in parts)


def _has_more_to_say(pattern: str, text: str) -> bool:
    """A short article with a notice left at its foot is still an article."""
    notice = re.search(pattern, text, re.IGNORECASE)
    return notice is not None and notice.start() > 300
