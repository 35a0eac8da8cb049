"""Read a diagram off a built Graph, Swarm, Agent or workflow task list."""

import itertools
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from matplotlib.axes import Axes
from strands import Agent
from strands.multiagent import Status, Swarm
from strands.multiagent.graph import Graph, GraphEdge

from .diagrams import Diagram, Edge, columns, draw
from .graphs import why_stopped
from .meter import Meter
from .pictures import Picture, agents_in, draw_lanes, failures_in, picture
from .request import Request

System = Graph | Swarm | Agent | Sequence[Mapping[str, Any]]


def draw_topology(system: System, meter: Meter | None = None, ax: Axes | None = None) -> Picture:
    """Draw the system with its latest run. A task list keeps no state, so it needs the `meter`."""
    return draw(read_diagram(system, meter), ax)


def draw_run(system: System, meter: Meter) -> Picture:
    """The topology above the timeline."""
    diagram = read_diagram(system, meter)
    lanes = 0.3 * max(len(agents_in(meter)), 1)
    height = diagram.heading_inches + diagram.boxes_inches + lanes + 0.7
    description = diagram.described("the path of a run, and its timeline")
    figure = picture(description, height=height, layout=None)
    above = (0.01, (lanes + 0.7) / height, 0.98, diagram.boxes_inches / height)
    draw(diagram, figure.add_axes(above))
    draw_lanes(meter, figure.add_axes((0.19, 0.55 / height, 0.78, lanes / height)))
    return figure


def read_diagram(system: System, meter: Meter | None = None) -> Diagram:
    if isinstance(system, Graph):
        return _graph(system)
    if isinstance(system, Swarm):
        return _swarm(system)
    if isinstance(system, Agent):
        return _agent(system, meter or Meter())
    if isinstance(system, Sequence) and all("task_id" in task for task in system):
        return _workflow(system, meter or Meter())
    raise TypeError(
        f"This {type(system).__name__} cannot be drawn. Give a built Graph, a Swarm, an Agent, "
        "or a list of tasks that each have a task_id."
    )


def _ending_of(system: Graph | Swarm) -> tuple[str, str]:
    """A title with the latest run's status, and the reason unless it is COMPLETED."""
    if isinstance(system, Graph):
        kind, status = "Graph", system.state.status
    else:
        kind, status = "Swarm", system.state.completion_status
    if status is Status.PENDING:
        return kind, ""
    return f"{kind}: {status.name}", "" if status is Status.COMPLETED else why_stopped(system)


def _graph(graph: Graph) -> Diagram:
    edges = {(edge.from_node.node_id, edge.to_node.node_id): edge for edge in graph.edges}
    notes = {}
    for name, node in graph.nodes.items():
        if isinstance(node.executor, Graph | Swarm):
            inner = read_diagram(node.executor)
            inside = " → ".join(
                " + ".join(each + " (failed)" * (each in inner.failed) for each in step)
                for step in inner.steps
            )
            kind = "Graph" if isinstance(node.executor, Graph) else "Swarm"
            notes[name] = f"{kind}: {inside or ', '.join(inner.nodes)}"
    entries = {node.node_id for node in graph.entry_points}
    batches, (title, problem) = _batches(graph), _ending_of(graph)
    return Diagram(
        nodes=sorted(graph.nodes, key=lambda name: name not in entries),
        edges=sorted(edges),
        steps=batches,
        taken=_edges_taken(graph, edges, batches),
        conditional=[pair for pair, edge in edges.items() if edge.condition],
        failed=[node.node_id for node in graph.state.failed_nodes],
        notes=notes,
        title=title,
        problem=problem,
    )


def _batches(graph: Graph) -> list[list[str]]:
    """The SDK keeps only the order in which nodes finished, so find the batches that explain it.

    A batch holds only nodes that the last one has an edge to, and all whose edge has no condition.
    Where conditions allow two readings, this takes the one with the smaller batches.
    """
    state = graph.state
    failed = {node.node_id for node in state.failed_nodes}
    order = [node.node_id for node in state.execution_order]
    # A run that raised is left out of the order. One that a limit ended is in it.
    earlier = {node.node_id for node in state.completed_nodes}.difference(order[-1:])
    order += sorted(name for name in failed if name in earlier or name not in order)
    is_whole = state.status is Status.COMPLETED
    entries = {node.node_id for node in graph.entry_points}
    readings: list[list[list[str]]] = [[]]
    tried = set()
    while readings:
        batches = readings.pop()
        start, may, must = sum(map(len, batches)), entries, entries
        if batches:
            onward = [edge for edge in graph.edges if edge.from_node.node_id in batches[-1]]
            sure = [e for e in onward if not e.condition and e.from_node.node_id not in failed]
            may, must = ({edge.to_node.node_id for edge in some} for some in (onward, sure))
        if start == len(order) and not (is_whole and must):
            return [sorted(batch) for batch in batches]
        for end in range(min(start + len(may), len(order)), start, -1):
            batch = order[start:end]
            is_full = must <= {*batch} or (end == len(order) and not is_whole)
            if is_full and len(may & {*batch}) == len(batch) and (start, end) not in tried:
                tried.add((start, end))
                readings.append([*batches, batch])
    return [[node] for node in order]


def _edges_taken(
    graph: Graph, edges: Mapping[Edge, GraphEdge], batches: list[list[str]]
) -> set[Edge]:
    """The SDK keeps no record of edges, so work them out from the order and the conditions."""
    holding = {pair for pair, edge in edges.items() if _holds(edge, graph)}
    taken: set[Edge] = set()
    previous_run: dict[str, int] = {}
    for step, batch in enumerate(batches):
        for node in batch:
            since = itertools.chain(*batches[previous_run.get(node, 0) : step])
            possible = [(source, node) for source in since if (source, node) in edges]
            # In a loop, the result that made a condition hold has since been overwritten.
            taken.update(holding.intersection(possible) or possible[-1:])
            previous_run[node] = step
    return taken


def _holds(edge: GraphEdge, graph: Graph) -> bool:
    if edge.from_node.node_id not in graph.state.results:
        return False
    try:
        return edge.should_traverse(graph.state, invocation_state={})
    except Exception:  # A broken condition is when the picture is wanted most.
        return False


def _swarm(swarm: Swarm) -> Diagram:
    path = [node.node_id for node in swarm.state.node_history]
    failed = [name for name, node in swarm.state.results.items() if node.status is Status.FAILED]
    path += [name for name in failed if name not in path[-1:]]
    taken = set(itertools.pairwise(path))
    title, problem = _ending_of(swarm)
    return Diagram(
        nodes=list(swarm.nodes),
        edges=[*itertools.permutations(swarm.nodes, 2), *sorted(e for e in taken if e[0] == e[1])],
        steps=[[name] for name in path],
        taken=taken,
        failed=failed,
        ring=True,
        title=title,
        problem=problem,
    )


def _agent(agent: Agent, meter: Meter) -> Diagram:
    tools = agent.tool_names
    steps: list[list[str]] = []
    for message in agent.messages:
        if message["role"] == "assistant":
            asked = [block["toolUse"]["name"] for block in message["content"] if "toolUse" in block]
            steps += filter(None, [[agent.name], [name for name in asked if name in tools]])
    latest = {result.call.name: result for result in Request("", agent.messages).tool_results}
    failed = {name: result.text for name, result in latest.items() if result.failed}
    answered = not agent.messages or agent.messages[-1]["role"] == "assistant"
    if not answered and not latest.keys() - tools:  # Structured output ends with a tool's result.
        errors = [call.error for call in meter.of(agent.name)[-1:] if call.error]
        failed[agent.name] = errors[0] if errors else "a limit or an error came before its answer"
    return Diagram(
        nodes=[agent.name, *tools],
        edges=[(agent.name, tool) for tool in tools],
        steps=steps,
        taken={(agent.name, node) for step in steps for node in step},
        failed=failed,
        title="Agent and its tools",
        problem="; ".join(f"{name}: {why}" for name, why in failed.items()),
    )


def _workflow(tasks: Sequence[Mapping[str, Any]], meter: Meter) -> Diagram:
    inputs = {task["task_id"]: task.get("dependencies") or () for task in tasks}
    edges = [(before, name) for name in inputs for before in inputs[name]]
    unknown = [(before, name) for before, name in edges if before not in inputs]
    problems = [f"{name} depends on {before!r}, which is no task" for before, name in unknown]
    try:
        TopologicalSorter(inputs).prepare()
    except CycleError as cycle:
        problems.append(f"These tasks wait for each other in a cycle: {' → '.join(cycle.args[1])}")
    nodes = list(dict.fromkeys([*inputs, *(before for before, _ in unknown)]))
    ran = {*agents_in(meter)}
    steps = [[node for node in column if node in ran] for column in columns(nodes, edges)]
    return Diagram(
        nodes=nodes,
        edges=edges,
        steps=[step for step in steps if step],
        taken=[edge for edge in edges if edge[1] in ran],
        failed=[name for name in ran if meter.of(name)[-1].error],
        notes={before: "no such task" for before, _ in unknown},
        title="Workflow",
        problem="; ".join(filter(None, [*problems, failures_in(meter)])),
    )
