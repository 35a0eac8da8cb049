"""What lesson 01 says about the workflow tool, and about resuming a Graph."""

import threading

import pytest
from strands import Agent
from strands.multiagent import Status
from strands.session import SnapshotSessionManager
from strands.storage import LocalFileStorage
from strands.vended_tools import make_graph

from helpers.kit import Meter, scripted
from helpers.models import stand_in
from helpers.releases.workflow import Workflows, load_tool, task
from helpers.releases.workflow_trials import NO_ANSWER, Trial, run_unguarded
from tests.sketch import sketch

pytestmark = pytest.mark.filterwarnings("ignore:workflow is deprecated")
A, B = task("a", "Role a.", "Job a.", []), task("b", "Role b.", "Job b.", ["a"])


def run_tool(tasks, model):
    agent = Agent(model, tools=[Workflows(sleeps=False).tool])
    with Meter() as meter:
        for action in ("create", "start"):
            agent.tool.workflow(action=action, workflow_id="w", tasks=tasks)
    return meter


@pytest.fixture(scope="module")
def unguarded():
    return run_unguarded(
        {
            "early": Trial([A | {"timeout": 0.1}, B], failing="a"),
            "last": Trial([A, B], failing="b"),
            "cycle": Trial([A | {"dependencies": ["b"]}, B]),
            "pause": Trial([A], "pause"),
            "resume": Trial([A], "resume"),
        }
    )


def test_a_failed_dependency_hangs(unguarded):
    assert unguarded["early"] == {"answer": NO_ANSWER, "a": "error", "b": "pending"}


def test_a_failed_last_task_is_a_success(unguarded):
    assert unguarded["last"]["answer"].startswith("success")
    assert unguarded["last"]["b"] == "error"


def test_a_cycle_is_accepted_and_hangs(unguarded):
    assert unguarded["cycle"] == {"answer": NO_ANSWER, "a": "pending", "b": "pending"}


@pytest.mark.parametrize("action", ["pause", "resume"])
def test_pause_and_resume_are_not_implemented(unguarded, action):
    assert "not yet implemented" in unguarded[action]["answer"]


@pytest.fixture
def tool_module(tmp_path):
    return load_tool(str(tmp_path), sleeps=False)


def test_the_tool_keeps_the_first_agents_model(tool_module):
    for reply in ("first", "second"):
        agent = Agent(scripted(reply), tools=[tool_module.workflow])
        with Meter() as meter:
            for action in ("create", "start"):
                agent.tool.workflow(action=action, workflow_id=reply, tasks=[A])
    assert [call.reply.text for call in meter.calls] == ["first"]


def test_the_tool_is_deprecated(tool_module):
    assert "import error in v0.9" in tool_module._DEPRECATION_MESSAGE


def test_the_tool_never_runs_a_task_id_twice(tool_module):
    executor = tool_module.TaskExecutor()
    assert executor.submit_task("w:a", str).result() == ""
    assert executor.submit_task("w:a", str) is None


def test_independent_tasks_run_together():
    both_started = threading.Barrier(2, timeout=30)
    model = stand_in(lambda _: str(both_started.wait()))
    meter = run_tool([A, B | {"dependencies": []}], model)
    assert [call.error for call in meter.calls] == [None, None]


def test_a_task_gets_its_direct_dependencies_verbatim_and_an_empty_list_gives_all_tools():
    last = task("c", "Role c.", "Job c.", ["b"]) | {"tools": []}
    _, b, c = run_tool([A, B, last], stand_in(lambda request: f"By {request.system}")).calls
    assert c.request.prompt == (
        "Previous task results:\nResults from b:\nBy Role b.\n\nCurrent Task:\nJob c."
    )
    assert not b.request.tools
    assert c.request.tool("workflow")


def saved_graph(folder, edges, **models):
    manager = SnapshotSessionManager("s", storage=LocalFileStorage(str(folder)))
    return sketch(edges, **models).set_entry_point("a").set_session_manager(manager).build()


def test_a_graph_resumes_with_its_old_prompt_and_its_old_failure(tmp_path):
    with pytest.raises(ConnectionError):
        saved_graph(tmp_path, ["ab"], b=scripted(ConnectionError()))("old prompt")
    with Meter() as meter:
        assert saved_graph(tmp_path, ["ab"])("new prompt").status is Status.FAILED
    [call] = meter.calls
    assert call.agent == "b"
    assert "old prompt" in call.request.prompt


def test_a_resumed_agent_has_forgotten_its_conversation(tmp_path):
    with pytest.raises(ConnectionError):
        saved_graph(tmp_path, ["ab"], b=scripted(ConnectionError()))("Go")
    resumed = saved_graph(tmp_path, ["ab"])
    resumed("Go")
    assert resumed.nodes["a"].executor.messages == []


def test_a_graph_that_failed_inside_a_loop_starts_from_the_top(tmp_path):
    edges = ["ab", "bc", ("c", "b", lambda state: len(state.execution_order) == 3)]
    with pytest.raises(ConnectionError):
        saved_graph(tmp_path, edges, b=scripted("Draft.", ConnectionError()))("Go")
    with Meter() as meter:
        saved_graph(tmp_path, edges)("Go")
    assert meter.calls[0].agent == "a"


def test_saving_asks_a_condition_whose_source_has_not_run(tmp_path):
    with pytest.raises(KeyError, match="'b'"):
        saved_graph(tmp_path, ["ab", ("b", "c", lambda state: state.results["b"])])("Go")


def test_the_graph_tool_does_not_wait_for_all_of_a_nodes_dependencies():
    nodes = [{"name": name, "instructions": f"Role {name}."} for name in "abc"]
    edges = [{"from_node": start, "to_node": end} for start, end in ("ab", "bc", "ac")]
    agent = Agent(stand_in(), tools=[make_graph()], callback_handler=None)
    with Meter() as meter:
        agent.tool.graph(task="Go", nodes=nodes, edges=edges)
    assert sum("Role c." in call.request.system for call in meter.calls) == 2
