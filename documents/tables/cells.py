"""Cells that carry their value or emphasis, and a limit on the cells that a file expands to."""

from typing import Any

from models.errors import UnreadableError

SAMPLE_ROWS = 50
_FREE_CELLS = 2_000_000
_CELLS_FOR_EACH_STORED = 50


class Typed(str):
    """How a workbook's number, date or truth value reads, with its value and Excel's format."""

    __slots__ = ("number_format", "value")
    value: Any
    number_format: str


class Emphasised(str):
    """Text that is set off as a header's is."""

    __slots__ = ()


class CellAllowance:
    """A few bytes can ask for any number of cells, by a span, a repeat or a far address."""

    def __init__(self) -> None:
        self._left = _FREE_CELLS

    def spend(self, cells: int, stored: int = 0) -> None:
        """`stored` cells are written out in the file, and earn room for more."""
        self._left += stored * _CELLS_FOR_EACH_STORED - cells
        if self._left < 0:
            raise UnreadableError("too large: its tables span or repeat millions of cells")
