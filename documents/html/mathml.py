"""A MathML formula on one line."""

import re

from lxml.etree import _Element as Element

from text.cleaning import as_exponent, as_subscript

_NOT_SHOWN = ("annotation", "annotation-xml", "mphantom")
_INVISIBLE_OPERATORS = re.compile("[\u2061-\u2064]")
_RELATIONS = set("=≠<>≤≥≈≡→")
_ONE_TERM = re.compile(r"[\w.]*|.|\([^()]*\)")


def mathml_text(element: Element) -> str:
    """It recurses no deeper than the tree, whose depth is bounded."""
    name = _name(element)
    if name in _NOT_SHOWN:
        return ""
    own = _INVISIBLE_OPERATORS.sub("", element.text or "")
    own = own if name == "mtext" else own.strip()
    parts = [mathml_text(child) + (child.tail or "").strip() for child in element]
    match name, parts:
        case "mo", [] if own in _RELATIONS:
            return f" {own} "
        case "mspace", []:
            return " "
        case "mfrac", [above, below]:
            fraction = f"{_grouped(above)}/{_grouped(below)}"
            return f"({fraction})" if _touches_a_term(element) else fraction
        case "msup", [base, power]:
            return _grouped(base) + as_exponent(power)
        case "msub" | "munder", [base, index]:
            return base + _index(index)
        case "msubsup" | "munderover", [base, index, power]:
            return base + _index(index) + as_exponent(power)
        case "msqrt", _:
            return f"√{_grouped(own + ''.join(parts))}"
        case "mroot", [base, degree]:
            return f"{_grouped(base)}^(1/{_grouped(degree)})"
        case "mfenced", _:
            return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
        case "mtable", _:
            return "; ".join(parts)
        case "mtr", _:
            return " ".join(parts)
    return own + "".join(parts) or element.get("alttext", "")


def _name(element: Element) -> str:
    """Without its namespace, or the prefix that stands for one in HTML."""
    return re.split("[}:]", element.tag)[-1]


def _touches_a_term(fraction: Element) -> bool:
    """Two and a half must not read as 21/2, nor half of x as 1/2x."""
    neighbours = fraction.getprevious(), fraction.getnext()
    return any(each is not None and _name(each) not in ("mo", *_NOT_SHOWN) for each in neighbours)


def _grouped(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def _index(text: str) -> str:
    return as_subscript(text) if text.isdecimal() else f"_{_grouped(text)}"
