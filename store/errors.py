"""What the store can refuse, or fail to do."""

from models.errors import RunError, SettingsError


class StoreError(RunError):
    """The store cannot be read or written."""


class RunBusyError(RunError):
    """Someone else is carrying the run out."""

    def __init__(self, run_id: str) -> None:
        super().__init__(f"Run {run_id} is already running. Wait for it to end, or stop it first.")


class RunTakenError(StoreError):
    """Another process took the run while this one was frozen or cut off."""

    def __init__(self, run_id: str) -> None:
        super().__init__(f"Run {run_id} was taken over or deleted by another process.")


def unknown_run(run_id: str) -> SettingsError:
    return SettingsError(f"There is no run {run_id!r}. `research runs` lists the stored ones.")
