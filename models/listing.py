"""The rows that a run has found for a list, before their cells are checked."""

from pydantic import BaseModel, JsonValue


class CellCandidate(BaseModel):
    """A value that some passages are said to give for a cell."""

    value: JsonValue
    passage_ids: list[str] = []
    calculation: str | None = None


class ListedItem(BaseModel):
    """A cell has several candidates where passages disagree, and none where `missing` says why."""

    name: str
    cells: dict[str, list[CellCandidate]] = {}
    missing: dict[str, str] = {}


class Listing(BaseModel):
    items: dict[str, ListedItem] = {}  # by their names, in a form that ignores case and punctuation
    passages_read: list[str] = []  # ids
