"""What 05 Swarm ping-pong says about the SDK."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strands import Agent
from strands.hooks import BeforeNodeCallEvent
from strands.multiagent import Status, Swarm
from strands.multiagent.swarm import SwarmState

from helpers.checks.swarms import agents_following
from helpers.display import ENDINGS, draw_turns, endings
from helpers.kit import Meter, scripted

PAIR = ["writer", "reviewer"] * 15


def run(route, window=0, unique=0, limits=None):
    swarm = Swarm(
        agents_following(route),
        repetitive_handoff_detection_window=window,
        repetitive_handoff_min_unique_agents=unique,
    )
    with Meter() as meter:
        return swarm, swarm("task", limits=limits), meter


def ask(state, window=0, unique=0):
    return state.should_continue(
        max_handoffs=20,
        max_iterations=20,
        execution_timeout=900,
        repetitive_handoff_detection_window=window,
        repetitive_handoff_min_unique_agents=unique,
    )


def test_by_default_a_pair_runs_twenty_turns_of_two_calls():
    swarm = Swarm(agents_following(PAIR))
    with Meter() as meter:
        result = swarm("task")
    assert (result.status, len(result.node_history), len(meter.calls)) == (Status.FAILED, 20, 40)


def test_only_should_continue_knows_the_reason():
    swarm, result, _ = run(PAIR)
    assert {node.status for node in result.results.values()} == {Status.COMPLETED}
    assert "Max handoffs" not in repr(result)
    assert ask(swarm.state) == (False, "Max handoffs reached: 20")


def test_asked_late_should_continue_blames_the_timeout():
    swarm, _, _ = run(PAIR, 8, 3)
    assert ask(swarm.state, 8, 3)[1].startswith("Repetitive")
    swarm.state.start_time -= 1000
    assert "timed out" in ask(swarm.state, 8, 3)[1]


def test_a_nodes_timeout_leaves_no_reason():
    slow = Agent(name="slow", model=scripted("Done.", delay=60), callback_handler=None)
    swarm = Swarm([slow], node_timeout=0.01)
    result = swarm("task")
    assert (result.status, result.results) == (Status.FAILED, {})
    assert ask(swarm.state) == (True, "Continuing")


def test_accumulated_usage_adds_each_agents_running_total_after_every_turn():
    _, result, meter = run(PAIR)
    calls = meter.frame().assign(tokens=lambda f: f.input_tokens + f.output_tokens)
    after_each_turn = calls.groupby("agent").tokens.cumsum().iloc[1::2]
    assert result.accumulated_usage["totalTokens"] == after_each_turn.sum() > 4 * meter.tokens
    assert result.invocation_context.usage["totalTokens"] == meter.tokens


@pytest.mark.parametrize(
    ("route", "window", "unique", "turns"),
    [
        pytest.param(PAIR, 8, 3, 8, id="a pair is caught"),
        pytest.param(PAIR, 8, 0, 20, id="the window alone does nothing"),
        pytest.param(list("abc") * 10, 8, 3, 20, id="a cycle of three escapes"),
        pytest.param([*PAIR[:8], "editor"], 8, 3, 8, id="an honest review is killed"),
    ],
)
def test_detection(route, window, unique, turns):
    _, result, _ = run(route, window, unique)
    assert (result.status, len(result.node_history)) == (Status.FAILED, turns)


@given(
    st.lists(st.sampled_from("abcd"), min_size=1, max_size=12), st.integers(0, 8), st.integers(0, 5)
)
def test_the_heat_maps_shortcut_agrees_with_a_real_run(route, window, unique):
    states = (SwarmState(None, "", node_history=route[:turns]) for turns in range(len(route)))
    stops = (len(state.node_history) for state in states if not ask(state, window, unique)[0])
    _, result, _ = run(route, window, unique)
    assert [node.node_id for node in result.node_history] == route[: next(stops, None)]


def test_a_token_limit_is_passed_by_at_most_one_call_and_names_itself():
    _, result, meter = run(PAIR, limits={"total_tokens": 2000})
    assert result.status is Status.FAILED
    assert meter.tokens - meter.calls[-1].tokens < 2000 <= meter.tokens
    assert any("limit_total_tokens" in str(node.result) for node in result.results.values())


def test_a_hook_can_cancel_a_turn():
    swarm = Swarm(agents_following(PAIR))

    def cancel(event: BeforeNodeCallEvent):
        event.cancel_node = swarm.state.handoff_message == "Over to you."

    swarm.add_hook(cancel)
    result = swarm("task")
    assert (result.status, len(result.node_history)) == (Status.FAILED, 1)


def test_the_pictures_show_the_run():
    swarm, _, _ = run(list("abac"))
    assert list(draw_turns(swarm).axes[0].lines[0].get_ydata()) == [0, 1, 0, 2]
    sweep = pd.DataFrame({"route": list("llgg"), "stopped_after": [8, None, None, 8]})
    assert [list(ENDINGS)[number] for number in endings(sweep, loops=["l"])] == [
        "loop caught",
        "loop escapes",
        "good run finishes",
        "good run killed",
    ]
