"""Release notes as the Workflow that lesson 01 builds."""

import threading

from strands import Agent
from strands.models import Model

from helpers.errors import CourseError
from helpers.releases import roles
from helpers.releases.git import Release
from helpers.releases.outcome import Outcome
from helpers.releases.prompt import to_prompt
from helpers.releases.workflow_tool import Task, fresh_workflow_tool, task_errors, task_output

_one_at_a_time = threading.Lock()  # The tool keeps its model and its state in globals.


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
    return [
        task("extract_changes", roles.EXTRACT_CHANGES, commits, after=[]),
        task("link_issues", roles.LINK_ISSUES, commits, after=[]),
        task("summarise", roles.SUMMARISE, "Group these.", ["extract_changes", "link_issues"]),
        task("format_notes", roles.EDITOR, f"Release: {release.title}", ["summarise"]),
    ]


def write_notes(release: Release, model: Model) -> Outcome:
    with _one_at_a_time:
        return _run(release_tasks(release), model)


def _run(tasks: list[Task], model: Model) -> Outcome:
    agent = Agent(model=model, tools=[fresh_workflow_tool()], record_direct_tool_call=False)
    for action in ("create", "start"):
        answer = agent.tool.workflow(action=action, workflow_id="notes", tasks=tasks)
        if answer["status"] == "error":
            raise CourseError(f"The workflow wrote no notes. {answer['content'][0]['text']}")
    if errors := task_errors("notes"):  # The tool calls a failed last task a success.
        raise CourseError(f"The workflow wrote no notes. {' '.join(errors)}")
    path = tuple(each["task_id"] for each in tasks)
    return Outcome(task_output("notes", "format_notes").strip(), path)
