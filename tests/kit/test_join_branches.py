"""The recommended join, on the real SDK, against a plain reading of the same graph."""

import itertools
import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from strands import Agent
from strands.hooks import AfterNodeCallEvent
from strands.multiagent import GraphBuilder, Status, Swarm

from helpers.kit import Meter, join_branches, scripted
from helpers.models import stand_in


def counter(name):
    """An agent that says which of its runs this is."""
    model = stand_in(lambda request: f"<{name} run {request.replies_so_far + 1}>")
    return Agent(name=name, model=model, callback_handler=None)


def runs(name, state):
    return sum(node.node_id == name for node in state.execution_order)


def build(nodes, edges, entries=(), join=join_branches, **executors):
    builder = GraphBuilder().set_max_node_executions(200)
    for name in nodes:
        builder.add_node(executors.get(name) or counter(name), name)
    for edge in edges:
        builder.add_edge(*edge)
    for name in entries:
        builder.set_entry_point(name)
    join(builder)
    return builder.build()


def received(graph, **options):
    """For each node that ran, the (source, source's run) pairs that each of its runs was sent."""
    with Meter() as meter:
        graph("task", **options)
    seen = {}
    for call in meter.calls:
        inputs = re.findall(r"<(\w+) run (\d+)>", call.request.prompt)
        seen.setdefault(call.agent, []).append({(name, int(run)) for name, run in inputs})
    return seen


@st.composite
def dags(draw, rounds=1):
    """Nodes, and for each edge None (it has no condition) or its outcome in each round."""
    nodes = [f"n{number}" for number in range(draw(st.integers(3, 8)))]
    outcomes = st.none() | st.tuples(*[st.booleans()] * rounds)
    pairs = itertools.combinations(nodes, 2)
    return nodes, {pair: draw(outcomes) for pair in pairs if draw(st.booleans())}


def expected(nodes, edges, rounds=1):
    """What `received` should say: in each round a reached node runs once, with all its inputs."""
    seen = {}
    for turn in range(rounds):
        reached = set()
        for node in nodes:
            incoming = {a: outcomes for (a, b), outcomes in edges.items() if b == node}
            inputs = [
                a for a, holds in incoming.items() if a in reached and (not holds or holds[turn])
            ]
            if inputs or not incoming:
                reached.add(node)
                seen.setdefault(node, []).append({(a, len(seen[a])) for a in inputs})
    return seen


def conditions(edges, turn=lambda state: 0):
    return [
        (a, b, outcomes and (lambda state, outcomes=outcomes: outcomes[turn(state)]))
        for (a, b), outcomes in edges.items()
    ]


@settings(max_examples=300)
@given(dags())
def test_each_reached_node_runs_once_with_all_its_inputs(dag):
    nodes, edges = dag
    graph = build(nodes, conditions(edges))
    assert received(graph) == expected(nodes, edges)
    assert graph.state.status is Status.COMPLETED


@settings(max_examples=100)
@given(dags(rounds=3))
def test_in_a_loop_each_round_gets_that_rounds_inputs(dag):
    inner, edges = dag
    nodes = ["start", *inner, "review"]
    edges |= {("start", node): None for node in inner if all(b != node for _, b in edges)}
    edges |= {(node, "review"): None for node in nodes[:-1]}
    wiring = conditions(edges, turn=lambda state: runs("start", state) - 1)
    again = ("review", "start", lambda state: runs("review", state) < 3)
    seen = received(build(nodes, [*wiring, again], entries=["start"]))
    assert seen.pop("start") == [set(), {("review", 1)}, {("review", 2)}]
    assert seen == {k: v for k, v in expected(nodes, edges, rounds=3).items() if k != "start"}


@settings(max_examples=100)
@given(dags(), st.data())
def test_a_resumed_graph_finishes_the_same_way(dag, data):
    nodes, edges = dag
    graph, revived, saved = build(nodes, conditions(edges)), build(nodes, conditions(edges)), []
    graph.add_hook(lambda _: saved.append(graph.serialize_state()), AfterNodeCallEvent)
    graph("task")
    assume(len(saved) > 1)
    snapshot = data.draw(st.sampled_from(saved[:-1]))
    revived.deserialize_state(snapshot)
    left = expected(nodes, edges).items()
    assert received(revived) == {k: v for k, v in left if k not in snapshot["completed_nodes"]}


def test_the_property_does_not_hold_without_the_join():
    nodes, edges = "abc", {("a", "b"): None, ("a", "c"): None, ("b", "c"): None}
    assert received(build(nodes, conditions(edges), join=lambda _: None)) != expected(nodes, edges)


def test_it_waits_for_a_loop_inside_a_branch():
    edges = [
        ("start", "quick"),
        ("start", "review"),
        ("review", "fix", lambda state: runs("review", state) < 3),
        ("fix", "review"),
        ("review", "join", lambda state: runs("review", state) == 3),
        ("quick", "join"),
    ]
    seen = received(build(["start", "quick", "review", "fix", "join"], edges))
    assert seen["join"] == [{("quick", 1), ("review", 3)}]


def test_a_join_that_is_sent_back_keeps_its_inputs():
    again = ("review", "join", lambda state: runs("review", state) < 2)
    edges = [("a", "join"), ("b", "join"), ("join", "review"), again]
    seen = received(build(["a", "b", "join", "review"], edges))
    assert seen["join"] == [{("a", 1), ("b", 1)}, {("a", 1), ("b", 1), ("review", 1)}]


@pytest.mark.parametrize("wanted", [True, False])
def test_conditions_still_get_the_invocation_state(wanted):
    edges = [("a", "b", lambda state, invocation_state: invocation_state["b"]), "ac", "bc"]
    seen = received(build("abc", edges), invocation_state={"b": wanted})
    assert seen["c"] == [{("a", 1), ("b", 1)} if wanted else {("a", 1)}]


def test_a_failed_branch_is_not_taken_for_a_skipped_one():
    broken = Swarm([Agent(name="x", model=scripted(OSError("down")), callback_handler=None)])
    graph = build("abc", ["ac", "bc"], b=broken)
    assert "c" not in received(graph)
    assert graph.state.status is Status.FAILED


def test_a_graph_can_be_run_again():
    graph = build("abc", ["ab", "ac", "bc"])
    received(graph)
    assert received(graph)["c"] == [{("a", 2), ("b", 2)}]


def test_nodes_out_of_order_are_refused():
    with pytest.raises(ValueError, match="Add the node 'c' after 'b'"):
        build("acb", ["ab", "ac", "bc"])


def test_it_waits_for_a_node_that_repeats_itself():
    edges = ["ab", ("b", "b", lambda state: runs("b", state) < 3), "ac", "bc"]
    assert received(build("abc", edges))["c"] == [{("a", 1), ("b", 3)}]
