"""A scripted judge and repairer, for the model server to answer with."""

import re
from dataclasses import dataclass

_ELEMENT = re.compile(r'<(passage|claim|context)((?: \w+="[^"]*")*)>(.*?)</\1>', re.DOTALL)
_NEGATIONS = {"not", "no", "never"}


@dataclass
class Case:
    """A claim as the model sees it. `passages` are the cited ones, `shown` all in the call."""

    number: int
    text: str
    passages: dict[str, str]
    shown: dict[str, str]
    attributes: dict[str, str]
    context: str


def cases(prompt):
    shown, found, context = {}, [], ""
    for name, pairs, text in _ELEMENT.findall(prompt):
        attributes = dict(re.findall(r'(\w+)="([^"]*)"', pairs))
        if name == "passage":
            shown[attributes["id"]] = text
        elif name == "context":
            context = text
        else:
            cited = {label: shown[label] for label in attributes.get("cites", "").split()}
            found.append(Case(int(attributes["id"]), text, cited, shown, attributes, context))
            context = ""
    return found


def by_overlap(case):
    """Supported if the passages hold half its longer words and any negation in it."""
    if case.attributes.get("kind") == "heading":
        return "unsupported" if re.search(r"\b(?:is|are|will)\b", case.text) else "no_fact"
    if not case.passages:
        return "unsupported" if re.search(r"\d|\s[A-Z]", case.text) else "no_fact"
    claimed, given = _words(case.text), _words(" ".join(case.passages.values()))
    long = {word for word in claimed if len(word) > 3}
    holds = 2 * len(long & given) >= len(long) and claimed & _NEGATIONS <= given
    return "supported" if holds else "unsupported"


def answer(call, judge=by_overlap, repair=lambda case: None):
    """The reply to a judging or repair call, or None for any other call.

    `judge(case)` gives a verdict or a judgement's fields, `repair(case)` the fields of a repair.
    None skips the claim.
    """
    if call.schema == "Judgements":
        verdicts = ((case, judge(case)) for case in cases(call.user))
        return {
            "judgements": [
                {"claim": case.number, "gap": _gap(verdict), "verdict": verdict}
                if isinstance(verdict, str)
                else {"claim": case.number} | verdict
                for case, verdict in verdicts
                if verdict
            ]
        }
    if call.schema == "Repairs":
        repairs = ((case, repair(case)) for case in cases(call.user))
        return {"repairs": [{"claim": case.number} | fields for case, fields in repairs if fields]}
    return None


def _gap(verdict):
    return "" if verdict in ("supported", "no_fact") else "the passages say something else"


def _words(text):
    return set(re.findall(r"\w+", text.lower()))
