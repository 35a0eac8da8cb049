"""Read a diagram off a built Graph, Swarm, Agent or workflow task list."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from strands import Agent
from strands.multiagent import Swarm
from strands.multiagent.graph import Graph, GraphEdge

from .diagrams import Diagram, Edge, draw
from .meter import Meter
from .pictures import Picture, agents_in, draw_timeline, picture

System = Graph | Swarm | Agent | Sequence[Mapping[str, Any]]


def draw_topology(system: System, meter: Meter | None = None, ax: Axes | None = None) -> Picture:
    """Draw the system with its latest run. A task list keeps no state, so it needs the `meter`."""
    return draw(read_diagram(system, meter), ax)


def draw_run(system: System, meter: Meter) -> Picture:
    """The topology above the timeline."""
    diagram = read_diagram(system, meter)
    lanes = 0.3 * max(len(agents_in(meter)), 1)
    height = diagram.height + lanes + 0.7
    figure = picture("the path of a run, and its timeline", height=height, layout=None)
    above = (0.01, (lanes + 0.7) / height, 0.98, (diagram.height - 0.32) / height)
    draw(diagram, figure.add_axes(above))
    return draw_timeline(meter, figure.add_axes((0.19, 0.55 / height, 0.78, lanes / height)))


def read_diagram(system: System, meter: Meter | None = None) -> Diagram:
    if isinstance(system, Graph):
        return _graph(system)
    if isinstance(system, Swarm):
        return _swarm(system)
    if isinstance(system, Agent):
        return _agent(system)
    return _workflow(system, meter or Meter())


def _graph(graph: Graph) -> Diagram:
    edges = {(edge.from_node.node_id, edge.to_node.node_id): edge for edge in graph.edges}
    path = [node.node_id for node in graph.state.execution_order]
    failed = [node.node_id for node in graph.state.failed_nodes]
    path += [node for node in failed if node not in path]
    notes = {}
    for name, node in graph.nodes.items():
        if isinstance(node.executor, Graph | Swarm):
            inner = read_diagram(node.executor)
            steps = [f"{step} (failed)" if step in inner.failed else step for step in inner.path]
            inside = " → ".join(steps) or ", ".join(inner.nodes)
            notes[name] = f"{type(node.executor).__name__}: {inside}"
    entries = {node.node_id for node in graph.entry_points}
    return Diagram(
        nodes=sorted(graph.nodes, key=lambda name: name not in entries),
        edges=sorted(edges),
        path=path,
        taken=_edges_taken(graph, edges, path),
        conditional=[pair for pair, edge in edges.items() if edge.condition],
        failed=failed,
        notes=notes,
        title=f"Graph: {graph.state.status.name}" if path else "Graph",
    )


def _edges_taken(graph: Graph, edges: Mapping[Edge, GraphEdge], path: list[str]) -> set[Edge]:
    """The SDK keeps no record of edges, so work them out from the order and the conditions."""
    taken: set[Edge] = set()
    previous_run: dict[str, int] = {}
    for step, node in enumerate(path):
        since = path[previous_run.get(node, 0) : step]
        possible = [(source, node) for source in since if (source, node) in edges]
        holding = [
            e for e in possible if edges[e].should_traverse(graph.state, invocation_state={})
        ]
        # In a loop, the result that made a condition hold has since been overwritten.
        taken.update(holding or possible[-1:])
        previous_run[node] = step
    return taken


def _swarm(swarm: Swarm) -> Diagram:
    path = [node.node_id for node in swarm.state.node_history]
    failed = [
        name for name, result in swarm.state.results.items() if result.status.name == "FAILED"
    ]
    path += [name for name in failed if name not in path[-1:]]
    return Diagram(
        nodes=list(swarm.nodes),
        edges=list(itertools.permutations(swarm.nodes, 2)),
        path=path,
        taken=set(itertools.pairwise(path)),
        failed=failed,
        ring=True,
        title=f"Swarm: {swarm.state.completion_status.name}" if path else "Swarm",
    )


def _agent(agent: Agent) -> Diagram:
    blocks = [block for message in agent.messages for block in message["content"]]
    asked = [block["toolUse"]["name"] for block in blocks if "toolUse" in block]
    used = [name for name in asked if name in agent.tool_names]
    return Diagram(
        nodes=[agent.name, *agent.tool_names],
        edges=[(agent.name, tool) for tool in agent.tool_names],
        path=[agent.name, *used, agent.name] if used else [agent.name] * bool(blocks),
        taken={(agent.name, tool) for tool in used},
        title="Agent and its tools",
    )


def _workflow(tasks: Sequence[Mapping[str, Any]], meter: Meter) -> Diagram:
    nodes = [task["task_id"] for task in tasks]
    edges = [(before, task["task_id"]) for task in tasks for before in task.get("dependencies", ())]
    unknown = [before for before, _ in edges if before not in nodes]
    path = [agent for agent in agents_in(meter) if agent in nodes]
    return Diagram(
        nodes=list(dict.fromkeys([*nodes, *unknown])),
        edges=edges,
        path=path,
        taken=[edge for edge in edges if edge[1] in path],
        failed=[call.agent for call in meter.calls if call.error] + unknown,
        title=f"Workflow: no task is called {', '.join(unknown)}" if unknown else "Workflow",
    )
