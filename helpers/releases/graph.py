"""Release notes as the Graph that lesson 02 builds."""

from strands import Agent
from strands.models import Model
from strands.multiagent import GraphBuilder, MultiAgentBase, Status
from strands.multiagent.graph import EdgeCondition, Graph, GraphState
from strands.types.agent import Limits

from helpers.errors import CourseError
from helpers.releases.agents import (
    Verdict,
    breaking_check,
    changelog,
    editor,
    migration_guide,
    task_for,
)
from helpers.releases.code_node import CodeNode, output_of
from helpers.releases.drafts import problems_in
from helpers.releases.git import Release
from helpers.releases.inputs import inputs_in
from helpers.releases.outcome import Outcome
from helpers.releases.prompt import release_in

LIMITS: Limits = {"turns": 12, "structured_output_attempts": 2}


def is_breaking(state: GraphState) -> bool:
    node = state.results["breaking_check"]
    if node.status is Status.FAILED:
        return False  # Nothing runs after a failed node, whatever its edges say.
    reply = node.get_agent_results()[-1]
    calls = [block["toolUse"]["input"] for block in reply.message["content"] if "toolUse" in block]
    return Verdict.model_validate(reply.structured_output or calls[-1]).breaking


def wire(checker: Agent | MultiAgentBase, needs_guide: EdgeCondition, model: Model) -> GraphBuilder:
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
    builder.set_max_node_executions(4)
    return builder


def fact_check(prompt: str) -> str:
    release = release_in(prompt)
    if release is None:
        raise ValueError("the task holds no release to check the notes against")
    return "\n".join(problems_in(inputs_in(prompt)["editor"], release)) or "OK"


def has_problems(state: GraphState) -> bool:
    return "fact_check" in state.results and output_of(state, "fact_check") != "OK"


def build_graph(model: Model) -> Graph:
    builder = wire(breaking_check(model), is_breaking, model)
    builder.add_node(CodeNode(fact_check), "fact_check")
    builder.add_edge("editor", "fact_check")
    builder.add_edge("fact_check", "editor", condition=has_problems)
    builder.set_max_node_executions(9)  # Three nodes, then three rounds of two.
    builder.set_execution_timeout(900)
    builder.set_node_timeout(300)
    return builder.build()


def why_stopped(graph: Graph) -> str:
    state = graph.state
    if state.status is Status.COMPLETED:
        return "No edge left to follow"
    errors = [f"{name}: {r}" for name, r in state.results.items() if r.status is Status.FAILED]
    _, limit = state.should_continue(graph.max_node_executions, graph.execution_timeout)
    return "; ".join(errors) or limit


def write_notes(release: Release, model: Model) -> Outcome:
    return notes_from(build_graph(model), release)


def notes_from(graph: Graph, release: Release) -> Outcome:
    """Run a graph that has an `editor` node. Anything short of COMPLETED is an error."""
    try:
        result = graph(task_for(release), limits=LIMITS)
    except CourseError:
        raise
    except Exception as error:
        raise CourseError(f"The graph wrote no notes: {error}") from error
    if result.status is not Status.COMPLETED:
        reason = why_stopped(graph)
        if "fact_check" in result.results and not graph.state.failed_nodes:
            reason += f". The last check found:\n{output_of(graph.state, 'fact_check')}"
        raise CourseError(f"The graph wrote no usable notes: {reason}")
    path = tuple(node.node_id for node in result.execution_order)
    return Outcome(output_of(graph.state, "editor"), path)
