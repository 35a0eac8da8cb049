"""The resume property, for any graph: `assert_resumes(make_graph, task)`.

`make_graph()` returns a builder or a Graph, of new agents whose replies depend only on requests.
"""

import asyncio
import itertools
from collections import Counter, defaultdict
from contextlib import suppress

from strands import Agent
from strands.hooks import AfterNodeCallEvent, BeforeModelCallEvent, HookOrder
from strands.multiagent import GraphBuilder, Status
from strands.storage import InMemoryStorage

from helpers import kit


class Outage(Exception):
    pass


def assert_resumes(make_graph, task, **options):
    """Break the run at each model call and code node, and kill it after each save.

    Each resumed run must end as a plain Graph's unbroken run does, and the two parts together must
    finish the same node runs as it, with the same requests: none twice, and none changed.
    """
    made = make_graph()
    unbroken = Watched(made.build() if isinstance(made, GraphBuilder) else made)
    unbroken.graph(task, **options)
    assert unbroken.finished, "no node ran"

    def resume(storage, finished_before, when):
        resumed = Watched(kit.resumable(make_graph(), "run", storage))
        resumed.graph(task, **options)
        assert outcome(resumed.graph) == outcome(unbroken.graph), when
        assert Counter(finished_before + resumed.finished) == Counter(unbroken.finished), when

    for step in range(unbroken.steps_taken):
        storage = InMemoryStorage()
        broken = Watched(kit.resumable(make_graph(), "run", storage), fail_at=step)
        with suppress(Exception):  # A nested Swarm fails without raising.
            broken.graph(task, **options)
        assert "the outage" in kit.why_stopped(broken.graph)
        resume(storage, broken.finished, f"after a failure at step {step}")

    saves = []
    storage = Spied(lambda key, data: saves.append((key, data, list(whole.finished))))
    whole = Watched(kit.resumable(make_graph(), "run", storage))
    whole.graph(task, **options)
    assert len(saves) > len(unbroken.finished)
    for number, (key, data, finished) in enumerate(saves):
        storage = InMemoryStorage()
        asyncio.run(storage.write(key, data))
        resume(storage, finished, f"after a kill at save {number}")


def outcome(graph):
    state = graph.state
    replies = {
        name: [(str(reply), reply.structured_output) for reply in result.get_agent_results()]
        for name, result in state.results.items()
    }
    return state.status, replies, Counter(node.node_id for node in state.execution_order)


class Spied(InMemoryStorage):
    def __init__(self, on_write):
        super().__init__()
        self.on_write = on_write

    async def write(self, key, data):
        self.on_write(key, data)
        await super().write(key, data)


class Watched:
    """Logs each finished node run with its requests. A step is a model call or a code node."""

    def __init__(self, graph, fail_at=None):
        self.graph, self.fail_at = graph, fail_at
        self.finished, self.steps, self.requests = [], itertools.count(), defaultdict(list)
        graph.add_hook(self.after_node, AfterNodeCallEvent, order=HookOrder.SDK_FIRST)
        for name, node in graph.nodes.items():
            self.watch(name, node.executor)

    @property
    def steps_taken(self):
        return next(self.steps)

    def watch(self, name, executor):
        if isinstance(executor, Agent):

            async def before_call(event):
                await self.step(name, conversation(event.agent))

            executor.add_hook(before_call, BeforeModelCallEvent)
        elif isinstance(executor, kit.CodeNode):
            invoke = executor.invoke_async

            async def watched(*args, **kwargs):
                result = await invoke(*args, **kwargs)
                await self.step(name, "code")
                return result

            executor.invoke_async = watched
        for node in getattr(executor, "nodes", {}).values():
            self.watch(name, node.executor)

    async def step(self, name, request):
        await asyncio.sleep(0)  # As with any real model, no node ends before its batch has begun.
        if next(self.steps) == self.fail_at:
            raise Outage("the outage")
        self.requests[name].append(request)

    def after_node(self, event):
        requests = self.requests.pop(event.node_id, [])
        if self.graph.nodes[event.node_id].execution_status is Status.COMPLETED:
            self.finished.append((event.node_id, tuple(sorted(requests))))


def conversation(agent):
    blocks = [block for message in agent.messages for block in message["content"]]
    return str([block.get("text") or block.get("toolUse", {}).get("input") for block in blocks])
