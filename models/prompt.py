"""A prompt, in the parts that matter for caching and for fitting a window."""

from pydantic import BaseModel


class Prompt(BaseModel):
    """Sent as a system message (`instructions`), then a user message of the other parts.

    What repeats comes first, so that providers can cache it.
    """

    instructions: str  # the same for every call of its kind
    shared: list[str] = []  # the same for many calls of one run
    material: list[str] = []  # quoted items, best first; the last are left out to fit a window
    request: str
