"""What a reviewer is told first: what changed, what is flagged, and who has accepted what."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from documents.problems import by_reason
from formats.addresses import FileNames
from formats.inline import Span, literal, styled
from formats.labels import every_label
from formats.parts import FAILURES, PartKind, Phrase, ReportPart, Wording
from models.report import FLAGGED, Sentence
from models.versions import Changes, SentenceChange

# Its date tells our mark from any other tick. In a PDF, the end of a page may cut it short.
ACCEPTANCE_MARK = r"\[✓ (?=[^\[\]]{0,200}\d{4}-\s?\d\d-\s?\d\d)[^\[\]]{0,1500}(?:\]|$)"
_INSIDE_A_MARK = str.maketrans({"[": "(", "]": ")", "`": "'"})
_LONGEST_PASSAGE = 400
_CONTEXT = 120  # characters
_CHANGE_LINES = (
    "no_longer_stands",
    "rechecked",
    "now_reads",
    "old_passage",
    "new_passage",
    "new",
    "unread",
)


def acceptance_mark(claim: Sentence, words: Wording) -> Span:
    """It names the verdict, which an acceptance does not change."""
    assert claim.acceptance and claim.verdict
    by, day, note = claim.acceptance.by, claim.acceptance.at.date(), claim.acceptance.note
    who = words.comma.join([words[claim.verdict], f"{words['accepted_by']} {by}", str(day)])
    text = f"{who}{words.colon}{note}".translate(_INSIDE_A_MARK)
    return Span(f"[✓ {literal(text)}]", "accepted")


def marks_a_failure(mark: str) -> bool:
    """For a warning or a mark of acceptance, as read from a report."""
    return not mark.strip("[✓ ").startswith(tuple(every_label("unchecked")))


def flagged_notes(claims: Sequence[Sentence], words: Wording) -> Iterator[ReportPart]:
    def note(key: str, count: int, of: int) -> ReportPart:
        spans = [Span(words[key], "bold"), Span(f"{words.colon}{count} / {of}")]
        return ReportPart("note", [Phrase(spans)], is_tally=True)

    flagged = sum(claim.verdict in FLAGGED for claim in claims)
    if accepted := sum(bool(claim.acceptance) for claim in claims):
        yield note("accepted_claims", accepted, flagged)
        yield note("open_claims", flagged - accepted, flagged)
        return
    for key, verdicts in (("failed_claims", FAILURES), ("unjudged_claims", ("unchecked",))):
        if count := sum(claim.verdict in verdicts for claim in claims):
            yield note(key, count, len(claims))


def refresh_parts(changes: Changes, words: Wording, names: FileNames) -> Iterator[ReportPart]:
    """How a refreshed report opens. Each line starts with a label, by which `verify` skips it."""
    shown: set[str] = set()
    prose = (each for each in changes.sentences if each.section != (each.after or each.before))
    parts = [part for change in prose for part in _change(change, shown, words)]
    unread = by_reason(changes.unread, names.of, words["more"])
    parts += (_line("bullet", "unread", str(problem), words) for problem in unread)
    since = Span(f"{words['changed_since']} {changes.previous_date}", "bold")
    yield ReportPart.of("note", since, *([] if parts else [Span(words.colon + words["no_change"])]))
    yield from parts


def opens_changes(text: str) -> bool:
    return any(
        re.match(rf"{re.escape(label)} \d{{4}}-", text) for label in every_label("changed_since")
    )


def tells_a_change(text: str) -> bool:
    return bool(_change_line().match(text))


def version_entries(changes: Changes | None, words: Wording) -> dict[str, list[str]]:
    """For the closing account. The instruction is left out, since it may not be for the reader."""
    if changes is None:
        return {}
    kinds = [
        "changed" if each.before and each.after else "added" if each.after else "removed"
        for each in changes.sentences
    ]
    counts = (f"{words[key]} {kinds.count(key)}" for key in dict.fromkeys(sorted(kinds)))
    return {
        "previous_version": [f"{changes.previous_version} ({changes.previous_date})"],
        "changed_sentences": [words.comma.join(counts) or words["no_change"]],
        "changed_sections": [each.section for each in changes.sentences],
    }


def _change(change: SentenceChange, shown: set[str], words: Wording) -> Iterator[ReportPart]:
    """A claim that keeps its words does not repeat passages that were `shown` above it."""
    is_reworded = change.before != change.after
    if change.before:
        key = "no_longer_stands" if is_reworded else "rechecked"
        yield _line("bullet", key, change.before, words)
    for passage in (each for each in change.passages if is_reworded or each.old not in shown):
        shown.add(passage.old)
        old, new = where_they_differ(literal(passage.old), literal(passage.new))
        yield _line("passage", "old_passage", old, words)
        yield _line("passage", "new_passage", new or words["not_found"], words)
    if change.after and is_reworded:
        yield _line("bullet", "now_reads" if change.before else "new", change.after, words)


def _line(kind: PartKind, key: str, text: str, words: Wording) -> ReportPart:
    spans = styled(text) if kind == "bullet" else [Span(text)]
    return ReportPart.of(kind, Span(words[key], "bold"), Span(words.colon), *spans)


def where_they_differ(old: str, new: str) -> tuple[str, str]:
    """Of long passages, without most of the words that both begin or end with."""
    if max(len(old), len(new)) <= _LONGEST_PASSAGE:
        return old, new
    start = old.rfind(" ", 0, max(_same_start(old, new) - _CONTEXT, 0)) + 1
    backwards = old[start:][::-1]
    end = backwards.rfind(" ", 0, max(_same_start(backwards, new[start:][::-1]) - _CONTEXT, 0)) + 1

    def cut(text: str) -> str:
        return text and "… " * bool(start) + text[start : len(text) - end] + " …" * bool(end)

    return cut(old), cut(new)


def _same_start(one: str, other: str) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


@cache
def _change_line() -> re.Pattern[str]:
    labels = (re.escape(label) for key in _CHANGE_LINES for label in sorted(every_label(key)))
    return re.compile(rf"(?:{'|'.join(labels)})\s?[:：]")
