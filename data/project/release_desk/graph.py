"""The work: write a release's notes, wait for a person if it is risky, and publish them.

changelog ----------------------+
                                +--> notes --> publish
find_breaking - - -> upgrade ---+
"""

import re
from collections.abc import Callable
from typing import Annotated

from pydantic import BaseModel, Field
from strands import Agent
from strands.hooks import BeforeNodeCallEvent
from strands.models import Model
from strands.multiagent import GraphBuilder
from strands.multiagent.graph import Graph, GraphState

from release_desk import kit

JOBS = {
    "changelog": "You write a changelog. Turn each commit into one short bullet for users. "
    "Reply with the bullets only.",
    "upgrade": "You write upgrade steps. For each breaking commit, tell users in one sentence "
    "what to change. Reply with those sentences only.",
}
BREAKING = re.compile(r"^\w+(\(.*\))?!:|^BREAKING[ -]CHANGE:", re.MULTILINE)
SECURITY = re.compile(r"\b(security|CVE-\d+)\b", re.IGNORECASE)

Commit = Annotated[str, Field(min_length=1, max_length=500)]


class Release(BaseModel, extra="forbid"):
    version: str = Field(pattern=r"^[0-9A-Za-z][0-9A-Za-z.+-]*$", max_length=40)
    commits: list[Commit] = Field(min_length=1, max_length=50)


def release_of(state: GraphState) -> Release:
    return Release.model_validate_json(kit.task_of(state))


def writer(name: str, model: Model) -> Agent:
    return Agent(model, name=name, system_prompt=JOBS[name], callback_handler=None)


def find_breaking(state: GraphState) -> str:
    return "\n".join(filter(BREAKING.search, release_of(state).commits))


def is_breaking(state: GraphState) -> bool:
    return bool(find_breaking(state))


def write_notes(state: GraphState) -> str:
    parts = [release_of(state).version, kit.reply_of(state, "changelog")]
    if is_breaking(state):
        parts += ["To upgrade:", kit.reply_of(state, "upgrade")]
    return "\n\n".join(parts)


def ask_first(event: BeforeNodeCallEvent) -> None:
    """Code decides who must wait, from the commits. No model is asked."""
    state = event.source.state  # type: ignore[attr-defined]
    is_risky = is_breaking(state) or any(map(SECURITY.search, release_of(state).commits))
    if event.node_id == "publish" and is_risky and event.interrupt("approval") is not True:
        event.cancel_node = "The release was not approved."


def release_graph(model: Model, publish: Callable[[str, str], object]) -> Graph:
    """A new graph, for one release. After a kill, `publish(version, notes)` may be called again."""

    def publish_notes(state: GraphState) -> None:
        publish(release_of(state).version, kit.reply_of(state, "notes"))

    builder = GraphBuilder().set_max_node_executions(10)
    builder.add_node(writer("changelog", model), "changelog")
    builder.add_node(kit.CodeNode(find_breaking), "find_breaking")
    builder.add_node(writer("upgrade", model), "upgrade")
    builder.add_node(kit.CodeNode(write_notes), "notes")
    builder.add_node(kit.CodeNode(publish_notes), "publish")
    builder.add_edge("find_breaking", "upgrade", condition=is_breaking)
    builder.add_edge("changelog", "notes")
    builder.add_edge("upgrade", "notes")
    builder.add_edge("notes", "publish")
    kit.join_branches(builder)
    graph = builder.build()
    graph.add_hook(ask_first, BeforeNodeCallEvent)
    return graph
