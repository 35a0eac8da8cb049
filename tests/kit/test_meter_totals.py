"""The meter's totals equal what the model billed, where `accumulated_usage` does not."""

import random

import pytest
from strands import Agent
from strands.multiagent import GraphBuilder, Swarm

from helpers.kit import Meter, ToolCall, list_price, metered, scripted
from tests.kit.stranger import Stranger


def agent(name, books, *script):
    """Its model bills amounts that cannot be worked out from the request, and keeps its books."""

    def bill():
        books.append(tuple(random.Random(len(books)).sample(range(1, 5000), 2)))
        return books[-1]

    model = Stranger(scripted(*script or ["Done."]).rule, bill)
    return Agent(name=name, model=metered(model, price=list_price()), callback_handler=None)


def hand_to(name):
    return ToolCall("handoff_to_agent", {"agent_name": name, "message": "Yours."})


def ping_pong(books):
    return Swarm([agent(a, books, hand_to(b), "Sent.") for a, b in ("ab", "ba")])


def loop(first, second):
    builder = GraphBuilder().set_max_node_executions(20)
    builder.add_node(first, "first")
    builder.add_node(second, "second")
    builder.add_edge("first", "second")
    builder.add_edge("second", "first", lambda state: len(state.execution_order) < 6)
    return builder.set_entry_point("first").build()


def graph_loop(books):
    return loop(agent("writer", books), agent("reviewer", books))


def nested(books):
    """A swarm, and an agent with an agent for a tool, inside a graph's loop."""
    swarm = Swarm([agent("a", books, hand_to("b"), "Sent."), agent("b", books)])
    boss = agent("boss", books, ToolCall("helper", {"input": "Help."}), "Done.")
    boss.tool_registry.process_tools([agent("helper", books).as_tool()])
    return loop(swarm, boss)


@pytest.mark.parametrize(("build", "calls"), [(ping_pong, 40), (graph_loop, 6), (nested, 18)])
def test_the_meter_equals_the_models_own_books(build, calls):
    books = []
    with Meter() as meter:
        result = build(books)("task")
    sent, written = map(sum, zip(*books, strict=True))
    assert len(meter.calls) == len(books) == calls
    assert meter.by_agent()[["input_tokens", "output_tokens"]].sum().tolist() == [sent, written]
    assert meter.tokens == sent + written == result.invocation_context.usage["totalTokens"]
    assert meter.usd == pytest.approx((3 * sent + 15 * written) / 1e6)
    assert result.accumulated_usage["totalTokens"] != meter.tokens
