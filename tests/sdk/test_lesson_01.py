"""What lesson 01 says about the workflow tool, and about resuming a Graph."""

import threading

import pytest
from strands import Agent
from strands.hooks import BeforeNodeCallEvent
from strands.multiagent import GraphBuilder, Status
from strands.session import SnapshotSessionManager
from strands.storage import LocalFileStorage

from helpers.kit import Meter, scripted
from helpers.models import stand_in
from helpers.releases.workflow import task
from helpers.releases.workflow_tool import fresh_workflow_tool, tool_module
from helpers.releases.workflow_trials import NO_ANSWER, Trial, run_unguarded

pytestmark = pytest.mark.filterwarnings("ignore:workflow is deprecated")
A, B = task("a", "Role a.", "Job a.", []), task("b", "Role b.", "Job b.", ["a"])


def run_tool(tasks, model):
    agent = Agent(model, tools=[fresh_workflow_tool()])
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


def test_the_tool_is_deprecated():
    assert "import error in v0.9" in tool_module._DEPRECATION_MESSAGE


def test_the_tool_never_runs_a_task_id_twice():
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


@pytest.mark.parametrize(("forget", "status"), [(False, Status.FAILED), (True, Status.COMPLETED)])
def test_a_graph_resumes_with_its_old_prompt_and_its_old_failure(tmp_path, forget, status):
    def build(reply):
        builder = GraphBuilder().set_max_node_executions(2)
        builder.add_node(Agent(scripted("Done."), name="a", callback_handler=None), "a")
        builder.add_node(Agent(scripted(reply), name="b", callback_handler=None), "b")
        builder.add_edge("a", "b")
        storage = LocalFileStorage(str(tmp_path))
        return builder.set_session_manager(SnapshotSessionManager("s", storage=storage)).build()

    with pytest.raises(ConnectionError):
        build(ConnectionError())("old prompt")
    graph = build("Done.")
    if forget:
        graph.add_hook(lambda _: graph.state.failed_nodes.clear(), BeforeNodeCallEvent)
    with Meter() as meter:
        assert graph("new prompt").status is status
    [call] = meter.calls
    assert call.agent == "b"
    assert "old prompt" in call.request.prompt
