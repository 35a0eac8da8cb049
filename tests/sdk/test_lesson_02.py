"""What lesson 02 says about a Graph."""

import pytest
from strands import Agent
from strands.multiagent import GraphBuilder, Status
from strands.multiagent.base import NodeResult

from helpers.kit import CodeNode, Meter, ToolCall, scripted, why_stopped
from helpers.releases.graph import Verdict, breaking_check


def builder_of(*edges, delay=0.0, **executors):
    """Edges are pairs of letters. The first letter is the entry point."""
    builder = GraphBuilder().set_max_node_executions(5)
    for name in dict.fromkeys("".join(edges)):
        agent = Agent(scripted(f"From {name}.", delay=delay), name=name, callback_handler=None)
        builder.add_node(executors.get(name, agent), name)
    for edge in edges:
        builder.add_edge(*edge)
    return builder.set_entry_point(edges[0][0])


def calls_of(graph, name):
    with Meter() as meter:
        graph("The task.")
    return [str(call.request) for call in meter.of(name)]


def test_a_node_gets_the_task_and_only_its_direct_predecessors_whose_condition_holds():
    builder = builder_of("ab", "ac", "bd")
    builder.add_edge("c", "d", condition=lambda state: False)
    [sent] = calls_of(builder.build(), "d")
    assert "The task." in sent
    assert [name for name in "abc" if f"From {name}." in sent] == ["b"]


def test_two_branches_in_one_batch_wake_their_join_once():
    slow = Agent(scripted("From c.", delay=0.1), callback_handler=None)
    [sent] = calls_of(builder_of("ab", "ac", "bd", "cd", c=slow).build(), "d")
    assert "From b." in sent
    assert "From c." in sent


def test_agents_remember_the_previous_run():
    graph = builder_of("ab").build()
    graph("An earlier task.")
    assert "An earlier task." in calls_of(graph, "a")[0]


def test_a_saved_result_loses_its_structured_output_and_keeps_the_tool_call():
    verdict = {"breaking": False, "reason": "NON-BREAKING"}
    checker = breaking_check(scripted(ToolCall("Verdict", verdict)))
    node = builder_of("ab", a=checker).build()("Go").results["a"]
    assert node.result.structured_output == Verdict(**verdict)
    restored = NodeResult.from_dict(node.to_dict()).result
    assert restored.structured_output is None
    assert restored.message["content"][-1]["toolUse"]["input"] == verdict


def test_no_verdict_fails_the_node_and_stops_its_successors():
    graph = builder_of("ab", a=breaking_check(scripted("It depends."))).build()
    result = graph("Go", limits={"structured_output_attempts": 2})
    assert (result.status, list(result.results)) == (Status.FAILED, ["a"])


def test_there_are_no_limits_by_default():
    builder = GraphBuilder()
    builder.add_node(CodeNode(lambda state: None), "a")
    with pytest.warns(UserWarning, match="unbounded"):
        assert builder.build().node_timeout is None


def test_a_limit_gives_failed_and_should_continue_has_the_reason():
    graph = builder_of("ab", "ba").build()
    result = graph("Go")
    assert (result.status, result.failed_nodes) == (Status.FAILED, 0)
    assert why_stopped(graph) == "Max node executions reached: 5"


def test_the_runs_timeout_lets_a_batch_finish():
    graph = builder_of("ab", delay=0.6).set_execution_timeout(0.5).build()
    assert list(graph("Go").results) == ["a"]
    assert why_stopped(graph) == "Execution timed out: 0.5s"


def test_a_nodes_timeout_raises():
    with pytest.raises(Exception, match="Node 'a' execution timed out"):
        builder_of("ab", delay=30).set_node_timeout(0.01).build()("Go")


@pytest.mark.parametrize("reset", [False, True])
def test_reset_on_revisit_makes_a_writer_forget_its_draft(reset):
    second = calls_of(builder_of("ab", "ba").reset_on_revisit(reset).build(), "a")[1]
    assert ("From a." in second) is not reset
