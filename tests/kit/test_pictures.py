"""The pictures show what ran, why it stopped and where the figures come from."""

import asyncio
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from matplotlib.text import Text
from strands import Agent
from strands.multiagent import GraphBuilder, Swarm

from helpers import display, kit
from helpers.kit import Meter, Reply, ToolCall, draw_cost, draw_run, draw_timeline, scripted
from helpers.kit.diagrams import columns
from helpers.kit.topology import read_diagram
from helpers.paths import NOTEBOOKS
from tests.kit.stranger import Stranger

DOWN = ConnectionError("the model is down")


def agent(name, *replies, delay=0, **options):
    model = scripted(*replies or ["ok"], delay=delay)
    return Agent(name=name, model=model, callback_handler=None, **options)


def hand_to(name):
    return ToolCall("handoff_to_agent", {"agent_name": name, "message": "Yours."})


def graph_of(edges, limit=30, **executors):
    builder = GraphBuilder().set_max_node_executions(limit)
    for name in dict.fromkeys(name for edge in edges for name in edge[:2]):
        builder.add_node(executors.get(name) or agent(name), name)
    for edge in edges:
        builder.add_edge(*edge)
    return builder.set_entry_point(edges[0][0]).build()


def run(system, **options):
    with Meter() as meter, suppress(ConnectionError, KeyError):
        system("Go.", **options)
    return system, meter


def words_on(figure):
    return " ".join(" ".join(text.get_text() for text in figure.findobj(Text)).split())


@pytest.fixture
def review_loop():
    builder = GraphBuilder().set_max_node_executions(9)
    for node in (agent("writer"), agent("reviewer", "no", "yes"), agent("publish"), agent("bin")):
        builder.add_node(node)
    builder.set_entry_point("writer").add_edge("writer", "reviewer")
    for target, word in (("writer", "no"), ("publish", "yes"), ("bin", "never")):
        builder.add_edge(
            "reviewer", target, lambda state, w=word: w in str(state.results["reviewer"].result)
        )
    graph = builder.build()
    with Meter() as meter:
        graph("Write <b>this</b> for $1 or $2.")
    return graph, meter


def test_a_graph_diagram_marks_the_edges_that_were_taken(review_loop):
    diagram = read_diagram(review_loop[0])
    assert diagram.path == ["writer", "reviewer", "writer", "reviewer", "publish"]
    assert set(diagram.edges) - set(diagram.taken) == {("reviewer", "bin")}
    assert len(diagram.conditional) == 3


def test_a_swarm_diagram_marks_the_handoffs():
    handoff = ToolCall("handoff_to_agent", {"agent_name": "c", "message": "Yours."})
    swarm = Swarm([agent("a", handoff, "done"), agent("b"), agent("c")])
    assert read_diagram(swarm).path == []
    swarm("Go.")
    assert read_diagram(swarm).taken == {("a", "c")}


def test_the_bars_are_the_meters_figures(review_loop):
    _, meter = review_loop
    assert sum(bar.get_width() for bar in draw_cost(meter).axes[0].patches) == meter.tokens
    starts = [bar.get_x() for bar in draw_timeline(meter).axes[0].patches]
    assert starts == pytest.approx(meter.frame().start.tolist())


def test_an_empty_meter_still_draws(review_loop):
    for drawn in (draw_cost(Meter()), draw_run(review_loop[0], Meter())):
        assert drawn.png().startswith(b"\x89PNG")


@given(st.sets(st.tuples(st.sampled_from("abcdef"), st.sampled_from("abcdef"))))
def test_layout_places_each_node_once_and_a_dag_left_to_right(edges):
    nodes = list("abcdef")
    assert sorted(node for column in columns(nodes, sorted(edges)) for node in column) == nodes
    forward = sorted((a, b) for a, b in edges if a < b)
    place = {node: n for n, column in enumerate(columns(nodes, forward)) for node in column}
    assert all(place[a] < place[b] for a, b in forward)


nodes = st.sampled_from("abcde")


@given(st.lists(st.tuples(nodes, nodes), min_size=1, max_size=8, unique=True))
def test_the_steps_are_the_batches_that_the_sdk_ran(edges):
    graph = graph_of(edges, limit=10)

    async def batches():
        events = [event async for event in graph.stream_async("Go.")]
        later = [e["to_node_ids"] for e in events if e.get("type") == "multiagent_handoff"]
        return [sorted(batch) for batch in [[edges[0][0]], *later]]

    ran = asyncio.run(batches())
    was_stopped = graph.state.status.name == "FAILED"  # The last batch was named, but never run.
    assert read_diagram(graph).steps == ran[: len(ran) - was_stopped]


def test_conditions_do_not_hide_a_batch_or_make_one_up():
    def yes(state):
        return True

    def waits(state):
        return "b" in state.results

    fan_out = graph_of([("a", "b", yes), ("a", "c", yes), ("b", "d"), ("c", "d")])
    early = graph_of([("a", "b"), ("a", "c", yes), ("b", "c")])
    joined = graph_of([("a", "b"), ("a", "c", waits), ("b", "c", waits)])
    steps = [read_diagram(run(graph)[0]).steps for graph in (fan_out, early, joined)]
    assert [" ".join(map("".join, each)) for each in steps] == ["a bc d", "a bc c", "a b c"]


def test_a_failed_node_is_counted_once_for_each_run():
    again = graph_of([("a", "b"), ("b", "a")], a=agent("a", "ok", DOWN))
    assert read_diagram(run(again)[0]).path == list("aba")
    limited, _ = run(graph_of([("a", "b")]), limits={"turns": 1})
    assert read_diagram(limited).path == list("ab")


def test_workers_of_a_fan_out_share_a_step_in_any_kind_of_diagram():
    edges = [("lead", "x"), ("lead", "y")]
    calls = Reply(tool_calls=tuple(ToolCall(name, {"input": "Go."}) for name in "xy"))
    tools = [agent(name, delay=0.2).as_tool() for name in "xy"]
    lead, meter = run(agent("lead", calls, "Done.", tools=tools))
    tasks = [{"task_id": "lead"}, *({"task_id": name, "dependencies": ["lead"]} for name in "xy")]
    for drawn in (
        kit.draw_diagram(edges, ["lead", ["x", "y"]]),
        kit.draw_diagram(edges, meter),
        kit.draw_topology(lead),
        kit.draw_topology(tasks, meter),
        kit.draw_topology(run(graph_of(edges))[0]),
    ):
        assert "x step 2 y step 2" in words_on(drawn)


def test_an_edge_from_a_node_to_itself_is_drawn_outside_its_box():
    to_itself = Swarm([agent("a", hand_to("a"), "Sent.", "Done.")], max_handoffs=2)
    for drawn in (kit.draw_diagram([("a", "a")]), kit.draw_topology(run(to_itself)[0])):
        drawn.png()
        box, arrow = (patch.get_window_extent() for patch in drawn.axes[0].patches)
        assert len(drawn.findobj(FancyArrowPatch)) == 1
        assert arrow.x1 > box.x1 + 5 and arrow.y1 > box.y1 + 5


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (lambda: graph_of([("a", "b"), ("b", "c")], limit=2), "Max node executions reached: 2"),
        (lambda: graph_of([("a", "b")], b=agent("b", DOWN)), "b: the model is down"),
        (lambda: graph_of([("a", "b", lambda state: state.results["z"])]), "A condition"),
        (lambda: graph_of([("a", "b")], a=Swarm([agent("x", DOWN)])), "x: the model is down"),
        (
            lambda: Swarm([agent("a", hand_to("b"), "Sent."), agent("b")], max_handoffs=1),
            "Max hand",
        ),
        (lambda: Swarm([agent("a", delay=30)], node_timeout=0.01), "a ran out of time"),
        (lambda: agent("a", DOWN), "the model is down"),
        (
            lambda: agent(
                "a", ToolCall("b", {"input": "Go."}), "Ok.", tools=[agent("b", DOWN).as_tool()]
            ),
            "the model is down",
        ),
    ],
)
def test_every_picture_of_a_failed_run_says_why_it_stopped(build, reason):
    system, meter = run(build())
    pictures = [kit.draw_topology(system, meter), draw_run(system, meter)]
    if isinstance(system, Swarm):
        pictures.append(display.draw_turns(system))
    for drawn in pictures:
        assert reason in words_on(drawn) and reason in repr(drawn)
        assert drawn.png()


def test_pictures_of_a_meter_name_a_failed_call():
    _, meter = run(agent("a", DOWN))
    for drawn in (draw_cost(meter), draw_timeline(meter), kit.draw_diagram([], meter)):
        assert "a: ConnectionError: the model is down" in words_on(drawn)


@pytest.mark.parametrize(
    ("dependencies", "cause"),
    [
        ({"a": [], "b": ["aa"]}, "b depends on 'aa', which is no task"),
        ({"a": ["b"], "b": ["a"]}, "cycle: a → b → a"),
        ({"a": ["a"]}, "cycle: a → a"),
    ],
)
def test_a_task_list_that_cannot_run_is_drawn_with_the_cause(dependencies, cause):
    tasks = [{"task_id": name, "dependencies": after} for name, after in dependencies.items()]
    assert cause in words_on(draw_run(tasks, Meter()))


def test_what_cannot_be_drawn_is_named():
    with pytest.raises(TypeError, match="GraphBuilder cannot be drawn"):
        kit.draw_topology(GraphBuilder())


def test_labels_say_whether_figures_are_the_stand_ins_replayed_or_live(tmp_path):
    path = tmp_path / "replies.jsonl"
    models = {
        "stand-in": lambda: scripted("ok"),
        "live": lambda: kit.recorded(kit.metered(Stranger()), path),
        "replayed": lambda: kit.replayed(path),
    }
    for source, model in models.items():
        _, meter = run(Agent(model=model(), callback_handler=None))
        for drawn in (draw_cost(meter), draw_timeline(meter)):
            label = drawn.axes[0].get_xlabel()
            assert [word for word in models if word in label] == [source]


def test_any_axes_will_do_and_dollars_stay_text():
    system, meter = run(agent(r"$\nonsense$"))
    figure = Figure()
    for draw, ax in zip((draw_cost, draw_timeline), figure.subplots(2), strict=True):
        assert draw(meter, ax) is figure
    kit.draw_topology(system, ax=figure.add_subplot())
    figure.draw_without_rendering()  # As mathematics, the name would raise.
    own = kit.picture("a learner's own")
    own.subplots().set(title=r"$\nonsense$", xticks=[0], xticklabels=[r"$\nonsense$"])
    assert own.png()


def test_a_drawing_library_is_imported_only_when_used_and_is_never_restyled():
    script = """
import sys
from helpers import kit
assert not {"pandas", "matplotlib", "ipywidgets"} & {*sys.modules}
kit.step_through(kit.Meter())
assert not {"pandas", "matplotlib"} & {*sys.modules}
import matplotlib
before = matplotlib.rcParams.copy()
from helpers import display
display.draw_diagram([("a", "b")]).png()
assert dict.items(matplotlib.rcParams) == dict.items(before)
"""
    subprocess.run([sys.executable, "-c", script], cwd=NOTEBOOKS.parent, check=True)
