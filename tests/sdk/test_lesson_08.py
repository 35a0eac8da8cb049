"""What 08 More architectures says of the SDK."""

import threading

from strands import Agent, tool
from strands.multiagent import GraphBuilder

from helpers.kit import Meter, ToolCall, scripted


def agent(name, *replies, tools=()):
    model = scripted(*replies or [f"{name}'s work"])
    return Agent(name=name, model=model, tools=list(tools), callback_handler=None)


def run_graph(agents, edges):
    builder = GraphBuilder()
    for node in agents:
        builder.add_node(node, node.name)
    for edge in edges:
        builder.add_edge(*edge)
    with Meter() as meter:
        builder.set_max_node_executions(3).build()("The task.")
    return meter


def test_a_stage_gets_the_task_and_only_the_stage_before_it():
    prompt = run_graph(map(agent, "abc"), ["ab", "bc"]).of("c")[0].request.prompt
    assert prompt.startswith("Original Task: The task.")
    assert "\nInputs from previous nodes:" in prompt
    assert "b's work" in prompt
    assert "a's work" not in prompt


def test_nodes_with_no_incoming_edge_run_together_and_their_join_runs_once():
    both_running = threading.Barrier(2, timeout=30)

    @tool
    def meet() -> int:
        """Wait for the other worker."""
        return both_running.wait()

    workers = [agent(name, ToolCall("meet"), f"{name}'s work", tools=[meet]) for name in "ab"]
    (join,) = run_graph([*workers, agent("c")], ["ac", "bc"]).of("c")
    assert not both_running.broken
    assert join.request.prompt.index("a's work") < join.request.prompt.index("b's work")


def test_one_limit_bounds_every_level_of_a_hierarchy():
    def lead(name, report):
        return agent(
            name, ToolCall(report.name, {"input": "Go."}), "Done.", tools=[report.as_tool()]
        )

    with Meter() as meter:
        result = lead("top", lead("middle", agent("bottom")))("Go.", limits={"turns": 3})
    assert [call.agent for call in meter.calls] == ["top", "middle", "bottom"]
    assert result.stop_reason == "limit_turns"
