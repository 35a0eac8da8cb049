"""Release notes as lesson 04's Swarm, and as lesson 06's Graph with a Swarm for one stage."""

from strands import Agent
from strands.hooks import AfterNodeCallEvent, AfterToolsEvent
from strands.models import Model
from strands.multiagent import GraphBuilder, Status, Swarm
from strands.multiagent.graph import Graph

from helpers.errors import CourseError
from helpers.kit import CapReached, Stopped, reply_of, why_stopped
from helpers.releases import roles
from helpers.releases.drafts import PipelineRun, accepted
from helpers.releases.git import Release
from helpers.releases.graph import LIMITS, editor, notes_from, seconds_for
from helpers.releases.prompt import task_for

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
        execution_timeout=seconds_for(calls=12),
        node_timeout=seconds_for(calls=3),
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


def ending_with_editor(swarm: Swarm) -> Swarm:
    """If a member forgets to hand off, code does it, and takes the member's reply along."""

    def hand_off(event: AfterNodeCallEvent) -> None:
        state = swarm.state
        would_end = state.completion_status is Status.EXECUTING and not state.handoff_node
        if would_end and event.node_id != "editor":
            swarm.nodes[event.node_id].executor.tool.handoff_to_agent(
                agent_name="editor",
                message=f"Here is my part.\n{reply_of(state, event.node_id)}",
                record_direct_tool_call=False,
            )

    swarm.add_hook(hand_off)
    return swarm


def write_notes(release: Release, model: Model) -> PipelineRun:
    swarm = ending_with_editor(build_swarm(model))
    result = swarm(task_for(release), limits=LIMITS)
    _raise_if_refused(swarm)
    if result.status is not Status.COMPLETED:
        raise CourseError(f"The swarm wrote no notes: {why_stopped(swarm)}")
    path = tuple(node.node_id for node in result.node_history)
    return accepted(reply_of(result, "editor"), path, release)


def _raise_if_refused(swarm: Swarm) -> None:
    """A Swarm swallows every exception, even the stop button's and the caller's own cap's."""
    for node in swarm.state.results.values():
        if isinstance(node.result, Stopped | CapReached):
            raise node.result


def keep_draft(event: AfterToolsEvent) -> None:
    """After a handoff, end the turn with the text that came with it."""
    if all(block["toolResult"]["status"] == "success" for block in event.message["content"]):
        event.end_turn = [block for block in event.agent.messages[-1]["content"] if "text" in block]


def drafting_stage(model: Model) -> Swarm:
    members = team(model, roles.IN_A_STAGE)
    writers = [agent for agent in members if agent.name != "editor"]
    for agent in writers:
        agent.add_hook(keep_draft)
    return swarm_of(writers)


def build_nested(drafting: Swarm, model: Model) -> Graph:
    builder = GraphBuilder()
    builder.add_node(drafting, "drafting")
    builder.add_node(editor(model), "editor")
    builder.add_edge("drafting", "editor")
    return builder.set_max_node_executions(len(builder.nodes)).build()


def write_nested_notes(release: Release, model: Model) -> PipelineRun:
    drafting = drafting_stage(model)
    try:
        run = notes_from(build_nested(drafting, model), release)
    finally:
        _raise_if_refused(drafting)
    writers = (node.node_id for node in drafting.state.node_history)
    return PipelineRun(run.markdown, (*writers, *run.path[1:]))
