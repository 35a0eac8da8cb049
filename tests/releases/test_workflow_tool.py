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
from helpers.kit import scripted
from helpers.releases.workflow import task
from helpers.releases.workflow_tool import (
    fresh_workflow_tool,
    stored_state,
    task_output,
    tool_module,
)
from helpers.releases.workflow_trials import Trial, run_unguarded

pytestmark = [
    pytest.mark.usefixtures("no_sleeps"),
    pytest.mark.filterwarnings("ignore:workflow is deprecated"),
]
CHAIN = [task("a", "A role.", "A job.", []), task("b", "A role.", "A job.", ["a"])]


def agent_replying(reply):
    return Agent(scripted(reply), tools=[fresh_workflow_tool()])


def send(agent, *actions, tasks=CHAIN):
    answers = [agent.tool.workflow(action=each, workflow_id="w", tasks=tasks) for each in actions]
    return answers[-1]["status"], answers[-1]["content"][0]["text"]


def test_an_id_can_be_used_again():
    assert send(agent_replying("Hi"), "create", "start", "create", "start")[0] == "success"


def test_each_agent_brings_its_own_model():
    for reply in ("first", "naïve second"):
        send(agent_replying(reply), "create", "start")
        assert task_output("w", "b") == reply


def test_a_failed_dependency_ends_the_run():
    status, text = send(agent_replying(ConnectionError("down")), "create", "start")
    assert (status, stored_state("w")["status"]) == ("error", "error")
    assert "task a: down" in text
    assert task_output("w", "b") == ""


def test_a_cycle_ends_the_run():
    cycle = [CHAIN[0] | {"dependencies": ["b"]}, CHAIN[1]]
    assert "cycle" in send(agent_replying("Hi"), "create", "start", tasks=cycle)[1]


def test_starting_twice_does_not_hang_or_spoil_the_finished_run():
    assert "already run" in send(agent_replying("Hi"), "create", "start", "start")[1]
    assert stored_state("w")["status"] == "completed"


def test_a_task_that_ends_at_once_does_not_deadlock_the_pool():
    finished = Future()
    finished.set_result(None)
    pool = tool_module.TaskExecutor()
    pool._executor = mock.Mock(**{"submit.return_value": finished})
    thread = threading.Thread(target=pool.submit_task, args=("a", str), daemon=True)
    thread.start()
    thread.join(timeout=30)
    assert not thread.is_alive()


def test_nothing_is_left_in_the_home_or_temporary_folder(tmp_path):
    folders = dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR"], str(tmp_path))
    code = (
        "from helpers.models import stand_in; from helpers.releases import sample, workflow;"
        "workflow.write_notes(sample(), stand_in())"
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
        (Trial([CHAIN[0] | {"model_provider": "bedrock"}]), "model_provider"),
    ],
)
def test_a_trial_that_makes_no_sense_is_refused(trial, cause):
    with pytest.raises(CourseError, match=cause):
        run_unguarded({"mine": trial})
