"""The meter: one record for each model call, whichever agent, thread or pattern made it."""

import math
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from helpers.errors import CourseError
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
    replayed: bool = False
    estimated: bool = False  # A real model reported no usage for this call.
    cut: bool = False  # The reply reached the token limit.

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
        self._problems: dict[str, CourseError] = {}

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

    def note_problem(self, error: CourseError) -> None:
        self._problems.setdefault(str(error).partition("\n")[0], error)

    @property
    def problems(self) -> list[CourseError]:
        """Why real or replayed calls failed, once for each cause, even if a pattern hid it."""
        return list(self._problems.values())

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

    @property
    def usd_or_nan(self) -> float:
        """For a table, where 0 would make a model with no list price look free."""
        return self.usd if all(call.usd is not None for call in self._calls) else math.nan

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
        """Money that was spent is never added to money that was not."""
        by_basis: dict[str, list[Call]] = {}
        for call in self._calls:
            by_basis.setdefault(_basis(call), []).append(call)
        bills = [
            f"{_total(calls)} ({basis}{_caveats(calls)})"
            for basis, calls in sorted(by_basis.items())
        ]
        return " and ".join(bills) or _total([])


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


def _total(calls: list[Call]) -> str:
    tokens, prices = sum(c.tokens for c in calls), [c.usd for c in calls if c.usd is not None]
    total = f"{len(calls):,} model call{'s' * (len(calls) != 1)}, {tokens:,} tokens"
    return f"{total}, ${math.fsum(prices):,.4f}" if prices else total


def _basis(call: Call) -> str:
    if call.simulated:
        return "stand-in: estimated at Claude Sonnet prices, nothing spent"
    price = "no list price" if call.usd is None else "at list prices"
    return f"{call.model}: {price}" + ", replayed, nothing spent" * call.replayed


def _caveats(calls: list[Call]) -> str:
    counts = {
        "failed": sum(bool(call.error) and not call.simulated for call in calls),
        "cut at the token limit": sum(call.cut for call in calls),
        "with estimated tokens": sum(call.estimated for call in calls),
    }
    return "".join(f"; {count:,} {what}" for what, count in counts.items() if count)
