"""Which sentences differ between two versions of a report."""

from collections.abc import Iterator, Mapping

from agents.revising.outline import outlined_sections
from formats.layout import readable
from models.report import FieldValue, Report, Sentence
from models.versions import ChangedPassage, SentenceChange
from text.terms import terms

_LEAST_ALIKE = 0.5  # of the terms of both, for a new sentence to be an old one changed


def make_ids_unique(report: Report) -> None:
    """A sentence that now stands twice keeps its id and acceptance in one place."""
    seen = set()
    for sentence in report.sentences:
        if sentence.id in seen:
            sentence.id, sentence.acceptance = "", None
        seen.add(sentence.id)
    report.give_ids()


def differences(
    before: Report,
    after: Report,
    stale: Mapping[str, list[ChangedPassage]],
    became: Mapping[str, Sentence],
) -> list[SentenceChange]:
    """In the old order, and then what was added. `became` has what replaced each stale claim."""
    old, new = dict(_by_id(before)), dict(_by_id(after))
    added = {key: each for key, each in new.items() if key not in old}
    changes = []
    if before.title != after.title:
        changes.append(SentenceChange(id="", section="", before=before.title, after=after.title))
    for key, (section, sentence) in old.items():
        if key in new and key not in stale and sentence.verdict == new[key][1].verdict:
            continue
        known = became[key].id if key in became else None
        successor = (
            key if key in new else known if known in added else _likely_successor(sentence, added)
        )
        change = SentenceChange(
            id=key, section=section, before=sentence.text, passages=stale.get(key, [])
        )
        if successor:
            added.pop(successor, None)
            change.id, change.after = successor, new[successor][1].text
        changes.append(change)
    changes += (
        SentenceChange(id=key, section=section, after=sentence.text)
        for key, (section, sentence) in added.items()
    )
    return changes


def field_differences(
    before: Report, after: Report, stale: Mapping[str, list[ChangedPassage]]
) -> list[SentenceChange]:
    def said(name: str, field: FieldValue) -> str:
        return "" if field.value is None else f"{name}: {readable(field.value)}"

    return [
        SentenceChange(
            id=name,
            section="",
            before=said(name, old),
            after=said(name, after.fields[name]),
            passages=stale.get(name, []),
        )
        for name, old in before.fields.items()
        if name in stale or old.value != after.fields[name].value
    ]


def most_alike(text: str, others: Mapping[str, str]) -> str | None:
    """The key of the text that this one is most likely a changed form of, if any is."""
    own = set(terms(text))

    def likeness(key: str) -> float:
        other = set(terms(others[key]))
        return 2 * len(own & other) / max(len(own) + len(other), 1)

    best = max(others, key=likeness, default=None)
    return best if best is not None and likeness(best) >= _LEAST_ALIKE else None


def _likely_successor(sentence: Sentence, added: Mapping[str, tuple[str, Sentence]]) -> str | None:
    return most_alike(sentence.text, {key: each.text for key, (_, each) in added.items()})


def _by_id(report: Report) -> Iterator[tuple[str, tuple[str, Sentence]]]:
    for section in outlined_sections(report.blocks):
        for sentence in [
            *(section.heading.sentences if section.heading else []),
            *section.sentences,
        ]:
            yield sentence.id, (section.name, sentence)
