"""The real `workflow` tool, made safe to run in a notebook.

As shipped it writes to the home folder on import, keeps the first agent's model for the life of
the process, prints every reply, and waits for ever once no task can run.
"""

import importlib
import json
import logging
import os
import threading
import time
from contextlib import AbstractContextManager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any
from unittest import mock

from strands import Agent
from strands.handlers import null_callback_handler

Task = dict[str, Any]

# One folder for each process, so learners who share a machine never share state.
_folder = TemporaryDirectory(prefix="strands-workflows-", ignore_cleanup_errors=True)
with mock.patch.dict(os.environ, STRANDS_WORKFLOW_DIR=_folder.name):
    tool_module: Any = importlib.import_module("strands_tools.workflow")
tool_module.WORKFLOW_DIR = Path(_folder.name)  # In case it was imported before.
# With a plain lock, its pool deadlocks if a task ends before `submit_task` has returned.
tool_module.Lock = threading.RLock
logging.getLogger(tool_module.__name__).setLevel(logging.CRITICAL)


class GuardedManager(tool_module.WorkflowManager):  # type: ignore[misc]
    """The tool's own scheduler, except that it gives up where the original would wait."""

    def __new__(cls, parent_agent: Agent) -> "GuardedManager":
        return object.__new__(cls)  # The original is a singleton.

    def _start_file_watching(self) -> None:
        """Nothing else writes to the folder, and the watcher reads half-written files."""

    def _create_task_agent(self, task: Task) -> Agent:
        agent: Agent = super()._create_task_agent(task)
        agent.name = task["task_id"]
        agent.callback_handler = null_callback_handler
        return agent

    def get_ready_tasks(self, workflow: dict[str, Any]) -> list[Task]:
        # A running task still counts as ready, so an empty list means that nothing can change.
        ready: list[Task] = super().get_ready_tasks(workflow)
        if not ready:
            raise RuntimeError("no task can run")
        return ready

    def start_workflow(self, workflow_id: str) -> dict[str, Any]:
        self.task_executor.active_tasks.clear()  # The original never runs a task id twice.
        answer: dict[str, Any] = super().start_workflow(workflow_id)
        state = self.get_workflow(workflow_id)
        if not state or answer["status"] != "error":
            return answer
        is_done = all(each["status"] == "completed" for each in state["task_results"].values())
        self.store_workflow(workflow_id, state | {"status": "completed" if is_done else "error"})
        causes = task_errors(workflow_id) or ["The tasks form a cycle, or have already run."]
        text = " ".join(["The course's guard stopped the run, as no task can start.", *causes])
        return {"status": "error", "content": [{"text": text}]}


def fresh_workflow_tool() -> Any:
    """The tool, guarded, and ready to take its model from the next agent that calls it."""
    tool_module.WorkflowManager = GuardedManager
    tool_module._manager = None
    return tool_module.workflow


def without_pauses() -> AbstractContextManager[object]:
    """Skip the tool's sleeps: up to a second before each task, and a tenth after it."""
    hurried = SimpleNamespace(time=time.time, sleep=lambda seconds: time.sleep(0.002))
    return mock.patch.object(tool_module, "time", hurried)


def stored_state(workflow_id: str) -> dict[str, Any]:
    """The JSON file in which the tool keeps a run."""
    file = tool_module.WORKFLOW_DIR / f"{workflow_id}.json"
    state: dict[str, Any] = json.loads(file.read_bytes())
    return state


def task_output(workflow_id: str, task_id: str) -> str:
    """A task's reply, or its error. Empty if it has not run."""
    blocks = stored_state(workflow_id)["task_results"][task_id]["result"] or []
    return "\n".join(block["text"] for block in blocks if "text" in block)


def task_errors(workflow_id: str) -> list[str]:
    results = stored_state(workflow_id)["task_results"]
    return [
        task_output(workflow_id, task) for task in results if results[task]["status"] == "error"
    ]
