"""What can go wrong, sorted by what it costs. Each message names the cause and the remedy."""

from models.report import StopReason


class ResearchError(RuntimeError):  # LangGraph's server hides the message of a plain Exception
    """A failure that a user can read and act on."""


class SettingsError(ResearchError):
    """Wrong usage or settings, found before anything is spent."""


class NoReportError(SettingsError):
    """A stored run lacks the report that was to be saved or followed up."""


class RunError(ResearchError):
    """The whole run cannot go on until someone steps in: a key, credit, a server or the disk."""


class ModelUnavailableError(RunError):
    """The model failed for good, so later calls would fail too."""


class ModelCallError(ResearchError):
    """One model call gave nothing usable. Others may still work."""

    def __init__(self, message: str, *, may_pass: bool = False) -> None:
        super().__init__(message)
        self.may_pass = may_pass  # the service was at fault, so the same call may work later


class CapReachedError(ResearchError):
    """Going on would pass one of the run's caps."""

    def __init__(self, reason: StopReason) -> None:
        super().__init__(f"The run reached its --{reason.replace('_', '-')} cap.")
        self.reason = reason


class UnreadableError(ResearchError):
    """One page or file gave no usable text. The message is the reason alone."""

    may_pass = False  # whether the fault may be temporary
