"""Make Jupyter's stop button, or Ctrl-C, stop the spending.

The SDK runs an agent in a thread of its own, which never hears of the interrupt and would go on
calling the model to the end of its run.
"""

import asyncio
import signal
import threading
from collections.abc import Awaitable
from types import FrameType

from helpers.models.exchange import ModelError

_interrupted = threading.Event()


def watch() -> None:
    """Forget any earlier interrupt, and note the next. ipykernel undoes this after each cell."""
    _interrupted.clear()
    is_main = threading.current_thread() is threading.main_thread()
    if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _note_interrupt)


def _note_interrupt(number: int, frame: FrameType | None) -> None:
    _interrupted.set()
    signal.default_int_handler(number, frame)


async def unless_interrupted(work: Awaitable[None]) -> None:
    task = asyncio.ensure_future(work)
    try:
        while not (task.done() or _interrupted.is_set()):
            await asyncio.wait([task], timeout=0.1)
    finally:
        task.cancel()
        await asyncio.wait([task])  # So that what it has spent is on the bill.
    if task.cancelled():
        raise ModelError("The run was interrupted, so it calls the real model no more.")
    task.result()
