"""The join that lesson 03 builds: wait for every branch that will run, then run once."""

from collections import defaultdict
from functools import partial
from typing import Any

from strands.multiagent import GraphBuilder, Status
from strands.multiagent.graph import GraphEdge, GraphNode, GraphState


def upstream_of(join: GraphNode, builder: GraphBuilder) -> list[GraphNode]:
    """The nodes that were added before `join` and lead to it, in the order they were added."""
    nodes = list(builder.nodes.values())
    earlier, found = nodes[: nodes.index(join)], [join]
    for node in found:
        found += node.dependencies.intersection(earlier).difference(found)
    return [node for node in earlier if node in found]


def ready_inputs(
    join: GraphNode, builder: GraphBuilder, taken: list[GraphEdge], state: GraphState
) -> set[GraphNode]:
    """The nodes that `join` should read. Empty until every branch that will run has finished."""
    ran_at = {node: step for step, node in enumerate(state.execution_order)}
    callers: dict[GraphNode, set[GraphNode]] = defaultdict(set)
    for edge in taken:
        callers[edge.to_node].add(edge.from_node)
    current: set[GraphNode] = set()
    for node in upstream_of(join, builder):
        if node not in builder.entry_points and not callers[node] & current:
            continue  # Skipped this round, whatever it wrote in an earlier one.
        if not succeeded(node, state) or any(ran_at[c] > ran_at[node] for c in callers[node]):
            return set()  # Called for, and not done since.
        current.add(node)
    return callers[join] & current


def succeeded(node: GraphNode, state: GraphState) -> bool:
    return node.node_id in state.results and state.results[node.node_id].status is Status.COMPLETED


def join_branches(builder: GraphBuilder) -> None:
    """Make each node with several inputs wait for every branch that will run.

    Add the nodes in the order in which the work flows, add all the edges, then call this once.
    Conditions are asked more than once, so they must only read.
    """
    edges = list(builder.edges)

    def opens(source: GraphNode, join: GraphNode, state: GraphState, invocation_state: Any) -> bool:
        finished = (edge for edge in edges if succeeded(edge.from_node, state))
        taken = [e for e in finished if e.should_traverse(state, invocation_state=invocation_state)]
        inputs = ready_inputs(join, builder, taken, state)
        # Any edge may wake the join. Asked again as the join starts, only real inputs say yes.
        return source in inputs if join.execution_status is Status.EXECUTING else bool(inputs)

    for join in builder.nodes.values():
        upstream = upstream_of(join, builder)
        for later in join.dependencies.difference(upstream):  # Fine if it closes a loop.
            if join not in [later, *upstream_of(later, builder)]:
                raise ValueError(f"Add the node {join.node_id!r} after {later.node_id!r}.")
        incoming = {e for e in edges if e.to_node == join and e.from_node in upstream}
        if len(incoming) > 1:
            never_last = {e.from_node for e in edges if e.to_node in upstream and not e.condition}
            builder.edges -= incoming
            for source in {e.from_node for e in incoming} | ({*upstream} - never_last):
                builder.add_edge(source, join, condition=partial(opens, source, join))
