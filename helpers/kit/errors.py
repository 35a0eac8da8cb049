"""The kit's errors. Each names a cause and a cure, so Jupyter shows it with no traceback."""

from strands.types.exceptions import EventLoopException


class ModelError(EventLoopException):
    """A model call failed. `detail` may quote a provider, so it is never stored.

    The base class stops the SDK from wrapping the error when it is raised after a tool call.
    """

    def __init__(self, advice: str, detail: str = "") -> None:
        Exception.__init__(self, f"{advice}\n{detail}".strip())
        self.advice, self.detail = advice, detail
        self.original_exception, self.request_state = self, {}

    def _render_traceback_(self) -> list[str]:
        return [f"{type(self).__name__}: {self}"]


class Refused(ModelError):
    """The call was not sent, so it cost nothing."""


class CapReached(Refused):
    """A meter's cap is spent."""


class Stopped(Refused):
    """`Meter.stop()` was called."""


class RecordingError(Refused):
    """A recording cannot be read or written."""


class NotRecorded(RecordingError):
    """A replay was sent a request that its recording lacks."""
