"""What lesson 04 says about a Swarm."""

import itertools

import pytest
from strands import Agent
from strands.multiagent import Status, Swarm

from helpers.kit import Meter, Reply, ToolCall, scripted
from helpers.releases.swarm import end_turn_after_handoff


def handoff(name, to):
    arguments = {
        "agent_name": to,
        "message": f"message-{name}",
        "context": {"k": f"context-{name}"},
    }
    return Reply(f"draft-{name}", (ToolCall("handoff_to_agent", arguments),))


def relay(**scripts):
    usual = {"a": [handoff("a", "b"), "Bye."], "b": [handoff("b", "c"), "Bye."], "c": ["Notes."]}
    return [
        Agent(scripted(*script), name=name, description=f"about-{name}", callback_handler=None)
        for name, script in (usual | scripts).items()
    ]


def run(agents, **options):
    with Meter() as meter:
        return Swarm(agents, **options)("The task."), meter


def test_one_agent_works_at_a_time_and_a_handoff_costs_a_second_call():
    _, meter = run(relay())
    assert [call.agent for call in meter.calls] == list("aabbc")
    assert all(one.end <= next.start for one, next in itertools.pairwise(meter.calls))


def test_the_next_agent_sees_the_last_message_and_all_context_but_no_draft():
    sent = run(relay())[1].of("c")[0].request.prompt
    for seen in ("The task.", "message-b", "context-a", "context-b", "a → b", "about-a"):
        assert seen in sent
    for unseen in ("message-a", "draft-a", "draft-b"):
        assert unseen not in sent


def test_the_remark_after_a_handoff_replaces_the_draft():
    assert str(run(relay())[0].results["a"]) == "Bye.\n"


def test_the_hook_saves_the_call_but_lets_a_misspelt_name_be_corrected():
    agents = relay(a=[handoff("a", "nobody"), handoff("a", "b"), "Bye."])
    for agent in agents:
        agent.add_hook(end_turn_after_handoff)
    assert [call.agent for call in run(agents)[1].calls] == list("aabc")


@pytest.mark.parametrize("limit", ["max_handoffs", "max_iterations"])
def test_both_limits_count_turns(limit):
    result, _ = run(relay(), **{limit: 2})
    assert (result.status, len(result.node_history)) == (Status.FAILED, 2)


def test_any_agent_can_complete_the_run():
    result, _ = run(relay(a=["Looks fine."]))
    assert (result.status, list(result.results)) == (Status.COMPLETED, ["a"])


def test_an_exception_gives_failed_and_does_not_raise():
    result, _ = run(relay(b=[ConnectionError("down")]))
    assert (result.status, str(result.results["b"])) == (Status.FAILED, "down")


def test_of_two_handoffs_in_one_turn_only_the_last_runs():
    both = Reply(tool_calls=handoff("a", "b").tool_calls + handoff("a", "c").tool_calls)
    result, meter = run(relay(a=[both, "Bye."]))
    assert [node.node_id for node in result.node_history] == ["a", "c"]
    assert [told.failed for told in meter.calls[1].request.tool_results] == [False, False]


def test_a_swarm_forgets_its_previous_request():
    swarm = Swarm(relay())
    swarm("The first task.")
    with Meter() as meter:
        swarm("The second task.")
    sent = str(meter.calls[0].request)
    assert "second task" in sent
    assert not any(earlier in sent for earlier in ("first task", "context-a", "draft-a", "Notes."))


def test_an_agent_cannot_join_a_second_swarm():
    agents = relay()
    Swarm(agents)
    with pytest.raises(ValueError, match="conflict"):
        Swarm(agents)
