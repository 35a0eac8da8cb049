"""Run the `workflow` tool with no guard, in a child process that can be abandoned.

The tool's threads cannot be stopped, so a hang can be shown only in a process of its own. All
trials share one child, side by side, because importing the SDK costs more than running them.
"""

import contextlib
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import asdict, dataclass
from typing import Any, Literal

from strands import Agent

from helpers.errors import CourseError
from helpers.kit import Answer, Request
from helpers.models import stand_in, stand_in_reply
from helpers.releases.workflow import load_tool

NO_ANSWER = "no answer within the time limit"
CHILD_LIMIT_SECONDS = 120
_OUTAGE = "This task's model is down."


@dataclass(frozen=True)
class Trial:
    """Create a workflow from `tasks`, then send `action`. The `failing` task's model raises."""

    tasks: Sequence[Mapping[str, Any]]
    action: Literal["start", "pause", "resume"] = "start"
    failing: str | None = None


def run_unguarded(trials: Mapping[str, Trial], seconds: float = 2) -> dict[str, dict[str, str]]:
    """For each trial, the tool's answer and each task's stored status. Always on the stand-in.

    The `seconds` count from when a trial has no task left to run, so a slow machine is never
    mistaken for a hang.
    """
    for name, trial in trials.items():
        if trial.failing not in (None, *(task.get("task_id") for task in trial.tasks)):
            raise CourseError(f"The trial {name!r} has no task called {trial.failing!r}.")
        if any(task.get("model_provider") is not None for task in trial.tasks):
            raise CourseError(f"Trials run on the stand-in: remove model_provider from {name!r}.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        order = json.dumps([[asdict(trial) for trial in trials.values()], seconds, folder])
        try:
            child = subprocess.run(
                [sys.executable, "-P", "-c", f"import {__name__} as m; m.serve_trials()"],
                input=order.encode(),
                capture_output=True,
                timeout=CHILD_LIMIT_SECONDS + seconds,
            )
        except subprocess.TimeoutExpired:
            raise CourseError("The child process ran out of time. Is the machine busy?") from None
    if child.returncode:
        raise CourseError(f"The child process failed:\n{child.stderr.decode(errors='replace')}")
    return dict(zip(trials, json.loads(child.stdout), strict=True))


def _answer_or_fail(request: Request) -> Answer:
    if request.system == _OUTAGE:
        raise ConnectionError("the model is down")
    return stand_in_reply(request)


def _watch(manager: Any, agent: Agent, name: str, trial: Trial, seconds: float) -> dict[str, str]:
    tasks = [
        {**task, "system_prompt": _OUTAGE} if task.get("task_id") == trial.failing else task
        for task in trial.tasks
    ]
    created = agent.tool.workflow(action="create", workflow_id=name, tasks=tasks)
    if created["status"] == "error":
        return {"answer": _summary(created)}
    call = ThreadPoolExecutor().submit(agent.tool.workflow, action=trial.action, workflow_id=name)
    while not call.done() and manager.get_ready_tasks(manager.get_workflow(name)):
        time.sleep(0.05)
    wait([call], timeout=seconds)
    results = manager.get_workflow(name)["task_results"]
    answer = _summary(call.result()) if call.done() else NO_ANSWER
    return {"answer": answer} | {task: result["status"] for task, result in results.items()}


def _summary(answer: Mapping[str, Any]) -> str:
    words = answer["content"][0]["text"].encode("ascii", "ignore").decode()  # Drops its emoji.
    return f"{answer['status']}: {words.strip()}"


def serve_trials() -> None:
    """The child process."""
    given, seconds, folder = json.load(sys.stdin)
    module = load_tool(folder, sleeps=False)
    agent = Agent(stand_in(_answer_or_fail), tools=[module.workflow], record_direct_tool_call=False)
    manager = module._manager = module.WorkflowManager(agent)
    with contextlib.redirect_stdout(io.StringIO()), ThreadPoolExecutor(len(given) or 1) as pool:
        watches = [
            pool.submit(_watch, manager, agent, f"trial_{number}", Trial(**trial), seconds)
            for number, trial in enumerate(given, 1)
        ]
    print(json.dumps([watch.result() for watch in watches]), flush=True)
    os._exit(0)  # A normal exit would wait for the threads that hang.
