"""The closing account: what was established, what failed, and what it cost."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from documents.problems import by_reason
from environment.secrets import hide_tokens
from formats.addresses import FileNames
from formats.inline import Span, literal
from formats.parts import FAILURES, ReportPart, Wording
from formats.review import version_entries
from models.report import CAP_REASONS, CUT_SHORT, Account, Report, Sentence, Verdict
from models.settings import NO_MODEL
from models.usage import Usage

_MOST_LISTED = 5
_LONGEST_ITEM = 300
_FAILURE_LABELS = {"searches": "searches", "pages": "web_pages", "model_calls": "model_calls"}


def account_parts(
    report: Report, claims: Sequence[Sentence], cited: int, words: Wording
) -> Iterator[ReportPart]:
    account = report.account
    yield ReportPart.of("heading", Span(words["account"]), level=2)
    sources = {"found": account.sources_found, "read": account.sources_read, "cited": cited}
    entries = {
        "claims": [verdict_counts(claims, words)],
        "uncited": [str(_count_uncited(report) or "")],
        "backing": [_backing(claims, words)],
        "sources": [_counts(sources, words)],
        "changed_sources": account.changed_sources,
        "missing_sources": account.missing_sources,
        "open_questions": account.open_questions,
        **_failures(account, FileNames(report.sources), words),
        "stopped": [_why_stopped(account, words)],
        "question": [account.question],
        "date": [account.written_on.isoformat()],
        **version_entries(report.changes, words),
        "model": [words["no_model"] if account.model == NO_MODEL else account.model],
        "usage": [_usage(account.usage, words)],
    }
    for key, texts in entries.items():
        items = list(dict.fromkeys(filter(None, map(literal, texts))))
        label = Span(words[key] + words.colon)
        if len(items) == 1:
            yield ReportPart.of(
                "account", label, Span(items[0] if key == "question" else _cut(items[0]))
            )
        elif items:
            yield ReportPart.of("account", Span(label.text.rstrip()))
            yield from (
                ReportPart.of("account", Span(item), level=2) for item in _capped(items, words)
            )


def shortfall_note(account: Account, words: Wording) -> Iterator[ReportPart]:
    """For the top of the report: what failed or cut it short, and how to make up for that."""
    if account.stop_reason in CUT_SHORT:
        spans = [Span(words["cut_short"], "bold"), Span(f" {words[f'stop_{account.stop_reason}']}")]
    elif account.failures:
        spans = [Span(words["partly_failed"], "bold")]
    else:
        return
    failed = {_FAILURE_LABELS[kind]: count for kind, count in account.failures.items()}
    if counts := _counts(failed, words):
        spans.append(Span(f" {words['failed']}{words.colon}{counts}{words.full_stop}"))
    if command := literal(account.retry_command):
        spans += [Span(f" {words['retry']}{words.colon}"), Span(command, "code")]
    elif account.failures or account.stop_reason not in CAP_REASONS:
        spans.append(Span(f" {words['ask_again']}"))
    yield ReportPart.of("note", *spans)


def verdict_counts(claims: Sequence[Sentence], words: Wording) -> str:
    counts = Counter(claim.verdict for claim in claims)
    return _counts({verdict: counts[verdict] for verdict in get_args(Verdict)}, words)


def _count_uncited(report: Report) -> int:
    """Reasoning and advice get no verdict, so a count of verdicts alone would hide them."""
    prose = (block for block in report.blocks if block.kind not in ("heading", "code"))
    return sum(not each.verdict for block in prose for each in block.sentences)


def _why_stopped(account: Account, words: Wording) -> str:
    if account.stop_reason == "complete" and account.model == NO_MODEL:
        return words["stop_matched"]  # nothing judged whether they answer it
    if account.stop_reason == "complete" and not account.evaluated:
        return words["stop_max_rounds"]
    return account.stop_reason and words[f"stop_{account.stop_reason}"]


def _backing(claims: Sequence[Sentence], words: Wording) -> str:
    standing = [claim.independent_sources for claim in claims if claim.verdict not in FAILURES]
    several = sum(count > 1 for count in standing)
    counts = {"independent_sources": several, "single_source": standing.count(1)}
    return words.comma.join(f"{words[key]} ({count})" for key, count in counts.items() if count)


def _counts(counts: Mapping[str, int], words: Wording) -> str:
    """The number follows its label, which then needs no plural in any language."""
    return words.comma.join(f"{words[key]} {count}" for key, count in counts.items() if count)


def _failures(account: Account, names: FileNames, words: Wording) -> dict[str, list[str]]:
    problems = by_reason(account.problems, names.of, words["more"])
    failures: dict[str, list[str]] = {
        kind: [hide_tokens(str(each)) for each in problems if each.kind == kind]
        for kind in ("misconfigured", "provider_failed", "unread", "nothing_found")
    }
    listed = set(map(str, account.problems))
    return {"errors": [error for error in account.errors if error not in listed]} | failures


def _capped(items: Sequence[str], words: Wording) -> list[str]:
    shown = items if len(items) <= _MOST_LISTED + 1 else items[:_MOST_LISTED]
    rest = len(items) - len(shown)
    return [*map(_cut, shown), *([f"+{rest} {words['more']}"] if rest else [])]


def _cut(text: str) -> str:
    """From the middle, since a message ends in its reason or remedy."""
    half = _LONGEST_ITEM // 2
    return text if len(text) <= _LONGEST_ITEM else f"{text[:half]} … {text[-half:]}"


def _usage(usage: Usage, words: Wording) -> str:
    keys = ("model_calls", "input_tokens", "output_tokens")
    facts = [_counts({key: getattr(usage, key) for key in keys}, words)]
    if usage.cost_usd:
        facts.append(f"{words['cost']} ${usage.cost_usd:.{2 if usage.cost_usd >= 1 else 4}f}")
    elif usage.model_calls:
        facts.append(f"{words['cost']} {words['unknown'] if usage.cost_usd is None else '$0'}")
    if usage.seconds:
        facts.append(f"{usage.seconds:.1f} s")
    return words.comma.join(filter(None, facts))
