"""The meter: one record for each model call, whichever agent, thread or pattern made it."""

import math
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from helpers.models.request import Reply, Request

if TYPE_CHECKING:
    import pandas as pd

# Process-wide rather than a context variable, because the workflow tool's threads inherit none.
_open_meters: list["Meter"] = []
_lock = threading.Lock()


@dataclass(frozen=True)
class Call:
    agent: str
    model: str
    request: Request
    reply: Reply
    input_tokens: int
    output_tokens: int
    usd: float | None  # None when the model has no list price.
    start: float
    end: float
    simulated: bool
    error: str | None = None

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Meter:
    """Records the model calls that start inside `with Meter() as meter:`.

    Calls go under their agent's name. For agents that have none, such as the workflow tool's,
    `names` maps a system prompt to a name.
    """

    def __init__(self, names: Mapping[str, str] | None = None) -> None:
        self._names = dict(names or {})
        self._calls: list[Call] = []

    def __enter__(self) -> Self:
        with _lock:
            _open_meters.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        with _lock:
            _open_meters.remove(self)

    def record(self, call: Call) -> None:
        name = self._names.get(call.request.system)
        self._calls.append(replace(call, agent=name) if name else call)

    @property
    def calls(self) -> list[Call]:
        """In the order in which they started."""
        return sorted(self._calls, key=lambda call: call.start)

    def of(self, agent: str) -> list[Call]:
        return [call for call in self.calls if call.agent == agent]

    @property
    def tokens(self) -> int:
        return sum(call.tokens for call in self._calls)

    @property
    def usd(self) -> float:
        """The total of the calls that have a price."""
        return math.fsum(call.usd or 0.0 for call in self._calls)

    def frame(self) -> "pd.DataFrame":
        """A row for each call. `start` and `end` are seconds since the first call started."""
        import pandas as pd  # The commands never need it.

        calls = self.calls
        zero = calls[0].start if calls else 0.0
        rows = [
            (c.agent, str(c.request), str(c.reply), c.input_tokens, c.output_tokens, c.usd)
            for c in calls
        ]
        columns = ["agent", "sent", "reply", "input_tokens", "output_tokens", "usd"]
        return (
            pd.DataFrame(rows, columns=columns, index=pd.RangeIndex(1, len(rows) + 1, name="call"))
            .astype({"usd": float})
            .assign(
                start=[call.start - zero for call in calls],
                end=[call.end - zero for call in calls],
                error=[call.error or "" for call in calls],
            )
        )

    def table(self) -> "pd.DataFrame":
        """The bill, call by call."""
        return self.frame()[["agent", "input_tokens", "output_tokens", "usd"]]

    def by_agent(self) -> "pd.DataFrame":
        """The bill by agent, in alphabetical order so that parallel runs read the same."""
        calls = self.table().assign(calls=1)
        columns = ["calls", "input_tokens", "output_tokens", "usd"]
        return calls.groupby("agent")[columns].sum(min_count=1)

    def __repr__(self) -> str:
        calls = self._calls
        bill = f"{len(calls):,} model call{'s' * (len(calls) != 1)}, {self.tokens:,} tokens"
        if not calls:
            return bill
        if any(call.usd is not None for call in calls):
            bill += f", ${self.usd:,.4f}"
        return f"{bill} ({'; '.join(sorted({_basis(call) for call in calls}))})"


def open_meters() -> list[Meter]:
    with _lock:
        return list(_open_meters)


@contextmanager
def hidden_from_open_meters() -> Iterator[None]:
    """Keep the calls of a `with` block off the bills that are already running."""
    with _lock:
        hidden, _open_meters[:] = list(_open_meters), []
    try:
        yield
    finally:
        with _lock:
            _open_meters[:0] = hidden


def _basis(call: Call) -> str:
    if call.simulated:
        return "stand-in: estimated at Claude Sonnet prices, nothing spent"
    return f"{call.model}: {'no list price' if call.usd is None else 'at list prices'}"
