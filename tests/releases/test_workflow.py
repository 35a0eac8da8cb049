"""The guard around the workflow tool."""

import os
import subprocess
import sys
import threading
from concurrent.futures import Future
from unittest import mock

import pytest
from strands import Agent

from helpers.errors import CourseError
from helpers.kit import Meter, scripted
from helpers.releases.workflow import Workflows, load_tool, task
from helpers.releases.workflow_trials import Trial, run_unguarded

pytestmark = pytest.mark.filterwarnings("ignore:workflow is deprecated")
A, B = CHAIN = [task("a", "A role.", "A job.", []), task("b", "A role.", "A job.", ["a"])]


@pytest.fixture
def workflows():
    return Workflows(sleeps=False)


def sender(workflows, reply="Hi"):
    agent = Agent(scripted(reply), tools=[workflows.tool])

    def send(*actions, tasks=CHAIN):
        answers = [agent.tool.workflow(action=a, workflow_id="w", tasks=tasks) for a in actions]
        return answers[-1]["status"], answers[-1]["content"][0]["text"]

    return send


def test_an_id_can_be_used_again_and_nothing_is_printed_or_logged(workflows, capfd, caplog):
    assert sender(workflows)("create", "start", "create", "start")[0] == "success"
    assert (capfd.readouterr(), caplog.text) == (("", ""), "")


def test_each_agent_brings_its_own_model():
    each = {reply: Workflows(sleeps=False) for reply in ("first", "naïve second")}
    for reply, workflows in each.items():
        sender(workflows, reply)("create", "start")
    assert [workflows.reply("w", "b") for workflows in each.values()] == list(each)


def test_a_failed_dependency_ends_the_run(workflows):
    status, text = sender(workflows, ConnectionError("down"))("create", "start")
    assert (status, workflows.state("w")["status"]) == ("error", "error")
    assert "task a: down" in text
    with pytest.raises(CourseError, match=r"b gave no reply.*task a: down"):
        workflows.reply("w", "b")


@pytest.mark.parametrize(
    ("tasks", "cause"),
    [
        ([A | {"dependencies": ["b"]}, B], "cycle: a → b → a"),
        ([A, B | {"dependencies": ["typo"]}], "invalid dependency: typo"),
        ([A, B, B], "task_id of its own"),
        ([A, B | {"model_provider": "bedrock"}], "model_provider from the task b"),
        ([A, B | {"model_provider": "env"}], "model_provider from the task b"),
    ],
)
def test_bad_tasks_get_their_cause_and_not_the_last_runs_reply(workflows, tasks, cause):
    send = sender(workflows)
    send("create", "start")
    with Meter() as meter:
        status, text = send("create", "start", tasks=tasks)
    assert (status, meter.calls) == ("error", [])
    assert cause in text
    with pytest.raises(CourseError, match=cause):
        workflows.reply("w", "b")
    send("create", "start")
    assert workflows.reply("w", "b") == "Hi"


def test_a_task_whose_agent_cannot_be_built_calls_no_model(workflows):
    with Meter() as meter:
        sender(workflows)("create", "start", tasks=[A | {"tools": 5}])
    assert not meter.calls
    with pytest.raises(CourseError, match="its agent cannot be built"):
        workflows.reply("w", "a")


def test_without_an_agent_no_default_model_is_used(workflows):
    answer = workflows.tool(action="create", workflow_id="w", tasks=CHAIN)
    assert answer["status"] == "error"
    assert "through an agent" in answer["content"][0]["text"]


def test_starting_twice_does_not_hang_or_spoil_the_finished_run(workflows):
    assert "already run" in sender(workflows)("create", "start", "start")[1]
    assert workflows.state("w")["status"] == "completed"


def test_an_unknown_task_or_workflow_is_named(workflows):
    with pytest.raises(CourseError, match="No workflow has that id"):
        workflows.reply("w", "a")
    sender(workflows)("create")
    with pytest.raises(CourseError, match="No task is called c"):
        workflows.reply("w", "c")
    with pytest.raises(CourseError, match="not been started"):
        workflows.reply("w", "a")


def test_a_task_that_ends_at_once_does_not_deadlock_the_pool(tmp_path):
    finished = Future()
    finished.set_result(None)
    pool = load_tool(str(tmp_path), sleeps=False).TaskExecutor()
    pool._executor = mock.Mock(**{"submit.return_value": finished})
    thread = threading.Thread(target=pool.submit_task, args=("a", str), daemon=True)
    thread.start()
    thread.join(timeout=30)
    assert not thread.is_alive()


def test_no_watcher_is_started_and_no_thread_is_joined_on_collection(workflows):
    sender(workflows)("create")
    manager = workflows.tool._tool_func.__wrapped__.__globals__["_manager"]
    assert manager._observer is None
    with mock.patch.object(manager.task_executor, "shutdown") as shutdown:
        manager.__del__()
    shutdown.assert_not_called()


def test_no_file_is_made_on_import_or_left_after_a_run(tmp_path):
    folders = dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR"], str(tmp_path))
    code = (
        "import os, sys; from helpers.releases import sample, workflow;"
        "assert not os.listdir(os.environ['HOME']);"
        "from helpers.models import stand_in; workflow.write_notes(sample(), stand_in());"
        "assert 'strands_tools.workflow' not in sys.modules"
    )
    run = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | folders, capture_output=True
    )
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("trial", "cause"),
    [
        (Trial(CHAIN, failing="c"), "no task called 'c'"),
        (Trial([A | {"model_provider": "bedrock"}]), "model_provider"),
    ],
)
def test_a_trial_that_makes_no_sense_is_refused(trial, cause):
    with pytest.raises(CourseError, match=cause):
        run_unguarded({"mine": trial})
