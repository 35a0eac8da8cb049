"""A Graph that carries on after a failure or a kill as if nothing had happened.

The SDK's session manager does the storing, but what a plain Graph gives it is not enough. It drops
structured output and the agents' conversations, and guesses what runs next by asking every
condition, which goes wrong in a loop. This Graph saves its state as each batch starts, and the
results of that batch's nodes as they finish. To resume, it runs the batch again, and a node that
had finished gives its saved result.

That takes some of the SDK's private methods, all used here and held by tests/kit/test_resume.py.
"""

import asyncio
import copy
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from typing import Any

from strands import Agent
from strands.agent import AgentResult
from strands.hooks import HookRegistry, MultiAgentInitializedEvent
from strands.interrupt import Interrupt
from strands.multiagent import GraphBuilder, MultiAgentResult, Status, Swarm
from strands.multiagent.base import NodeResult
from strands.multiagent.graph import Graph, GraphNode, GraphState
from strands.session import SnapshotSessionManager
from strands.storage import Storage
from strands.types._snapshot import Snapshot
from strands.types.session import decode_bytes_values

FORMAT_VERSION = 1

Json = dict[str, Any]


def resumable(graph: GraphBuilder | Graph, session_id: str, storage: Storage) -> Graph:
    """The graph, changed so that each call carries on from where this session's last one stopped.

    A session is one run of one task: once it is complete, a call returns its result for nothing.
    """
    if isinstance(graph, GraphBuilder):
        graph = graph.build()
    if not isinstance(graph, Graph) or graph.session_manager:
        raise ValueError("`resumable` needs a GraphBuilder or a Graph, with no session manager.")
    graph.__class__ = _ResumableGraph  # A builder cannot be told which class to build.
    graph.session_manager = SnapshotSessionManager(session_id, storage=storage)
    hooks = HookRegistry()  # The graph's own hooks have had this event.
    hooks.add_hook(graph.session_manager)
    hooks.invoke_callbacks(MultiAgentInitializedEvent(graph))
    return graph


@dataclass
class _Progress:
    """What is stored. A checkpoint is the state of a Graph, a Swarm or an Agent."""

    batch: list[str]
    before_batch: Json  # The graph's checkpoint.
    finished: Json = field(default_factory=dict)  # By node: its result and its checkpoint.
    waiting: Json = field(default_factory=dict)  # By node: its interrupts and its checkpoint.
    interrupt_state: Json = field(default_factory=dict)


class _ResumableGraph(Graph):
    session_manager: SnapshotSessionManager
    _progress: _Progress | None = None
    _repeats_batch = False

    def serialize_state(self) -> Json:
        if self._progress is None:  # A limit ended the run before its first batch.
            return {"kit_format": FORMAT_VERSION, "progress": None}
        for name in self._progress.batch:
            node = self.nodes[name]
            if node.execution_status is Status.COMPLETED and name not in self._progress.finished:
                self._progress.finished[name] = {
                    "result": _dump_result(self.state.results[name]),
                    "checkpoint": _checkpoint(node.executor),
                }
                self._progress.waiting.pop(name, None)
        return {"kit_format": FORMAT_VERSION, "progress": vars(self._progress)}

    def deserialize_state(self, payload: Json) -> None:
        if payload.get("kit_format") != FORMAT_VERSION:
            raise self._refusal("was not saved by this version of `resumable`")
        self._progress = payload["progress"] and _Progress(**payload["progress"])

    async def stream_async(self, task: Any, *args: Any, **kwargs: Any) -> AsyncIterator[Json]:
        # The manager would read the session only once, and another process may have moved it on.
        self._progress, self._repeats_batch, self._resume_from_session = None, False, False
        await self.session_manager._restore_multi_agent(self)
        answered = _answered_by(task)
        if self._progress:
            self._rewind(self._progress, None if answered else task)
            waiting = self._progress.waiting.values()
            questions = [Interrupt(**each) for node in waiting for each in node["interrupts"]]
            if questions and not answered & {each.id for each in questions}:
                yield self._ask_again(self._progress, questions)
                return
            if questions:
                self._reopen_interrupts(self._progress)
        elif answered:
            raise self._refusal("holds no run, so there is nothing to answer")
        async for event in super().stream_async(task, *args, **kwargs):
            yield event

    def _refusal(self, problem: str) -> ValueError:
        session = self.session_manager.session_id
        return ValueError(f"The session {session!r} {problem}. Use another session id.")

    def _rewind(self, progress: _Progress, task: Any) -> None:
        """Go back to the start of the saved batch."""
        saved = progress.before_batch
        if saved["nodes"].keys() != self.nodes.keys():
            raise self._refusal(f"belongs to a graph of other nodes: {', '.join(saved['nodes'])}")
        if task and task != decode_bytes_values(saved["run"]["current_task"]):
            raise self._refusal("belongs to another task")
        self._clear_interrupts()
        self.state = GraphState(
            total_nodes=len(self.nodes),
            edges=[(edge.from_node, edge.to_node) for edge in self._sorted_edges],
            entry_points=sorted(self.entry_points, key=self._node_position),
        )
        _restore(self, saved)
        for name, node in self.nodes.items():
            if name in progress.batch or node not in self.state.completed_nodes:
                node.execution_status = Status.PENDING
        self._resume_next_nodes = [self.nodes[name] for name in progress.batch]
        self._repeats_batch = True

    def _ask_again(self, progress: _Progress, questions: list[Interrupt]) -> Json:
        for name, saved in progress.finished.items():
            self._finish(self.nodes[name], saved)
        self.state.interrupted_nodes = {self.nodes[name] for name in progress.waiting}
        self.state.status = Status.INTERRUPTED
        return {"type": "multiagent_result", "result": self._build_result(questions)}

    def _reopen_interrupts(self, progress: _Progress) -> None:
        self._interrupt_state = self._interrupt_state.from_dict(
            copy.deepcopy(progress.interrupt_state)
        )
        self._interrupt_state.context["completed_nodes"] = progress.batch  # The SDK's next batch.
        for name in progress.batch:
            self.nodes[name].execution_status = Status.INTERRUPTED  # It would run no others.
        for name, saved in progress.waiting.items():
            _restore(self.nodes[name].executor, saved["checkpoint"])

    async def _execute_nodes_parallel(
        self, nodes: list[GraphNode], invocation_state: Json
    ) -> AsyncIterator[Any]:
        if not (self._progress and self._repeats_batch):
            batch = [node.node_id for node in nodes]
            self._progress = _Progress(batch, _checkpoint(self, with_run=True))
        self._repeats_batch = False
        async for event in super()._execute_nodes_parallel(nodes, invocation_state):
            yield event
        if self.state.status is Status.INTERRUPTED:
            self._save_interrupts(self._progress)
        elif self.state.failed_nodes:  # A plain Graph would go on without what they owe.
            self.state.status = Status.FAILED

    def _save_interrupts(self, progress: _Progress) -> None:
        interrupts = self._interrupt_state
        progress.interrupt_state = copy.deepcopy(interrupts.to_dict())
        progress.waiting = {}
        for node in self.state.interrupted_nodes:
            asked = interrupts.context[node.node_id]
            progress.waiting[node.node_id] = {
                "interrupts": [
                    interrupts.interrupts[id].to_dict() for id in asked["interrupt_ids"]
                ],
                "checkpoint": _checkpoint(node.executor),
            }

    async def _execute_node(self, node: GraphNode, invocation_state: Json) -> AsyncIterator[Any]:
        if self._progress and (saved := self._progress.finished.get(node.node_id)):
            if self.reset_on_revisit:
                self.state.completed_nodes.discard(node)
            await asyncio.sleep(0)  # The rest of the batch must read its inputs first.
            self._finish(node, saved)
        else:
            async for event in super()._execute_node(node, invocation_state):
                yield event

    def _finish(self, node: GraphNode, saved: Json) -> None:
        _restore(node.executor, saved["checkpoint"])
        node.result = self.state.results[node.node_id] = _load_result(
            saved["result"], node.executor
        )
        node.execution_status = Status.COMPLETED
        self.state.completed_nodes.add(node)
        self.state.execution_order.append(node)
        self._accumulate_metrics(node.result)


def _answered_by(task: Any) -> set[str]:
    blocks = task if isinstance(task, list) else []
    return {b["interruptResponse"]["interruptId"] for b in blocks if "interruptResponse" in b}


def _checkpoint(executor: object, with_run: bool = False) -> Json:
    """An agent's conversation, or those inside a system. A system that waits adds its run."""
    if isinstance(executor, Agent):
        return executor.take_snapshot(preset="session").to_dict()
    if not isinstance(executor, Graph | Swarm):
        return {}
    saved: Json = {"nodes": {name: _checkpoint(n.executor) for name, n in executor.nodes.items()}}
    if with_run or executor._interrupt_state.activated:
        saved["run"] = copy.deepcopy(_run_of(executor))
        saved["results"] = {name: _dump_result(r) for name, r in executor.state.results.items()}
    return saved


def _run_of(system: Graph | Swarm) -> Json:
    if isinstance(system, Swarm):
        return system.serialize_state() | {"node_results": {}}
    without_edges = copy.copy(system)  # So that no condition is asked before its time.
    without_edges.edges = set()
    # With nothing named as next, the SDK would load the run as a finished one and discard it.
    return Graph.serialize_state(without_edges) | {
        "node_results": {},
        "next_nodes_to_execute": list(system.nodes),
    }


def _restore(executor: object, saved: Json) -> None:
    if isinstance(executor, Agent):
        executor.load_snapshot(Snapshot.from_dict(saved))
    if not isinstance(executor, Graph | Swarm):
        return
    if "run" in saved:
        system: Any = Graph if isinstance(executor, Graph) else Swarm
        system.deserialize_state(executor, copy.deepcopy(saved["run"]))
        executor.state.results = {
            name: _load_result(result, executor.nodes[name].executor)
            for name, result in saved["results"].items()
        }
    for name, node in executor.nodes.items():
        _restore(node.executor, saved["nodes"][name])


def _dump_result(result: NodeResult) -> Json:
    outputs = [reply.structured_output for reply in result.get_agent_results()]
    dumped = [each and each.model_dump(mode="json", round_trip=True) for each in outputs]
    return copy.deepcopy(result.to_dict()) | {"structured_outputs": dumped}


def _load_result(saved: Json, executor: object) -> NodeResult:
    result = NodeResult.from_dict(copy.deepcopy(saved))
    replies = _replies_with_authors(result, executor)
    for (reply, author), output in zip(replies, saved["structured_outputs"], strict=True):
        if output is not None:
            schema = author._default_structured_output_model
            reply.structured_output = schema.model_validate(output, by_name=True)
    return result


def _replies_with_authors(result: NodeResult, executor: Any) -> Iterator[tuple[AgentResult, Any]]:
    if isinstance(result.result, AgentResult):
        yield result.result, executor
    elif isinstance(result.result, MultiAgentResult):
        nodes = getattr(executor, "nodes", {})
        for name, inner in result.result.results.items():
            yield from _replies_with_authors(inner, nodes[name].executor if name in nodes else None)
