"""What a catalogue, or a paper's own page, says of a scholarly paper."""

from typing import Literal, Self

from pydantic import BaseModel

VenueKind = Literal["", "journal", "conference"]
MOST_AUTHORS = 100
_MOST_NAMED = 3


class Paper(BaseModel):
    authors: list[str] = []  # each as "Ada Lovelace" or "Lovelace, Ada"
    year: int | None = None
    venue: str = ""
    venue_kind: VenueKind = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""  # such as "12-34"
    doi: str = ""  # such as "10.1000/182"
    retracted: bool = False  # or withdrawn; false where that is not known
    copies: list[str] = []  # addresses that may hold its full text, best first

    @property
    def byline(self) -> str:
        if len(self.authors) > _MOST_NAMED:
            return f"{self.authors[0]} et al."
        return ("; " if any("," in name for name in self.authors) else ", ").join(self.authors)

    def completed_by(self, other: Self | None) -> Self:
        """With what only the other knows, and the copies of both."""
        if other is None:
            return self
        lacking = {name: value for name, value in other if not getattr(self, name)}
        copies = [*dict.fromkeys(self.copies + other.copies)]
        return self.model_copy(update=lacking | {"copies": copies})
