"""A limit on spending that holds when agents run side by side."""

import asyncio
import math
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from .errors import CapReached

_lock = threading.Lock()  # One for all caps, because a call has to fit several at once.


@dataclass(eq=False)
class Cap:
    """Lets a call start only if the cap holds even when every call in flight costs its most.

    So the total passes the cap by less than the cost of the last call to start. A call that might
    still fit waits for those in flight; it is refused only once the cap is really spent.
    """

    limit: float
    wording: str  # With {spent} and {limit}.
    cure: str = "Give the Meter a higher cap."
    patience: float = 300  # Seconds. A blocked event loop can keep a call in flight for ever.
    spent: float = 0.0
    held: list[float] = field(default_factory=list)
    last_settled: float = 0.0

    def __post_init__(self) -> None:
        if not (isinstance(self.limit, int | float) and self.limit >= 0):
            raise ValueError(f"A cap is a number, 0 or more, and not {self.limit!r}.")

    def refusal(self, cause: str) -> CapReached:
        return CapReached(f"{cause}: {self}. {self.cure}")

    def __str__(self) -> str:
        return self.wording.format(spent=self.spent, limit=self.limit)


async def reserve(most: Mapping[Cap, float]) -> None:
    """Wait until a call that may cost each cap this much can start."""
    began = time.monotonic()
    while full := _reserve_or_find_full(most):
        if time.monotonic() - max(began, full.last_settled) > full.patience:
            raise full.refusal("Calls that have not finished may use up the spending cap")
        await asyncio.sleep(0.01)  # Callers are on many event loops, so they poll.


def settle(most: Mapping[Cap, float], cost: Mapping[Cap, float]) -> None:
    with _lock:
        for cap, amount in most.items():
            cap.held.remove(amount)
            cap.spent += cost[cap]
            cap.last_settled = time.monotonic()


def _reserve_or_find_full(most: Mapping[Cap, float]) -> Cap | None:
    with _lock:
        for cap in most:
            if cap.spent >= cap.limit:
                raise cap.refusal("The spending cap stopped this run")
        for cap in most:
            if cap.spent + math.fsum(cap.held) >= cap.limit:
                return cap
        for cap, amount in most.items():
            cap.held.append(amount)
    return None
