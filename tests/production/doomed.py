"""Lesson 13's graph, in a process that is killed at a chosen moment."""

import os
from dataclasses import astuple
from multiprocessing import get_all_start_methods, get_context
from unittest.mock import patch

from strands import Agent, hooks
from strands.storage import LocalFileStorage

from helpers import kit
from helpers.models import stand_in
from tests.production.cells import APPROVAL, definitions

lesson = definitions(APPROVAL)
NODE_EVENTS = hooks.BeforeNodeCallEvent, hooks.AfterNodeCallEvent
AGENT_EVENTS = (
    hooks.BeforeModelCallEvent,
    hooks.AfterModelCallEvent,
    hooks.BeforeToolCallEvent,
    hooks.AfterToolCallEvent,
)


def is_killed(work, job, *arguments):
    """Run `work` in a child. Where it can, that is forked from a process which has imported all."""
    context = get_context("forkserver" if "forkserver" in get_all_start_methods() else "spawn")
    context.set_forkserver_preload([__name__])
    child = context.Process(target=_with_job, args=(work, astuple(job), *arguments))
    child.start()
    try:
        child.join(120)
        assert child.exitcode in (0, 9, -9)
        return child.exitcode != 0
    finally:
        child.kill()


def _with_job(work, fields, *arguments):
    work(lesson.Job(*fields), *arguments)


def run_watched(job, answer, notice):
    """Call `notice(what)` around each node, model call, tool call and save, and inside `review`."""
    write = LocalFileStorage.write

    async def watched_write(storage, key, data):
        notice("before a save")
        await write(storage, key, data)
        notice("after a save")

    def watched_review(state, invocation_state):
        notice("inside review")
        return lesson.review(state, invocation_state)

    graph = lesson.open_graph(job, stand_in())
    graph.nodes["review"].executor.function = watched_review
    for kind in NODE_EVENTS:
        graph.add_hook(lambda event: notice(f"{type(event).__name__} {event.node_id}"), kind)
    for agent in (node.executor for node in graph.nodes.values()):
        for kind in AGENT_EVENTS if isinstance(agent, Agent) else ():
            agent.add_hook(lambda event: notice(f"{type(event).__name__} {event.agent.name}"), kind)
    with patch.object(LocalFileStorage, "write", watched_write):
        lesson.advance(graph, job, answer, "the approver")


def die_at(job, answer, moment):
    seen = []

    def notice(what):
        if len(seen) == moment:
            os.kill(os.getpid(), 9)
        seen.append(what)

    run_watched(job, answer, notice)


def die_in_a_model_call(job):
    graph = lesson.open_graph(job, kit.scripted(lambda request: os.kill(os.getpid(), 9)))
    with lesson.lasting_meter(graph, job), lesson.suppress(kit.CapReached):
        lesson.advance(graph, job)
