"""A prompt, in the parts that matter for caching and for fitting a window."""

from pydantic import BaseModel


class Prompt(BaseModel):
    """Sent as a system message (`instructions`), then a user message (`material`, `request`)."""

    instructions: str  # the same for every call of its kind, so that providers can cache it
    request: str
    material: list[str] = []  # quoted items, best first; the last are left out to fit a window
