"""A person's decision on a flagged claim, recorded in the run's report."""

import getpass
from datetime import UTC, datetime

from environment.secrets import redact
from environment.variables import Variables
from formats.inline import plain_line
from formats.markdown import to_markdown
from models.errors import SettingsError
from models.report import FLAGGED, Acceptance, FieldValue, Report, Sentence
from models.result import RunResult

LONGEST_NOTE = 500
LONGEST_NAME = 100


def new_acceptance(note: str, by: str | None, variables: Variables) -> Acceptance:
    note, by = (
        plain_line(redact(each, variables)) for each in (note, _user() if by is None else by)
    )
    if not 0 < len(note) <= LONGEST_NOTE:
        raise SettingsError(f"Say why in a note of 1 to {LONGEST_NOTE} characters.")
    if not 0 < len(by) <= LONGEST_NAME:
        raise SettingsError(f"Say who accepts it, in 1 to {LONGEST_NAME} characters.")
    return Acceptance(by=by, at=datetime.now(UTC).replace(microsecond=0), note=note)


def record_acceptance(result: RunResult, claim_id: str, acceptance: Acceptance | None) -> None:
    """None takes an acceptance back."""
    assert result.document
    claim = _claim(result.document, claim_id)
    if acceptance is None and claim.acceptance is None:
        raise SettingsError(f"The claim {claim_id} has not been accepted.")
    if claim.verdict not in FLAGGED:
        raise SettingsError(f"The claim {claim_id} is {claim.verdict}, so it needs no acceptance.")
    claim.acceptance = acceptance
    result.claims, result.fields = result.document.claims, result.document.fields
    result.report = to_markdown(result.document)


def claims_by_id(report: Report) -> dict[str, Sentence | FieldValue]:
    """A typed field goes by its name."""
    fields = {name: field for name, field in report.fields.items() if field.verdict}
    return {claim.id: claim for claim in report.claims} | fields


def _claim(report: Report, claim_id: str) -> Sentence | FieldValue:
    if claim := claims_by_id(report).get(claim_id):
        return claim
    raise SettingsError(
        f"The report has no claim {claim_id!r}. `research accept RUN_ID` lists the flagged ones."
    )


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""
