"""Scripted swarm members that pass the work along a route you choose, for lesson 05."""

import itertools
from collections.abc import Sequence

from strands import Agent

from helpers.kit import Request, ToolCall, scripted


def agents_following(
    route: Sequence[str], messages: Sequence[str] = ("Over to you.",)
) -> list[Agent]:
    """Agents for one run of a Swarm, who take their turns in the order of `route`.

    The handoffs carry `messages` in turn, starting again when those run out.
    """
    handoffs = zip(route[1:], itertools.cycle(messages))

    def take_turn(_request: Request) -> ToolCall | str:
        for name, message in handoffs:
            return ToolCall("handoff_to_agent", {"agent_name": name, "message": message})
        return "The notes are ready."

    model = scripted(take_turn, "Handed over.")
    return [Agent(name=name, model=model, callback_handler=None) for name in dict.fromkeys(route)]
