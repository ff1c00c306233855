"""An equation on one line, written so that ¾ never reads as 34."""

import re

from lxml.etree import _Element as Element

from documents.office.package import local_name
from text.cleaning import as_exponent, as_subscript

_ONE_TERM = re.compile(r"[\d.,]+|[^\W\d]+[⁰-₉¹²³]*|\([^()]*\)|.?")


def equation_text(element: Element) -> str:
    """Of Office's own markup for mathematics."""
    name = local_name(element)
    if name == "t":
        return element.text or ""
    if name.endswith("Pr") or name in ("del", "moveFrom") or _is_unseen(element):
        return ""
    written = [(local_name(child), equation_text(child)) for child in element]
    part = dict(written)
    base, entries = part.get("e", ""), [text for key, text in written if key in ("e", "mr")]
    scripts = _subscript(part.get("sub", "")) + as_exponent(part.get("sup", ""))
    match name:
        case "f" if _setting(element, "type") == "noBar":
            return f"{part.get('num', '')}; {part.get('den', '')}"
        case "f":
            return _fraction(part.get("num", ""), part.get("den", ""))
        case "sSup" | "sSub" | "sSubSup":
            return base + scripts
        case "sPre":
            return scripts + base
        case "rad":
            return f"{as_exponent(part.get('deg', ''))}√{_term(base)}"
        case "nary":
            return f"{_setting(element, 'chr', '∫')}{scripts} {base}"
        case "d":
            inside = _setting(element, "sepChr", "|").join(entries)
            return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")
        case "func":
            return f"{part.get('fName', '')} {_term(base)}"
        case "limLow":
            return base + _subscript(part.get("lim", ""))
        case "limUpp":
            return base + as_exponent(part.get("lim", ""))
        case "acc" | "bar":
            return _term(base) + _setting(element, "chr", "\u0302" if name == "acc" else "\u0305")
        case "m" | "eqArr" | "mr":
            return (", " if name == "mr" else "; ").join(entries)
        case "oMathPara":
            return "; ".join(text for _, text in written if text)
    return _in_a_row(written)


def _in_a_row(written: list[tuple[str, str]]) -> str:
    """A fraction is set apart, or 1½ would read as 11/2."""
    return "".join(f" {text} " if name == "f" else text for name, text in written).strip(" ")


def _fraction(above: str, below: str) -> str:
    return f"{_term(above)}/{_term(below)}"


def _term(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def _subscript(text: str) -> str:
    return as_subscript(text) if text.isdigit() or not text else f"_{_term(text)}"


def _setting(element: Element, name: str, default: str = "") -> str:
    found = element.find(f"{{*}}{local_name(element)}Pr/{{*}}{name}")
    return default if found is None else str(next(iter(found.attrib.values()), default))


def _is_unseen(run: Element) -> bool:
    return local_name(run) == "r" and any(
        next(iter(each.attrib.values()), "1") in ("1", "true", "on")
        for each in run.iter("{*}strike", "{*}dstrike", "{*}vanish")
    )
