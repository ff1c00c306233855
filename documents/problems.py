"""Problems with the user's files, told briefly."""

import re
from collections.abc import Callable, Iterable

from models.evidence import Problem

NO_FILE_READ = "No evidence: no file under --docs could be read."
NO_DOCUMENT_READ = "No evidence: none of the documents given could be read."
_MOST_NAMED = 3
_LOCAL = re.compile(r"file://|/|[A-Za-z]:[\\/]|\\\\")
# How the readers tell of text that a file itself hides, strikes out or marks as deleted.
_UNSEEN_TEXT = re.compile(
    r"(?:hidden|struck-\w+) text was left out$"
    r"|^left out: (?:(?:hidden|struck-through|deleted) [^,]+(?:, |$))+$(?<! more)"
)


def is_of_unseen_text(problem: Problem) -> bool:
    """Whether it only says that the file was read as a person sees it."""
    return problem.kind == "unread" and bool(_UNSEEN_TEXT.search(problem.reason))


def is_local(subject: str) -> bool:
    """Whether it is a file's address or its whole path."""
    return bool(_LOCAL.match(subject))


def by_reason(
    problems: Iterable[Problem], name: Callable[[str], str] = str, more: str = "more"
) -> list[Problem]:
    """Files that share a reason become one problem, which calls the first few by `name`."""
    groups: dict[tuple[str, str, str], dict[str, Problem]] = {}
    for each in problems:
        key = each.kind, each.reason, "" if is_local(each.subject) else each.subject
        groups.setdefault(key, {})[each.subject] = each
    merged = []
    for group in groups.values():
        subjects = [*group]
        named = subjects if len(subjects) <= _MOST_NAMED + 1 else subjects[:_MOST_NAMED]
        rest = len(subjects) - len(named)
        subject = ", ".join(map(name, named)) + (f" +{rest} {more}" if rest else "")
        merged.append(group[subjects[0]].model_copy(update={"subject": subject}))
    return merged
