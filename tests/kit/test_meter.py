from concurrent.futures import ThreadPoolExecutor

import pytest
from strands import Agent, tool
from strands.multiagent import GraphBuilder

from helpers.kit import Meter, ToolCall, scripted


def agent(name, model=None, **options):
    return Agent(name=name, model=model or scripted("ok"), callback_handler=None, **options)


def test_a_call_is_priced_as_sonnet_and_labelled_an_estimate():
    with Meter() as meter:
        agent("a", scripted("x" * 400))("y" * 4000)
    row = meter.frame().loc[1]
    assert (row.agent, row.input_tokens, row.output_tokens) == ("a", 1000, 100)
    assert row.usd == pytest.approx(1000 * 3e-6 + 100 * 15e-6)
    assert "y" * 4000 in row.sent and row.reply == "x" * 400
    assert "estimated" in repr(meter)


def test_parallel_nodes_keep_their_own_names_across_tool_calls():
    @tool
    def ping() -> str:
        """Answer."""
        return "pong"

    model = scripted(ToolCall("ping"), "done", delay=0.01)
    builder = GraphBuilder().set_max_node_executions(9)
    for name in "abcde":
        builder.add_node(agent(name, model, system_prompt=name, tools=[ping]), name)
    with Meter() as meter:
        builder.build()("Go.")
    assert len(meter.calls) == 10
    assert all(call.agent == call.request.system for call in meter.calls)


def test_an_agent_hidden_in_a_plain_tool_is_counted():
    @tool
    def ask() -> str:
        """Ask the specialist."""
        return str(agent("inner")("Help."))

    with Meter() as meter:
        result = agent("outer", scripted(ToolCall("ask"), "done"), tools=[ask])("Go.")
    assert [call.agent for call in meter.calls] == ["outer", "inner", "outer"]
    hidden = meter.tokens - result.metrics.accumulated_usage["totalTokens"]
    assert hidden == meter.of("inner")[0].tokens


def test_threads_lose_no_calls():
    with Meter() as meter, ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda n: agent(f"agent {n}")("Go."), range(40)))
    assert meter.by_agent().calls.tolist() == [1] * 40
    assert meter.tokens == sum(r.metrics.accumulated_usage["totalTokens"] for r in results)


def test_each_meter_holds_only_its_own_block():
    reused = agent("a")
    with Meter() as outer:
        reused("One.")
        with Meter() as inner:
            reused("Two.")
    reused("Three.")
    assert [call.request.prompt for call in outer.calls] == ["One.", "Two."]
    assert [call.request.prompt for call in inner.calls] == ["Two."]
    assert len(outer.calls[0].request.messages) == 1


def test_a_nameless_agent_is_called_agent():
    with Meter() as meter:
        agent(None)("Go.")
    assert [call.agent for call in meter.calls] == ["agent"]


def test_an_empty_meter_gives_empty_tables():
    assert Meter().frame().empty and Meter().by_agent().empty
    assert repr(Meter()) == "0 model calls, 0 tokens"
