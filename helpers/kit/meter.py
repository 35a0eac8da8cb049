"""The meter: one record for each model call that a block of code caused."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Self, cast

from opentelemetry import context
from strands import Agent
from strands.telemetry import get_tracer
from strands.types.exceptions import ContextWindowOverflowException, RetryableModelException
lazy import pandas as pd

from .caps import Cap
from .errors import Stopped
from .request import Reply, Request

# Open meters travel in OpenTelemetry's context. It follows asyncio tasks as a context variable
# does, and Strands has it follow threads and thread pools too.
_OPEN = context.create_key("open meters")
_SDK_TRIES_AGAIN = (RetryableModelException, ContextWindowOverflowException)


@dataclass(frozen=True)
class Call:
    agent: str
    model: str
    request: Request
    reply: Reply
    input_tokens: int  # Cached ones too.
    output_tokens: int
    usd: float | None  # None when the model has no price.
    basis: str  # What the dollars rest on, in the words of the bill.
    start: float
    end: float
    error: str | None = None
    simulated: bool = False
    replayed: bool = False
    estimated: bool = False  # A real model reported no usage for this call.
    cut: bool = False  # The reply reached the token limit.

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Meter:
    """Records the calls to metered models that `with Meter() as meter:` causes, and no others.

    Once `cap_usd` is spent, the next call raises `CapReached`. `cap_tokens` does the same for
    models that have no price. With `apart`, the calls stay off the bills of the meters around
    this one, though those meters' caps still hold.
    """

    def __init__(
        self, cap_usd: float | None = None, *, cap_tokens: int | None = None, apart: bool = False
    ) -> None:
        self.dollar_cap = self.token_cap = None
        if cap_usd is not None:
            self.dollar_cap = Cap(cap_usd, "${spent:,.4f} spent of ${limit:,g}")
        if cap_tokens is not None:
            wording = "{spent:,.0f} tokens used of {limit:,.0f}, the cap for models with no price"
            self.token_cap = Cap(cap_tokens, wording)
        self.apart = apart
        self.stopped = False
        self._calls: list[Call] = []
        self._problems: list[Exception] = []
        self._in_flight: set[Flight] = set()
        self._retrying: dict[Agent, Exception] = {}  # Problems that a retry may yet cure.

    def __enter__(self) -> Self:
        get_tracer()  # Its first use is what makes threads inherit the context.
        context.attach(context.set_value(_OPEN, (*open_meters(), self)))
        return self

    def __exit__(self, *exception: object) -> None:
        # Not `detach`, whose token would tie the meter to one task at a time.
        meters = list(open_meters())
        if self in meters:
            del meters[-1 - meters[::-1].index(self)]
        context.attach(context.set_value(_OPEN, tuple(meters)))

    def stop(self) -> None:
        """Drop the calls in flight, and refuse any more. Safe in any thread or signal handler."""
        self.stopped = True
        for flight in list(self._in_flight):
            flight.stop()
        for agent in list(self._retrying):
            agent.cancel()

    @property
    def problems(self) -> list[Exception]:
        """Why calls failed or were refused, once for each cause, even if a pattern hid it.

        Scripted failures are left out, and so are those that a retry cured.
        """
        errors = [*self._problems, *self._retrying.values()]
        return [*{str(error).partition("\n")[0]: error for error in errors}.values()]

    def claim_problems(self) -> None:
        """Take this meter's problems off the meters that are open, which would show them again."""
        for outer in open_meters():
            if outer is not self:
                outer._problems = [each for each in outer._problems if each not in self._problems]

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
        """For a table, where 0 would make a model with no price look free."""
        return self.usd if all(call.usd is not None for call in self._calls) else math.nan

    def frame(self) -> pd.DataFrame:
        """A row for each call. `start` and `end` are seconds since the first call started."""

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

    def table(self) -> pd.DataFrame:
        """The bill, call by call."""
        return self.frame()[["agent", "input_tokens", "output_tokens", "usd"]]

    def by_agent(self) -> pd.DataFrame:
        """The bill by agent, in alphabetical order so that parallel runs read the same."""
        calls = self.table().assign(calls=1)
        columns = ["calls", "input_tokens", "output_tokens", "usd"]
        return calls.groupby("agent")[columns].sum(min_count=1)

    def __repr__(self) -> str:
        """Money that was spent is never added to money that was not."""
        by_basis: dict[str, list[Call]] = {}
        for call in self._calls:
            by_basis.setdefault(f"{call.model}: {call.basis}", []).append(call)
        bills = [
            f"{_total(calls)} ({basis}{_caveats(calls)})"
            for basis, calls in sorted(by_basis.items())
        ]
        return " and ".join(bills) or _total([])


def open_meters() -> tuple[Meter, ...]:
    """From the outermost in."""
    return cast(tuple[Meter, ...], context.get_value(_OPEN) or ())


def note_problem(error: Exception) -> None:
    """Add to the open meters' `problems`."""
    for meter in open_meters():
        meter._problems.append(error)


class Flight:
    """One call from start to end, with the meters that were open as it started."""

    def __init__(self, agent: Agent | None, *more: Meter) -> None:
        self.agent = agent
        self.meters = list(dict.fromkeys([*more, *open_meters()]))
        self._loop = asyncio.get_running_loop()
        self._waiter: asyncio.Task[object] | None = None
        self._stopped = False

    def __enter__(self) -> Self:
        for meter in self.meters:
            meter._in_flight.add(self)
            self._stopped |= meter.stopped
        return self

    def __exit__(self, *exception: object) -> None:
        for meter in self.meters:
            meter._in_flight.discard(self)

    async def unless_stopped[Result](self, work: Callable[[], Awaitable[Result]]) -> Result:
        if not self._stopped:
            self._waiter = waiter = asyncio.current_task(self._loop)
            try:
                return await work()
            except asyncio.CancelledError:
                if not (self._stopped and waiter):
                    raise
                waiter.uncancel()
            finally:
                self._waiter = None
        raise Stopped("The run was stopped, so it calls its model no more.")

    def stop(self) -> None:
        if not self._stopped:
            self._stopped = True
            self._loop.call_soon_threadsafe(lambda: self._waiter and self._waiter.cancel())

    def record(self, call: Call) -> None:
        for meter in reversed(self.meters):
            meter._calls.append(call)
            if meter.apart:
                break
        if self.agent and not call.error:
            for meter in self.meters:
                meter._retrying.pop(self.agent, None)

    def note(self, error: Exception) -> None:
        for meter in self.meters:
            if self.agent and isinstance(error, _SDK_TRIES_AGAIN):
                meter._retrying[self.agent] = error
            else:
                meter._problems.append(error)


def _total(calls: list[Call]) -> str:
    tokens, prices = sum(c.tokens for c in calls), [c.usd for c in calls if c.usd is not None]
    total = f"{len(calls):,} model call{'s' * (len(calls) != 1)}, {tokens:,} tokens"
    return f"{total}, ${math.fsum(prices):,.4f}" if prices else total


def _caveats(calls: list[Call]) -> str:
    counts = {
        "failed": sum(bool(call.error) and not call.simulated for call in calls),
        "cut at the token limit": sum(call.cut for call in calls),
        "with estimated tokens": sum(call.estimated for call in calls),
    }
    return "".join(f"; {count:,} {what}" for what, count in counts.items() if count)
