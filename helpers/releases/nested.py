"""Release notes as the Graph with a Swarm for one stage that lesson 06 builds."""

from dataclasses import replace

from strands.hooks import AfterToolsEvent
from strands.models import Model
from strands.multiagent import GraphBuilder, Swarm
from strands.multiagent.graph import Graph

from helpers.kit import CodeNode
from helpers.releases.drafts import PipelineRun
from helpers.releases.git import Release
from helpers.releases.graph import editor, fact_check, has_problems, notes_from
from helpers.releases.swarm import swarm_of, team

IN_A_STAGE = (
    "The editor is outside your team and reads your reply. Always write your part in your reply, "
    "before any handoff, and where you would hand off to the editor, just stop."
)


def keep_draft(event: AfterToolsEvent) -> None:
    """After a handoff, end the turn with the text that came with it."""
    if all(block["toolResult"]["status"] == "success" for block in event.message["content"]):
        event.end_turn = [block for block in event.agent.messages[-1]["content"] if "text" in block]


def drafting_stage(model: Model) -> Swarm:
    writers = [agent for agent in team(model, IN_A_STAGE) if agent.name != "editor"]
    for agent in writers:
        agent.add_hook(keep_draft)
    return swarm_of(writers)


def build_nested(drafting: Swarm, model: Model) -> Graph:
    builder = GraphBuilder()
    builder.add_node(drafting, "drafting")
    builder.add_node(editor(model), "editor")
    builder.add_node(CodeNode(fact_check), "fact_check")
    builder.add_edge("drafting", "editor")
    builder.add_edge("editor", "fact_check")
    builder.add_edge("fact_check", "editor", condition=has_problems)
    return builder.set_max_node_executions(7).build()


def write_notes(release: Release, model: Model) -> PipelineRun:
    drafting = drafting_stage(model)
    outcome = notes_from(build_nested(drafting, model), release)
    writers = (node.node_id for node in drafting.state.node_history)
    return replace(outcome, path=(*writers, *outcome.path[1:]))
