import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strands import Agent
from strands.multiagent import GraphBuilder, Swarm

from helpers.checks import exercise, expect
from helpers.kit import (
    Meter,
    ToolCall,
    draw_cost,
    draw_run,
    draw_timeline,
    explore,
    scripted,
    step_through,
)
from helpers.kit.diagrams import columns
from helpers.kit.topology import read_diagram
from helpers.models import is_live, using


def agent(name, *replies):
    return Agent(name=name, model=scripted(*replies or ["ok"]), callback_handler=None)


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
    assert "no calls" in step_through(Meter()).text.value


def test_the_stepper_shows_each_request_as_text(review_loop):
    panel = step_through(review_loop[1], start_at="reviewer")
    assert "Call 2 of 5: reviewer" in panel.text.value
    panel.children[0].children[0].value = 5
    assert "From reviewer:" in panel.text.value
    assert "&lt;b&gt;this" in panel.text.value and "<b>" not in panel.text.value


def test_a_table_in_a_panel_stays_text():
    assert "<script>" not in explore(lambda: pd.DataFrame({"task": ["<script>"]})).text.value


def test_a_failed_redraw_is_shown_in_place_of_the_old_one():
    panel = explore(lambda number: str(1 / number), number=(0, 4))
    with pytest.raises(ZeroDivisionError):
        panel.children[0].children[0].value = 0
    assert "ZeroDivisionError" in panel.text.value


@given(st.sets(st.tuples(st.sampled_from("abcdef"), st.sampled_from("abcdef"))))
def test_layout_places_each_node_once_and_a_dag_left_to_right(edges):
    nodes = list("abcdef")
    assert sorted(node for column in columns(nodes, sorted(edges)) for node in column) == nodes
    forward = sorted((a, b) for a, b in edges if a < b)
    place = {node: n for n, column in enumerate(columns(nodes, forward)) for node in column}
    assert all(place[a] < place[b] for a, b in forward)


def test_a_check_reports_rather_than_raises_and_never_runs_live(capsys):
    @exercise
    def check(answer):
        expect(not is_live() and answer() == 2, "It should be 2.")

    with using("ollama:any"):
        for answer in (lambda: 1, lambda: 1 / 0, lambda: 2):
            check(answer)
    wrong, broken, right = capsys.readouterr().out.splitlines()
    assert (wrong, right) == ("Not yet: It should be 2.", "Correct.")
    assert broken.startswith("Not yet: ") and "division by zero" in broken
