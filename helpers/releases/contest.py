"""Lesson 06's manager, and its contest: five shapes with the same releases, meter and score."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any

from strands import Agent, ToolContext, tool
from strands.models import Model
from strands.types.tools import AgentTool

from helpers.errors import CourseError
from helpers.kit import CapReached, Meter, Request, Stopped
from helpers.models import Timing
from helpers.releases import graph, roles, swarm, workflow
from helpers.releases.drafts import PipelineRun
from helpers.releases.git import Release
from helpers.releases.prompt import task_for
from helpers.releases.samples import SAMPLES, Expected, expected, sample, score

if TYPE_CHECKING:
    import pandas as pd


def briefed(specialist: Agent, task: str) -> AgentTool:
    """A tool that gives the specialist the task itself, so the manager need not type it out."""
    description = f"{specialist.description} It already has them."

    @tool(name=specialist.name, description=description, context=True)
    async def consult(tool_context: ToolContext) -> str:
        same_run = tool_context.invocation_context
        return str(await specialist.invoke_async(task, invocation_context=same_run))

    return consult


def manager_of(tools: list[AgentTool], model: Model) -> Agent:
    return Agent(
        name="manager",
        model=model,
        system_prompt=roles.MANAGER,
        tools=[*tools],
        callback_handler=None,
    )


def write_managed_notes(release: Release, model: Model) -> PipelineRun:
    task = task_for(release)
    tools = [briefed(make(model), task) for make in (graph.changelog, graph.migration_guide)]
    manager = manager_of(tools, model)
    try:
        result = manager(task, limits=graph.LIMITS)
    except (CourseError, Stopped, CapReached):
        raise
    except Exception as error:
        raise CourseError(f"The manager wrote no notes: {error}") from error
    consulted = Request(roles.MANAGER, manager.messages).tool_results
    last_answers = {answer.call.name: answer for answer in consulted}
    problems = [f"{name}: {answer.text}" for name, answer in last_answers.items() if answer.failed]
    if result.stop_reason != "end_turn":
        problems.append(f"it stopped with {result.stop_reason}")
    if problems:
        raise CourseError(f"The manager wrote no complete notes: {'; '.join(problems)}")
    path = ("manager", *(answer.call.name for answer in consulted))
    return PipelineRun(str(result).strip(), path)


@dataclass(frozen=True)
class Shape:
    write_notes: Callable[[Release, Model], PipelineRun]
    side_by_side: Collection[str] = ()  # Agents that do not wait for each other.


SHAPES = {
    "Workflow": Shape(workflow.write_notes, ("extract_changes", "link_issues")),
    "Graph": Shape(graph.write_notes, ("changelog", "migration_guide")),
    "Swarm": Shape(swarm.write_notes),
    "nested": Shape(swarm.write_nested_notes),
    "agents as tools": Shape(write_managed_notes, ("changelog", "migration_guide")),
}


def path_text(path: Iterable[str], side_by_side: Collection[str] = ()) -> str:
    """Which of two parallel nodes finished first does not make a different path."""
    steps = groupby(path, key=side_by_side.__contains__)
    return " → ".join(
        " + ".join(sorted(nodes)) if together else " → ".join(nodes) for together, nodes in steps
    )


def _row_for(shape: Shape, release: Release, answers: Expected, model: Model) -> dict[str, Any]:
    """One run. One that fails keeps its bill, and scores nothing."""
    run, error = PipelineRun("", ()), ""
    with Meter() as meter:
        try:
            run = shape.write_notes(release, model)
        except CourseError as failure:
            error = str(failure)
    marks = score(run.markdown, release, answers)
    return {
        "calls": len(meter.calls),
        "tokens": meter.tokens,
        "usd": meter.usd_or_nan,
        "simulated_seconds": Timing().critical_path(meter.calls, shape.side_by_side),
        "path": path_text(run.path, shape.side_by_side),
        **asdict(marks),
        "score": marks.total,
        "error": error,
    }


def samples(*names: str) -> dict[str, tuple[Release, Expected]]:
    """The named sample releases, or all of them, each with its answers."""
    return {name: (sample(name), expected(name)) for name in names or SAMPLES}


def run_contest(
    releases: Mapping[str, tuple[Release, Expected]],
    model: Model,
    shapes: Mapping[str, Shape] = SHAPES,
) -> "pd.DataFrame":
    """A row for each shape on each release."""
    import pandas as pd  # Not above, where every command would wait for it.

    return pd.DataFrame(
        {"shape": entrant, "release": name, **_row_for(shape, release, answers, model)}
        for entrant, shape in shapes.items()
        for name, (release, answers) in releases.items()
    )


def standings(runs: "pd.DataFrame") -> "pd.DataFrame":
    """Each shape's mean run, the number of different paths it took, and how often it failed."""
    by_shape = runs.groupby("shape", sort=False)
    means = by_shape[["calls", "tokens", "usd", "simulated_seconds", "score"]].mean()
    return means.round(
        {"calls": 2, "tokens": 0, "usd": 4, "simulated_seconds": 1, "score": 2}
    ).assign(
        tokens=lambda table: table.tokens.astype(int),
        paths=by_shape.path.agg(lambda paths: len({*paths} - {""})),
        failed=by_shape.error.agg(lambda errors: sum(map(bool, errors))),
    )
