"""What a Graph lacks: readable results, nodes of plain code, a join, and a reason for stopping."""

import asyncio
import contextvars
import inspect
import time
import traceback
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json
from strands.agent import AgentResult
from strands.multiagent import GraphBuilder, MultiAgentResult, Status, Swarm
from strands.multiagent.base import NodeResult
from strands.multiagent.graph import Graph, GraphEdge, GraphNode, GraphState
from strands.multiagent.swarm import SwarmState
from strands.telemetry import EventLoopMetrics
from strands.types.content import Message

Run = GraphState | SwarmState | MultiAgentResult


class NoReply(LookupError):
    """A node never ran, failed, or did not give what was asked of it."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [f"{type(self).__name__}: {self}"]


def task_of(state: GraphState) -> str:
    """The text of the run's task. For a nested graph, that is what the outer one sent it."""
    if isinstance(state.task, str):
        return state.task
    blocks: list[Any] = state.task
    return "\n".join(block["text"] for block in blocks if "text" in block)


def reply_of(run: Run, node: str) -> str:
    """A node's latest reply. That of a nested Graph or Swarm is the replies of all its nodes."""
    return "\n\n".join(str(reply).strip() for reply in _replies(run, node))


def verdict_of[Schema: BaseModel](run: Run, node: str, schema: type[Schema]) -> Schema:
    """A node's latest structured output, or else its text read as JSON."""
    for reply in reversed(_replies(run, node)):
        if isinstance(reply.structured_output, schema):
            return reply.structured_output
        for block in reversed(reply.message["content"]):  # The SDK's own resume keeps only this.
            if "toolUse" in block and block["toolUse"]["name"] == schema.__name__:
                return schema.model_validate(block["toolUse"]["input"])
    text = reply_of(run, node)
    try:
        return schema.model_validate_json(text, by_name=True)
    except ValidationError as error:
        raise NoReply(f"The {node} gave no {schema.__name__}. It said: {text[:200]!r}") from error


def _replies(run: Run, node: str) -> list[AgentResult]:
    if node not in run.results:
        raise NoReply(f"The {node} never ran. Nodes that did: {', '.join(run.results) or 'none'}.")
    if run.results[node].status is not Status.COMPLETED:
        raise NoReply(f"The {node} did not finish: {_error_in(run.results[node])}")
    return run.results[node].get_agent_results()


class CodeNode:
    """A Graph node that calls `function(state)`, with the arguments that a condition would get.

    The function may be async. Otherwise it runs in a thread, which a timeout abandons but cannot
    end. Text that it returns is the node's reply, None is an empty one, and the rest becomes JSON.
    """

    def __init__(self, function: Callable[..., object]) -> None:
        self.function = function

    # These three methods make it an `AgentBase`, so its result looks like any agent's.
    def __call__(self, prompt: Any = None, **kwargs: Any) -> AgentResult:
        raise TypeError("A CodeNode runs only in a Graph. To test it, call its `function`.")

    async def stream_async(self, prompt: Any = None, **kwargs: Any) -> AsyncIterator[Any]:
        yield {"result": await self.invoke_async(prompt, **kwargs)}

    async def invoke_async(self, prompt: Any = None, **kwargs: Any) -> AgentResult:
        call = partial(self.function, _state_of_calling_graph())
        if "invocation_state" in inspect.signature(self.function).parameters:
            call = partial(call, invocation_state=kwargs["invocation_state"])
        value = await _in_a_thread(call)
        if inspect.isawaitable(value):
            value = await value
        text = value if isinstance(value, str) else "" if value is None else to_json(value).decode()
        message: Message = {"role": "assistant", "content": [{"text": text}]}
        return AgentResult("end_turn", message, EventLoopMetrics(), state={})


def _state_of_calling_graph() -> GraphState:
    """A copy, so that nodes which finish meanwhile change nothing under the function.

    A Graph sends a node only a prompt, in which the task can pass for any node's reply. The call
    stack is the one way to its state that needs nothing set up on the builder.
    """
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if isinstance(graph := frame.f_locals.get("self"), Graph):
            return replace(
                graph.state,
                results=dict(graph.state.results),
                completed_nodes=set(graph.state.completed_nodes),
                execution_order=list(graph.state.execution_order),
            )
    raise TypeError("A CodeNode runs only in a Graph.")


async def _in_a_thread(call: Callable[[], object]) -> object:
    """Unlike `asyncio.to_thread`, this does not make a run that timed out wait for the thread."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(contextvars.copy_context().run, call)
    pool.shutdown(wait=False)
    return await asyncio.wrap_future(future)


def join_branches(builder: GraphBuilder) -> None:
    """Make each node with several inputs wait for every branch that will run.

    Add the nodes in the order in which the work flows, add all the edges, then call this once.
    Conditions are asked more than once, so they must only read.
    """
    edges = list(builder.edges)

    def opens(source: GraphNode, join: GraphNode, state: GraphState, invocation_state: Any) -> bool:
        finished = (edge for edge in edges if _succeeded(edge.from_node, state))
        taken = [e for e in finished if e.should_traverse(state, invocation_state=invocation_state)]
        inputs = _ready_inputs(join, builder, taken, state)
        # Any edge may wake the join. Asked again as the join starts, only real inputs say yes.
        return source in inputs if join.execution_status is Status.EXECUTING else bool(inputs)

    for join in builder.nodes.values():
        upstream = _upstream_of(join, builder)
        for later in join.dependencies.difference(upstream):  # Fine if it closes a loop.
            if join not in [later, *_upstream_of(later, builder)]:
                raise ValueError(f"Add the node {join.node_id!r} after {later.node_id!r}.")
        incoming = {e for e in edges if e.to_node == join and e.from_node in upstream}
        if len(incoming) > 1:
            never_last = {e.from_node for e in edges if e.to_node in upstream and not e.condition}
            builder.edges -= incoming
            for source in {e.from_node for e in incoming} | ({*upstream} - never_last):
                builder.add_edge(source, join, condition=partial(opens, source, join))


def _upstream_of(join: GraphNode, builder: GraphBuilder) -> list[GraphNode]:
    """The nodes that were added before `join` and lead to it, in the order they were added."""
    nodes = list(builder.nodes.values())
    earlier, found = nodes[: nodes.index(join)], [join]
    for node in found:
        found += node.dependencies.intersection(earlier).difference(found)
    return [node for node in earlier if node in found]


def _ready_inputs(
    join: GraphNode, builder: GraphBuilder, taken: list[GraphEdge], state: GraphState
) -> set[GraphNode]:
    """The nodes that `join` should read. Empty until every branch that will run has finished."""
    ran_at = {node: step for step, node in enumerate(state.execution_order)}
    callers: dict[GraphNode, set[GraphNode]] = defaultdict(set)
    for edge in taken:
        callers[edge.to_node].add(edge.from_node)
    current: set[GraphNode] = set()
    for node in _upstream_of(join, builder):
        if node not in builder.entry_points and not callers[node] & current:
            continue  # Skipped this round, whatever it wrote in an earlier one.
        if not _succeeded(node, state) or any(ran_at[c] >= ran_at[node] for c in callers[node]):
            return set()  # Called for, and not done since.
        current.add(node)
    return callers[join] & current


def _succeeded(node: GraphNode, state: GraphState) -> bool:
    return node.node_id in state.results and state.results[node.node_id].status is Status.COMPLETED


def why_stopped(system: Graph | Swarm) -> str:
    """Why the latest run ended. The SDK's own result says only FAILED."""
    is_graph = isinstance(system, Graph)
    status = system.state.status if isinstance(system, Graph) else system.state.completion_status
    if status is Status.COMPLETED:
        return "No edge left to follow" if is_graph else "No handoff left to follow"
    if status is Status.PENDING:
        return "It has not run"
    if status is Status.INTERRUPTED:
        return "Waiting for the answer to an interrupt"
    if status is not Status.FAILED:
        return "It was cancelled, or is still running"
    failures = [
        f"{name}: {_why_failed(result, system.nodes[name].executor)}"
        for name, result in system.state.results.items()
        if result.status is Status.FAILED
    ]
    if failures:
        return "; ".join(failures)
    return _graph_limit(system) if isinstance(system, Graph) else _swarm_limit(system)


def _why_failed(result: NodeResult, executor: object) -> str:
    if isinstance(executor, Graph | Swarm) and not isinstance(result.result, Exception):
        return why_stopped(executor)
    return _error_in(result)


def _error_in(result: NodeResult) -> str:
    if isinstance(result.result, Exception):
        return str(result.result) or type(result.result).__name__
    return f"its status is {result.status.name}"


def _graph_limit(graph: Graph) -> str:
    if failed := sorted(node.node_id for node in graph.state.failed_nodes):
        return f"{', '.join(failed)} failed in an earlier round"
    # With its clock left running, the state would blame the timeout whenever it is asked late.
    state = replace(graph.state, start_time=time.time())
    goes_on, limit = state.should_continue(graph.max_node_executions, graph.execution_timeout)
    return "A condition or a hook raised an exception" if goes_on else limit


def _swarm_limit(swarm: Swarm) -> str:
    state = replace(swarm.state, start_time=time.time())
    goes_on, limit = state.should_continue(
        max_handoffs=swarm.max_handoffs,
        max_iterations=swarm.max_iterations,
        execution_timeout=swarm.execution_timeout,
        repetitive_handoff_detection_window=swarm.repetitive_handoff_detection_window,
        repetitive_handoff_min_unique_agents=swarm.repetitive_handoff_min_unique_agents,
    )
    if not goes_on:
        return limit
    # A node's timeout and a hook's refusal leave no trace in the state, except in the time taken.
    if state.execution_time >= int(swarm.node_timeout * 1000):
        return f"{state.current_node} ran out of time: {swarm.node_timeout}s"
    return f"A hook stopped {state.current_node}"
