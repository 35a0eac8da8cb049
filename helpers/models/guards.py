"""Two changes to a kernel that keep it from spending what nobody chose to spend."""

import inspect
import signal
import threading
from types import FrameType
from typing import Any

from strands.models import Model

from helpers.errors import CourseError
from helpers.kit import Meter


def stop_on_interrupt(meter: Meter) -> None:
    """Have Jupyter's stop button, or Ctrl-C, stop the meter. ipykernel undoes this after each cell.

    The SDK runs an agent in a thread of its own, which never hears of the interrupt and would go
    on calling the model to the end of its run.
    """

    def stop(number: int, frame: FrameType | None) -> None:
        meter.stop()
        signal.default_int_handler(number, frame)

    is_main = threading.current_thread() is threading.main_thread()
    if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, stop)


def refuse_unchosen_models() -> None:
    """Patch the SDK so that it builds no model by itself. One that your own code builds is allowed.

    It does so for an `Agent` with no model, and the workflow tool for a `model_provider`. Such a
    model would reach its provider with no meter and no cap, and the SDK has no setting against it.
    """

    def new(kind: type[Model], *_args: Any, **_kwargs: Any) -> Model:
        builder = inspect.currentframe().f_back.f_globals.get("__name__", "")  # type: ignore[union-attr]
        if builder.startswith(("strands.", "strands_tools.")):
            raise CourseError(
                f"Strands was about to build a {kind.__name__} by itself, which would spend money "
                "outside the course's cap. Give the agent a model object: Agent(model=model, ...)."
            )
        return object.__new__(kind)

    Model.__new__ = staticmethod(new)  # type: ignore[assignment]
