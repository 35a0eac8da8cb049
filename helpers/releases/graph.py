"""Release notes as the Graph that lesson 02 builds.

An agent keeps its conversation, so each run gets new ones.
"""

from pydantic import BaseModel, Field
from strands import Agent
from strands.models import Model
from strands.multiagent import GraphBuilder, Status
from strands.multiagent.graph import EdgeCondition, Graph, GraphState
from strands.types.agent import Limits

from helpers.errors import CourseError
from helpers.kit import CapReached, CodeNode, Stopped, reply_of, task_of, verdict_of, why_stopped
from helpers.models.settings import TIMEOUT_SECONDS
from helpers.releases import roles
from helpers.releases.drafts import PipelineRun, accepted, problems_in
from helpers.releases.git import Release
from helpers.releases.prompt import release_in, task_for

LIMITS: Limits = {"turns": 12, "structured_output_attempts": 2}


def seconds_for(calls: int) -> float:
    """A timeout that lets this many model calls in a row each take COURSE_TIMEOUT_SECONDS."""
    return calls * TIMEOUT_SECONDS.get()


class Verdict(BaseModel):
    """Whether a release breaks its users' code."""

    breaking: bool
    reason: str = Field(description="The commits that decide it")


def breaking_check(model: Model) -> Agent:
    return Agent(
        name="breaking_check",
        model=model,
        system_prompt=roles.BREAKING_CHECK,
        structured_output_model=Verdict,
        callback_handler=None,
    )


def changelog(model: Model) -> Agent:
    return _agent(
        "changelog", "Lists a release's changes, given its commits.", roles.CHANGELOG, model
    )


def migration_guide(model: Model) -> Agent:
    description = "Says how to adapt to a release's breaking changes, given its commits."
    return _agent("migration_guide", description, roles.MIGRATION_GUIDE, model)


def editor(model: Model) -> Agent:
    description = "Assembles the final notes, given the release's title line and the drafts."
    return _agent("editor", description, roles.EDITOR, model)


def _agent(name: str, description: str, role: str, model: Model) -> Agent:
    return Agent(
        name=name, description=description, model=model, system_prompt=role, callback_handler=None
    )


def is_breaking(state: GraphState) -> bool:
    return verdict_of(state, "breaking_check", Verdict).breaking


def wire(checker: Agent | CodeNode, needs_guide: EdgeCondition, model: Model) -> GraphBuilder:
    """The two writers run in one batch, which is why the editor waits for both: see lesson 03."""
    builder = GraphBuilder()
    builder.add_node(checker, "breaking_check")
    builder.add_node(changelog(model), "changelog")
    builder.add_node(migration_guide(model), "migration_guide")
    builder.add_node(editor(model), "editor")
    builder.add_edge("breaking_check", "changelog")
    builder.add_edge("breaking_check", "migration_guide", condition=needs_guide)
    builder.add_edge("changelog", "editor")
    builder.add_edge("migration_guide", "editor")
    builder.set_entry_point("breaking_check")
    builder.set_max_node_executions(len(builder.nodes))
    return builder


def fact_check(state: GraphState) -> str:
    release = release_in(task_of(state))
    if release is None:
        raise ValueError("the task holds no release to check the notes against")
    return "\n".join(problems_in(reply_of(state, "editor"), release)) or "OK"


def has_problems(state: GraphState) -> bool:
    return reply_of(state, "fact_check") != "OK"


def build_graph(model: Model) -> Graph:
    builder = wire(breaking_check(model), is_breaking, model)
    builder.add_node(CodeNode(fact_check), "fact_check")
    builder.add_edge("editor", "fact_check")
    builder.add_edge("fact_check", "editor", condition=has_problems)
    builder.set_max_node_executions(len(builder.nodes) + 4)  # Each once, and a few more rounds.
    builder.set_execution_timeout(seconds_for(calls=12))
    builder.set_node_timeout(seconds_for(calls=3))
    return builder.build()


def write_notes(release: Release, model: Model) -> PipelineRun:
    """Without the review loop, since the callers have code that mends the notes for nothing."""
    builder = wire(breaking_check(model), is_breaking, model)
    return notes_from(builder.set_node_timeout(seconds_for(calls=3)).build(), release)


def notes_from(graph: Graph, release: Release) -> PipelineRun:
    """Run a graph that has an `editor` node. Anything short of COMPLETED is an error."""
    try:
        result = graph(task_for(release), limits=LIMITS)
    except CourseError, Stopped, CapReached:
        raise
    except Exception as error:
        raise CourseError(f"The graph wrote no notes: {error}") from error
    if result.status is not Status.COMPLETED:
        raise CourseError(f"The graph wrote no usable notes: {why_stopped(graph)}")
    path = (node.node_id for node in result.execution_order)
    return accepted(reply_of(result, "editor"), path, release)
