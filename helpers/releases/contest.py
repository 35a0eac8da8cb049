"""Lesson 06's manager, and its contest: every shape with the same releases, meter and score."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any

from strands import Agent, ToolContext, tool
from strands.models import Model
from strands.types.tools import AgentTool
lazy import pandas as pd

from helpers.errors import CourseError
from helpers.kit import CapReached, Meter, Request, Stopped
from helpers.models import Timing
from helpers.releases import graph, roles, swarm, workflow
from helpers.releases.drafts import PipelineRun, accepted, mended, notes_by_rule, trimmed
from helpers.releases.git import Release
from helpers.releases.prompt import task_for
from helpers.releases.samples import SAMPLES, UNMARKED, Expected, expected, sample, score

FALLBACK = "The models wrote no usable notes, so these come from rules alone."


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
    reply = _reply_of(manager, task)
    consulted = Request(roles.MANAGER, manager.messages).tool_results  # It may have called nobody.
    last_answers = {answer.call.name: answer for answer in consulted}
    problems = [f"{name}: {answer.text}" for name, answer in last_answers.items() if answer.failed]
    if problems:
        raise CourseError(f"The manager wrote no complete notes: {'; '.join(problems)}")
    path = ("manager", *(answer.call.name for answer in consulted))
    return accepted(reply, path, release)


def write_alone(release: Release, model: Model) -> PipelineRun:
    writer = Agent(name="writer", model=model, system_prompt=roles.ONE_AGENT, callback_handler=None)
    return accepted(_reply_of(writer, task_for(release)), ["writer"], release)


def _reply_of(agent: Agent, task: str) -> str:
    try:
        result = agent(task, limits=graph.LIMITS)
    except CourseError, Stopped, CapReached:
        raise
    except Exception as error:
        raise CourseError(f"The {agent.name} wrote no notes: {error}") from error
    if result.stop_reason != "end_turn":
        raise CourseError(f"The {agent.name} wrote no notes: it stopped with {result.stop_reason}")
    return str(result).strip()


@dataclass(frozen=True)
class Shape:
    write_notes: Callable[[Release, Model], PipelineRun]
    side_by_side: Collection[str] = ()  # Agents that do not wait for each other.

    def run(self, release: Release, model: Model) -> PipelineRun:
        """The shape's own notes, or else the rules', which say that they are a fallback."""
        try:
            return self.write_notes(trimmed(release), model)
        except CourseError as failure:
            return PipelineRun(f"{FALLBACK}\n\n{notes_by_rule(release)}", (), str(failure))


SHAPES = {
    "no model": Shape(lambda release, model: PipelineRun(notes_by_rule(release), ("rules",))),
    "one agent": Shape(write_alone),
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
    """One run. One that fails keeps its bill, and what code adds is scored apart."""
    with Meter() as meter:
        run = shape.run(release, model)
    marks = score("" if run.failure else run.markdown, release, answers)
    return {
        "calls": len(meter.calls),
        "tokens": meter.tokens,
        "usd": meter.usd_or_nan,
        "simulated_seconds": Timing().critical_path(meter.calls, shape.side_by_side),
        "path": path_text(run.path, shape.side_by_side),
        **asdict(marks),
        "score": marks.total,
        "mended": score(mended(run.markdown, release), release, answers).total,
        "error": run.failure,
    }


def samples(*names: str) -> dict[str, tuple[Release, Expected]]:
    """The named sample releases, or all of them, each with its answers."""
    return {name: (sample(name), expected(name)) for name in names or (*SAMPLES, UNMARKED)}


def run_contest(
    releases: Mapping[str, tuple[Release, Expected]],
    model: Model,
    shapes: Mapping[str, Shape] = SHAPES,
) -> pd.DataFrame:
    """A row for each shape on each release."""

    return pd.DataFrame(
        {"shape": entrant, "release": name, **_row_for(shape, release, answers, model)}
        for entrant, shape in shapes.items()
        for name, (release, answers) in releases.items()
    )


def standings(runs: pd.DataFrame) -> pd.DataFrame:
    """Each shape's mean run, the number of different paths it took, and how often it failed."""
    by_shape = runs.groupby("shape", sort=False)
    digits = dict(calls=2, tokens=0, usd=4, simulated_seconds=1, score=2, mended=2)
    means = by_shape[[*digits]].mean().round(digits)
    return means.assign(
        tokens=lambda table: table.tokens.astype(int),
        paths=by_shape.path.agg(lambda paths: len({*paths} - {""})),
        failed=by_shape.error.agg(lambda errors: sum(map(bool, errors))),
    )
