"""How storage can stop a run."""

from models.errors import RunError


class StoreError(RunError):
    """The store cannot be read or written."""


class RunBusyError(RunError):
    """Someone else is carrying the run out."""

    def __init__(self, run_id: str) -> None:
        super().__init__(f"Run {run_id} is already running. Wait for it to end, or stop it first.")


class RunTakenError(StoreError):
    """A process that seemed dead woke up to find its run in other hands."""

    def __init__(self, run_id: str) -> None:
        super().__init__(f"Run {run_id} was taken over or deleted by another process.")
