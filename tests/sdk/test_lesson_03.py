"""What 03 OR versus AND says about the SDK."""

import pytest
from strands.multiagent import Status

from helpers.kit import Meter, scripted
from tests.sketch import sketch


def run(edges, **models):
    with Meter() as meter:
        result = sketch(edges, **models).set_entry_point(edges[0][0]).build()("task")
    assert result.status is Status.COMPLETED
    return meter


def release(breaking, into_editor):
    start = [("changelog", "check"), ("check", "guide", lambda state: breaking)]
    return [*start, *((source, "editor", condition) for source, condition in into_editor.items())]


def wirings(breaking):
    def all_complete(state):
        return {"changelog", "guide"} <= state.results.keys()

    def settled(state):
        return "check" in state.results and ("guide" in state.results or not breaking)

    return {
        "obvious": {"guide": None},
        "both edges": {"changelog": None, "guide": None},
        "all_complete on one": {"changelog": None, "guide": all_complete},
        "all_complete on both": dict.fromkeys(["changelog", "guide"], all_complete),
        "never woken": dict.fromkeys(["changelog", "guide"], settled),
        "right": dict.fromkeys(["changelog", "check", "guide"], settled),
    }


@pytest.mark.parametrize(
    ("wiring", "runs"),
    [
        ("obvious", [0, 1]),
        ("both edges", [1, 2]),
        ("all_complete on one", [1, 2]),
        ("all_complete on both", [0, 1]),
        ("never woken", [0, 1]),
        ("right", [1, 1]),
    ],
)
def test_editor_runs_on_a_clean_and_a_breaking_release(wiring, runs):
    meters = [run(release(breaking, wirings(breaking)[wiring])) for breaking in (False, True)]
    assert [len(meter.of("editor")) for meter in meters] == runs


def test_the_early_run_lacks_the_guide_and_is_sent_again_with_the_second():
    first, second = run(release(True, wirings(True)["both edges"])).of("editor")
    assert "From guide" not in first.request.prompt
    assert "From guide" in second.request.prompt
    assert second.request.messages[0] == first.request.messages[0]


def test_a_diamond_hides_the_or_until_one_arm_has_more_nodes():
    slow = scripted("b", delay=0.05)
    assert len(run(["ab", "ac", "bz", "cz"], b=slow).of("z")) == 1
    assert len(run(["ab", "ac", "bd", "dz", "cz"], b=slow).of("z")) == 2


def test_last_rounds_result_is_still_there_in_a_loop():
    again = ("review", "changelog", lambda state: len(state.execution_order) == 5)
    meter = run([*release(True, wirings(True)["right"]), ("editor", "review"), again])
    agents = [call.agent for call in meter.calls]
    assert agents.count("editor") == 4
    assert "From guide" in meter.of("editor")[1].request.prompt
    assert meter.of("editor")[1].start < meter.of("guide")[1].start


def test_a_condition_is_asked_again_for_the_input_once_the_node_is_executing():
    statuses = []

    def only_wakes(state):
        statuses.append(state.edges[0][1].execution_status)
        return statuses[-1] is not Status.EXECUTING

    (call,) = run([("a", "b", only_wakes)]).of("b")
    assert statuses == [Status.PENDING, Status.EXECUTING]
    assert call.request.prompt == "task"
