"""Release notes as the Workflow that lesson 01 builds, on the real `workflow` tool.

Every change that the course makes to that tool is in this file, with its reason, and has a test in
tests/releases/test_workflow.py. They are made to a private copy, never to `strands_tools.workflow`.
"""

import importlib.util
import json
import logging
import os
import threading
import time
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any
from unittest import mock

from strands import Agent
from strands.handlers import null_callback_handler
from strands.hooks import BeforeModelCallEvent
from strands.models import Model

from helpers.errors import CourseError
from helpers.releases import roles
from helpers.releases.drafts import PipelineRun, accepted
from helpers.releases.git import Release
from helpers.releases.prompt import to_prompt

Task = dict[str, Any]
ToolAnswer = dict[str, Any]

MOST_TURNS = 12
_changing_environment = threading.Lock()


def task(task_id: str, role: str, description: str, after: list[str]) -> Task:
    return {
        "task_id": task_id,
        "system_prompt": role,
        "description": description,
        "dependencies": after,
        "tools": ["none"],  # No such tool, so it gets none. An empty list would give it all.
    }


def release_tasks(release: Release) -> list[Task]:
    commits = to_prompt(release)
    what = f"{commits}\n\nWhat does each commit change? Answer in bullets."
    which = f"{commits}\n\nWhich numbers does each commit id refer to? Answer in bullets."
    copy = f"Release: {release.title}\nCopy the grouped changes above into this release's notes."
    lists = ["extract_changes", "link_issues"]
    return [
        task("extract_changes", roles.EXTRACT_CHANGES, what, after=[]),
        task("link_issues", roles.LINK_ISSUES, which, after=[]),
        task("summarise", roles.SUMMARISE, "Group these.", after=lists),
        task("format_notes", roles.EDITOR, copy, after=["summarise"]),
    ]


def write_notes(release: Release, model: Model) -> PipelineRun:
    tasks = release_tasks(release)
    workflows = Workflows(sleeps=False)  # The tool's sleeps say nothing about the pattern.
    agent = Agent(model=model, tools=[workflows.tool], record_direct_tool_call=False)
    for action in ("create", "start"):
        agent.tool.workflow(action=action, workflow_id="notes", tasks=tasks)
    notes = workflows.reply("notes", "format_notes")
    return accepted(notes, (each["task_id"] for each in tasks), release)


def load_tool(folder: str, sleeps: bool) -> Any:
    """A new copy of the tool's module, with only those changes that alter none of its answers.

    The module keeps the first agent's model in a global, so a copy is what lets another agent in.
    """
    spec: Any = importlib.util.find_spec("strands_tools.workflow")
    module: Any = importlib.util.module_from_spec(spec)
    # As it loads it makes its folder, by default in the home folder.
    with _changing_environment, mock.patch.dict(os.environ, STRANDS_WORKFLOW_DIR=folder):
        spec.loader.exec_module(module)
    # With a plain lock, its pool deadlocks if a task ends before `submit_task` has returned.
    module.Lock = threading.RLock
    # Its file watcher reads half-written files, and puts old states back into memory.
    module.WorkflowManager._start_file_watching = lambda manager: None
    # It logs its deprecation on each call, and errors that its answers hold as well.
    module.logger = logging.Logger(spec.name, logging.CRITICAL)
    if not sleeps:  # Up to a second before each task, and a tenth after it.
        module.time = SimpleNamespace(time=time.time, sleep=lambda seconds: time.sleep(0.002))
    return module


class Workflows:
    """The `workflow` tool for one agent, guarded, and the results of its runs."""

    def __init__(self, sleeps: bool = True) -> None:
        self._folder = TemporaryDirectory(prefix="strands-workflows-", ignore_cleanup_errors=True)
        self._refusals: dict[str, str] = {}
        module = load_tool(self._folder.name, sleeps)
        module.WorkflowManager = _guarded(module.WorkflowManager, self)
        self.tool = module.workflow

    def state(self, workflow_id: str) -> dict[str, Any]:
        """The JSON file in which the tool keeps a run."""
        file = Path(self._folder.name, f"{workflow_id}.json")
        if workflow_id in self._refusals or not file.exists():
            cause = self._refusals.get(workflow_id, "No workflow has that id.")
            raise CourseError(f"The workflow {workflow_id!r} was not created. {cause}")
        state: dict[str, Any] = json.loads(file.read_bytes())
        return state

    def reply(self, workflow_id: str, task_id: str) -> str:
        results = self.state(workflow_id)["task_results"]
        if task_id not in results:
            raise CourseError(f"No task is called {task_id}. There are: {', '.join(results)}.")
        if results[task_id]["status"] != "completed":
            cause = _errors_in(results) or "The workflow has not been started."
            raise CourseError(f"The task {task_id} gave no reply. {cause}")
        return _text_of(results[task_id]["result"])


def _guarded(shipped: Any, workflows: Workflows) -> type:
    class GuardedManager(shipped):  # type: ignore[misc]
        """The tool's own scheduler, except that it gives up where the original would wait."""

        def __new__(cls, parent_agent: Agent | None) -> Any:
            if parent_agent is None:  # Its tasks would get the SDK's default, a Bedrock model.
                raise CourseError("Call the tool through an agent: agent.tool.workflow(...).")
            return object.__new__(cls)

        def __del__(self) -> None:
            """The original joins its threads here, which can deadlock the garbage collector."""

        def create_workflow(self, workflow_id: str, tasks: list[Task]) -> ToolAnswer:
            answer: ToolAnswer = _refusal_of(tasks) or super().create_workflow(workflow_id, tasks)
            workflows._refusals.pop(workflow_id, None)
            if answer["status"] == "error":  # Or `start` would run the last tasks of that id.
                workflows._refusals[workflow_id] = _text_of(answer["content"])
            return answer

        def start_workflow(self, workflow_id: str) -> ToolAnswer:
            try:
                if workflows.state(workflow_id)["status"] != "created":
                    return _error("This workflow has already run. Create it again first.")
            except CourseError as error:
                return _error(str(error))
            self.task_executor.active_tasks.clear()  # The original never runs a task id twice.
            answer: ToolAnswer = super().start_workflow(workflow_id)
            state = self.get_workflow(workflow_id)
            if answer["status"] == "error" and (errors := _errors_in(state["task_results"])):
                self.store_workflow(workflow_id, state | {"status": "error"})
                return _error(f"The course's guard stopped the run, as no task can start. {errors}")
            return answer

        def get_ready_tasks(self, workflow: dict[str, Any]) -> list[Task]:
            # A running task still counts as ready, so an empty list means that nothing can change.
            ready: list[Task] = super().get_ready_tasks(workflow)
            if not ready:
                raise RuntimeError("no task can run")
            return ready

        def _create_task_agent(self, task: Task) -> Agent:
            agent: Agent = super()._create_task_agent(task)
            if agent is self.parent_agent:  # The original hides the error, and uses the parent.
                raise ValueError("its agent cannot be built. Check its system_prompt and tools.")
            agent.name = task["task_id"]  # For the meter.
            agent.callback_handler = null_callback_handler  # The original prints every reply.
            agent.add_hook(_limit_turns)  # The original passes its tasks no limits.
            return agent

    return GuardedManager


def _limit_turns(event: BeforeModelCallEvent) -> None:
    if event.agent.event_loop_metrics.cycle_count > MOST_TURNS:
        raise RuntimeError(f"its model still called tools after {MOST_TURNS} turns.")


def _refusal_of(tasks: list[Task]) -> ToolAnswer | None:
    """An error for tasks that the tool would accept, and then hang on or spend unmetered."""
    after = {each.get("task_id"): each.get("dependencies", []) for each in tasks}
    if len(after) < len(tasks):
        return _error("Each task needs a task_id of its own.")
    for each in tasks:
        if each.get("model_provider") is not None:
            return _error(
                f"Remove model_provider from the task {each.get('task_id')}: the tool would build "
                "a model that no meter or cap can see. Tasks use their agent's model."
            )
    try:
        TopologicalSorter(after).prepare()
    except CycleError as error:
        return _error(f"The tasks form a cycle: {' → '.join(error.args[1])}.")
    return None


def _error(text: str) -> ToolAnswer:
    return {"status": "error", "content": [{"text": text}]}


def _errors_in(results: dict[str, Any]) -> str:
    return " ".join(_text_of(r["result"]) for r in results.values() if r["status"] == "error")


def _text_of(blocks: list[dict[str, Any]]) -> str:
    return "\n".join(block["text"] for block in blocks if "text" in block).strip()
