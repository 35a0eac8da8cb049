"""Release notes as the Swarm that lesson 04 builds."""

from strands import Agent
from strands.hooks import AfterToolsEvent
from strands.models import Model
from strands.multiagent import Status, Swarm
from strands.types.agent import Limits

from helpers.errors import CourseError
from helpers.releases import roles
from helpers.releases.drafts import PipelineRun
from helpers.releases.git import Release
from helpers.releases.prompt import task_for

LIMITS: Limits = {"turns": 12}
CARRY = "Put your whole draft in the handoff's context, under 'draft': nobody sees your reply."


def team(model: Model, carry: str = "") -> list[Agent]:
    """New agents, since an agent can join only one swarm. `carry` says how to pass work on."""
    members = [
        ("changelog_writer", "Lists features and fixes.", f"{roles.CHANGELOG_WRITER} {carry}"),
        ("security_analyst", "Writes security advisories.", f"{roles.SECURITY_ANALYST} {carry}"),
        ("api_docs", "Documents breaking changes.", f"{roles.API_DOCS} {carry}"),
        ("editor", "Assembles the final notes. Always last.", roles.EDITOR),
    ]
    return [
        Agent(name=name, description=about, system_prompt=role, model=model, callback_handler=None)
        for name, about, role in members
    ]


def swarm_of(agents: list[Agent]) -> Swarm:
    return Swarm(
        agents,
        entry_point=agents[0],
        max_handoffs=6,
        max_iterations=6,
        execution_timeout=600,
        node_timeout=240,
        repetitive_handoff_detection_window=4,
        repetitive_handoff_min_unique_agents=3,
    )


def end_turn_after_handoff(event: AfterToolsEvent) -> None:
    """Save the model call that follows a handoff. Right only if that is the agent's one tool."""
    results = [block["toolResult"] for block in event.message["content"]]
    event.end_turn = all(result["status"] == "success" for result in results)


def build_swarm(model: Model) -> Swarm:
    agents = team(model, CARRY)
    for agent in agents:
        agent.add_hook(end_turn_after_handoff)
    return swarm_of(agents)


def why_no_notes(swarm: Swarm) -> str:
    """Empty if the run ended well, with the editor."""
    state = swarm.state
    if state.completion_status is Status.COMPLETED:
        last = state.node_history[-1].node_id
        return "" if last == "editor" else f"{last} finished without handing off to the editor"
    errors = [f"{name}: {r}" for name, r in state.results.items() if r.status is Status.FAILED]
    goes_on, limit = state.should_continue(
        max_handoffs=swarm.max_handoffs,
        max_iterations=swarm.max_iterations,
        execution_timeout=swarm.execution_timeout,
        repetitive_handoff_detection_window=swarm.repetitive_handoff_detection_window,
        repetitive_handoff_min_unique_agents=swarm.repetitive_handoff_min_unique_agents,
    )
    # A node's timeout is the one failure that leaves no trace in the state.
    return "; ".join(errors) or (f"{state.current_node} ran out of time" if goes_on else limit)


def write_notes(release: Release, model: Model) -> PipelineRun:
    swarm = build_swarm(model)
    result = swarm(task_for(release), limits=LIMITS)
    if reason := why_no_notes(swarm):
        raise CourseError(f"The swarm wrote no notes: {reason}")
    path = tuple(node.node_id for node in result.node_history)
    return PipelineRun(str(result.results["editor"]).strip(), path)
