"""The course's simulated clock: how long calls would take, worked out from their tokens."""

from collections.abc import Collection, Iterable
from typing import NamedTuple, Protocol


class Timed(Protocol):
    """A meter's `Call`, or anything else that says this much about one."""

    @property
    def agent(self) -> str: ...
    @property
    def input_tokens(self) -> int: ...
    @property
    def output_tokens(self) -> int: ...


class TimedInTurn(Timed, Protocol):
    @property
    def turn(self) -> int: ...


class Timing(NamedTuple):
    """Assumed, never measured. A turn that takes longer than `timeout` is counted, not cut off."""

    per_call: float = 0.5
    per_input_token: float = 0.0002
    per_output_token: float = 0.012
    timeout: float = 8.0

    def of_call(self, call: Timed) -> float:
        return (
            self.per_call
            + call.input_tokens * self.per_input_token
            + call.output_tokens * self.per_output_token
        )

    def of_turns(self, calls: Iterable[TimedInTurn], turns: int) -> list[float]:
        """The seconds that each turn takes. Its calls depend on each other, so they add up."""
        seconds = [0.0] * turns
        for call in calls:
            seconds[call.turn - 1] += self.of_call(call)
        return seconds

    def critical_path(self, calls: Iterable[Timed], side_by_side: Collection[str] = ()) -> float:
        """A call waits for all that began before it, except those of the agents beside its own."""
        finished: dict[str, float] = {}
        for call in calls:
            beside = {*side_by_side} - {call.agent} if call.agent in side_by_side else set()
            start = max((end for agent, end in finished.items() if agent not in beside), default=0)
            finished[call.agent] = start + self.of_call(call)
        return max(finished.values(), default=0)
