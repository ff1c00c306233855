"""Messages for someone who sees the page, and neither a command line nor the API's fields."""

import re
from typing import Any

from models.report import Report, Sentence

# By the name of a request's field. An option of the command line has the same, with hyphens.
_NAMES = {
    "query": "the question",
    "question": "the question",
    "instructions": "the instructions",
    "text": "the report",
    "markdown": "the edited report",
    "by": "your name",
    "words": "the number of words",
    "files": "the documents",
    "docs": "the documents",
    "max_cost": "the cost cap",
    "max_tokens": "the token cap",
    "max_time": "the time cap",
    "max_iter": "the cap on searches and reads",
    "include_domain": "the chosen domains",
    "include_domains": "the chosen domains",
    "exclude_domain": "the excluded domains",
    "exclude_domains": "the excluded domains",
    "model_timeout": "the server's time limit for the model",
    "model": "the server's model setting",
    "search": "the search sources",
    "since": "the earliest date",
}
# Where a name alone would not make a sentence, or the advice can be followed only in a terminal.
_PHRASES = {
    r"(?:[Tt]he|its) (--max-[a-z]+) cap": r"\1",
    r"ask as in --question": "ask a question such as",
    r": use --schema, or in Python a dict": ", not a list of names",
    r", or use --model none| --model none needs neither\.": "",
    r"Give --model, or edit the Markdown and use --from": "Edit the report yourself instead",
    r"Set a key or --model, or drop --schema": "Give the server a model's key",
    r"another (?:with )?--model": "another model for the server",
    r"(a free|another) --search": r"\1 search source",
    r"name one with --search": "choose a search source",
    r"a local file that is not under --docs": "a file that was not uploaded",
    r"under --docs": "among the documents",
    r"this server's max_\w+": "this server's cap",
}
_OPTION = re.compile(r"(?<!\S)--(?P<option>[a-z][a-z-]*)|^(?P<field>max_\w+)(?= may be at most)")
# By Pydantic's type of error.
_FAULTS = {
    "missing": "is missing",
    "string_too_short": "cannot be empty",
    "string_too_long": "may have at most {max_length:,} characters",
    "too_long": "may have at most {max_length:,} entries",
    "greater_than": "must be more than {gt:,g}",
    "greater_than_equal": "must be at least {ge:,}",
    "less_than_equal": "may be at most {le:,}",
    "int_parsing": "must be a whole number",
    "float_parsing": "must be a number",
    "finite_number": "must be a number",
    "literal_error": "must be {expected}",
    "extra_forbidden": "is not known to this server",
}


def for_people(message: str) -> str:
    """With words in place of each option of ours."""
    for phrase, words in _PHRASES.items():
        message = re.sub(phrase, words, message)
    return _OPTION.sub(_in_words, message)


def _in_words(found: re.Match[str]) -> str:
    name = _NAMES.get(found["field"] or found["option"].replace("-", "_"), found[0])
    before = found.string[: found.start()]
    return _capital(name) if not before or before.endswith((". ", "\n")) else name


def fault_for_people(fault: dict[str, Any]) -> str:
    """One of the `errors()` of a request that failed validation, as a sentence."""
    if fault["type"] == "value_error":
        return str(fault["msg"]).removeprefix("Value error, ")
    field = next((part for part in reversed(fault["loc"][1:]) if isinstance(part, str)), "request")
    name = _NAMES.get(field, f"the {field[:80].replace('_', ' ')}")
    wrong = _FAULTS.get(fault["type"], "is not valid").format_map(fault.get("ctx", {}))
    return f"{_capital(name)} {wrong}."


def unforeseen(error: Exception) -> str:
    """Without the error's own words, which nobody has screened."""
    return f"Unexpected {type(error).__name__}. Serve with --verbose for the details."


def report_for_people(report: Report) -> Report:
    """Only what code wrote is touched, since a claim may well be about some program's options."""
    report = report.model_copy(deep=True)
    report.account.errors = [*map(for_people, report.account.errors)]
    for problem in report.account.problems:
        problem.reason = for_people(problem.reason)
    for claim in report.claims:
        reword_unread(claim)
    return report


def reword_unread(claim: Sentence) -> None:
    """Why its sources could not be read."""
    if claim.verdict == "unverifiable":
        claim.reason = for_people(claim.reason)
    for citation in claim.citations:
        citation.unread = for_people(citation.unread)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
