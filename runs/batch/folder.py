"""A folder as a batch's input: one row for each file, which is researched from that file alone."""

import hashlib
from collections.abc import Collection
from pathlib import Path

from documents.files import FoundFiles, reason_for
from documents.limits import MAX_FILE_BYTES
from documents.options import ReadingOptions
from environment.secrets import mask_secrets
from environment.variables import Variables
from models.errors import SettingsError
from models.settings import Settings
from runs.batch.questions import MOST_ROWS, BatchRow, Questions, filled_in, placeholders_in

FILE_COLUMN = "file"
_OTHER_KIND = "Files of this kind are not read. If it holds text, name its kind in --doc-types."


def read_folder(
    folder: Path,
    template: str | None,
    settings: Settings,
    variables: Variables,
    leave_out: Collection[Path] = (),
) -> Questions:
    """`template` is the question, in which {file} stands for the file's name. It blocks."""
    template = template or question_for(settings)
    names = placeholders_in(template)
    if unknown := [name for name in names if name.strip().lower() != FILE_COLUMN]:
        raise SettingsError(f"There is no column {{{unknown[0]}}}. A folder has only {{file}}.")
    options = ReadingOptions.of(settings, variables)
    root, found = folder.resolve(), FoundFiles([folder], options)
    faults = dict.fromkeys(found.files, "") | dict.fromkeys(found.of_other_kinds, _OTHER_KIND)
    faults |= {Path(each.subject): f"It cannot be read: {each.reason}." for each in found.unlisted}
    paths = sorted(faults.keys() - {each.resolve() for each in leave_out})
    if not any(path in found.files for path in paths):
        problems = [each.reason for each in (*found.unlisted, *found.passed_over)]
        raise SettingsError(" ".join([f"{folder} holds no file to read.", *problems]))
    if len(paths) > MOST_ROWS:
        raise SettingsError(f"{folder} has over {MOST_ROWS:,} files, a batch's limit: split it.")
    rows = []
    for path in paths:
        name = path.relative_to(root).as_posix()
        shown = mask_secrets(name.encode(errors="replace").decode(), options.secrets)
        if fault := faults[path] or ("Its name is not valid text. Rename it." * (shown != name)):
            rows.append(BatchRow([shown], "", fault))
        else:
            rows.append(with_files(filled_in([name], template, dict.fromkeys(names, 0)), [path]))
    return Questions([FILE_COLUMN], rows)


def with_files(row: BatchRow, paths: Collection[Path]) -> BatchRow:
    """The row, researched from these files or folders. It is a new row once a file changes."""
    try:
        return row._replace(docs=tuple(paths), digests=tuple(map(_digest, paths)))
    except OSError as error:
        return BatchRow(row.cells, "", f"Its file cannot be read: {reason_for(error)}.")


def _digest(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:  # which its run will refuse
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def question_for(settings: Settings) -> str:
    """Without the file's name, whose figures a value could otherwise rest on as the user's own."""
    if not settings.output_schema:
        raise SettingsError(
            'Say what to find in each file: --columns "party, fee: number", --schema or --question.'
        )
    names = ", ".join(settings.wanted_fields).replace("{", "{{").replace("}", "}}")
    if settings.lists_rows:
        return f"List every item in this document, each with: {names}."
    return f"What does this document give for: {names}?"
