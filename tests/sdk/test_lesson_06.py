"""What 06 Choosing a pattern says about the SDK."""

import copy

import pytest
from strands import Agent
from strands.hooks import AfterNodeCallEvent
from strands.multiagent import GraphBuilder, Status, Swarm
from strands.session import SnapshotSessionManager
from strands.storage import InMemoryStorage

from helpers.kit import Meter, Reply, ToolCall, scripted
from helpers.releases import contest
from helpers.releases.swarm import build_nested, drafting_stage, keep_draft
from tests.sketch import sketch
from tests.taught import assert_taught

HANDOFF = ToolCall("handoff_to_agent", {"agent_name": "b", "message": "Yours."})
DOWN = ConnectionError("down")


def agent(name, *script, **options):
    return Agent(name=name, model=scripted(*script), callback_handler=None, **options)


def stage(second="b's draft"):
    return Swarm([agent("a", Reply("a's draft", (HANDOFF,)), "Handed off."), agent("b", second)])


def around(swarm):
    builder = GraphBuilder().set_max_node_executions(5)
    builder.add_node(swarm, "stage")
    builder.add_node(agent("editor", "Notes."), "editor")
    builder.add_edge("stage", "editor")
    return builder.build()


def metered(system, *args, **options):
    with Meter() as meter:
        return system(*args, **options), meter


def agents(meter):
    return [call.agent for call in meter.calls]


def test_the_next_node_gets_each_members_last_reply():
    _, meter = metered(around(stage()), "task")
    prompt = meter.calls[-1].request.prompt
    assert ("Handed off." in prompt, "a's draft" in prompt, "b's draft" in prompt) == (1, 0, 1)


def test_a_hook_can_make_the_draft_the_last_reply():
    swarm = stage()
    swarm.nodes["a"].executor.add_hook(keep_draft)
    _, meter = metered(around(swarm), "task")
    assert agents(meter) == ["a", "b", "editor"]
    assert "a's draft" in meter.calls[-1].request.prompt


def test_a_graphs_limits_cover_a_nested_swarm():
    result, meter = metered(around(stage()), "task", limits={"turns": 2})
    assert (result.status, agents(meter)) == (Status.FAILED, ["a", "a"])


def test_a_failed_stage_fails_the_graph_without_raising_and_its_edges_are_not_followed():
    result, meter = metered(around(stage(DOWN)), "task")
    inner = result.results["stage"].result.results
    assert (result.status, inner["a"].status) == (Status.FAILED, Status.COMPLETED)
    assert str(inner["b"].result) == "down"
    assert not meter.of("editor")


def test_a_specialist_is_sent_only_what_the_manager_types():
    tools = [agent("a", "Done.").as_tool()]
    manager = agent("manager", ToolCall("a", {"input": "typed"}), "Done.", tools=tools)
    _, meter = metered(manager, "task")
    assert meter.of("a")[0].request.messages[0]["content"] == [{"text": "typed"}]


def test_a_specialists_exception_becomes_a_tool_result():
    tools = [contest.briefed(agent("a", DOWN), "task")]
    result, meter = metered(agent("manager", ToolCall("a"), "Done.", tools=tools), "task")
    assert result.stop_reason == "end_turn"
    assert meter.calls[-1].request.tool_results[0].failed


def test_a_briefed_specialist_shares_the_managers_limit():
    tools = [contest.briefed(agent("a", "Done."), "task")]
    manager = agent("manager", lambda request: ToolCall("a"), tools=tools)
    result, meter = metered(manager, "task", limits={"turns": 4})
    assert (result.stop_reason, agents(meter)) == ("limit_turns", ["manager", "a"] * 2)


@pytest.mark.parametrize(
    ("build", "again"),
    [
        pytest.param(lambda: sketch(["ab"]).build(), {"b"}, id="graph"),
        pytest.param(stage, {"b"}, id="swarm"),
        pytest.param(lambda: around(stage()), {"a", "b", "editor"}, id="nested"),
    ],
)
def test_who_runs_after_a_crash(build, again):
    system, revived, saved = build(), build(), []
    watched = system.nodes["stage"].executor if "stage" in system.nodes else system
    watched.add_hook(
        lambda _: saved.append(copy.deepcopy(system.serialize_state())), AfterNodeCallEvent
    )
    system("task")
    revived.deserialize_state(saved[0])
    assert {*agents(metered(revived, "task")[1])} == again


def test_after_a_failure_a_swarm_with_a_session_starts_from_the_top():
    storage = InMemoryStorage()
    for second in (DOWN, "Done."):
        members = [agent("a", HANDOFF, "Handed off."), agent("b", second)]
        swarm = Swarm(members, session_manager=SnapshotSessionManager("run", storage=storage))
        assert agents(metered(swarm, "task")[1]) == ["a", "a", "b"]


def test_saving_a_graph_asks_conditions_whose_source_has_not_run():
    graph = sketch([("a", "b"), ("b", "c", lambda state: state.results["b"])]).build()
    graph.add_hook(lambda _: graph.serialize_state(), AfterNodeCallEvent)
    with pytest.raises(KeyError, match="b"):
        graph("task")


def test_the_lesson_teaches_the_pipelines_that_enter_the_contest():
    parts = keep_draft, drafting_stage, build_nested
    assert_taught("06_choosing_a_pattern", *parts, contest.manager_of, contest.briefed)
