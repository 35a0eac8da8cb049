import json
import signal
import subprocess
import sys
import zlib
from pathlib import Path

import boto3
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from moto import mock_aws
from pydantic import BaseModel, Field
from strands import Agent, tool
from strands.hooks import BeforeNodeCallEvent
from strands.multiagent import GraphBuilder, Status, Swarm
from strands.session import SnapshotSessionManager
from strands.storage import InMemoryStorage, LocalFileStorage, S3Storage

from helpers import kit
from helpers.kit import Meter, ToolCall, scripted
from tests.resuming import assert_resumes


class Verdict(BaseModel):
    number: int = Field(alias="n")


def digest(thing):
    return zlib.crc32(str(thing).encode())


def agent(name, *script, **options):
    """By default its reply depends on its whole conversation, so that any loss shows."""
    model = scripted(*script or [lambda request: f"{name} {digest(request)}"])
    return Agent(name=name, model=model, callback_handler=None, **options)


def judge(name):
    reply = lambda request: ToolCall("Verdict", {"n": digest(request)})  # noqa: E731
    return agent(name, reply, structured_output_model=Verdict)


def code(name):
    return kit.CodeNode(lambda s: digest([kit.reply_of(s, node) for node in sorted(s.results)]))


def swarm(name):
    handoff = ToolCall("handoff_to_agent", {"agent_name": "second", "message": "Yours."})
    return Swarm([agent("first", handoff, "Handed off."), agent("second")])


def subgraph(name):
    return builder_of({"x": judge("x"), "y": agent("y")}, ["xy"]).build()


def builder_of(nodes, edges, limit=12):
    builder = GraphBuilder().set_max_node_executions(limit)
    for name, executor in nodes.items():
        builder.add_node(executor, name)
    for edge in edges:
        builder.add_edge(*edge)
    return builder.set_entry_point(next(iter(nodes)))


def runs(state, name):
    return sum(node.node_id == name for node in state.execution_order)


KINDS = st.sampled_from([agent, judge, code, swarm, subgraph])


def sometimes(source, salt):
    """A condition with no guard: it raises if it is asked before its source has run."""
    return lambda state: digest((kit.reply_of(state, source), salt)) % 3 > 0


@settings(max_examples=40)
@given(st.data())
def test_any_graph_resumes(data):
    names = "abcde"[: data.draw(st.integers(2, 5))]
    kinds = {name: data.draw(KINDS) for name in names}
    pairs = st.tuples(st.sampled_from(names), st.sampled_from(names))
    edges = data.draw(st.dictionaries(pairs, st.integers(0, 2), min_size=3, max_size=8))
    edges = {("a", "b"): 0} | edges
    forgets = data.draw(st.booleans())

    def make():
        wiring = [(a, b, sometimes(a, salt) if salt else None) for (a, b), salt in edges.items()]
        nodes = {name: kind(name) for name, kind in kinds.items()}
        return builder_of(nodes, wiring, limit=6).reset_on_revisit(forgets)

    assert_resumes(make, "task")


@settings(max_examples=20)
@given(st.data())
def test_joined_branches_in_a_loop_resume(data):
    names = "abcde"
    kinds = {name: data.draw(KINDS) for name in names}
    salts = {pair: data.draw(st.integers(0, 2)) for pair in ["ab", "ac", "bc", "bd", "cd", "de"]}

    def make():
        wiring = [(a, b, sometimes(a, salt) if salt else None) for (a, b), salt in salts.items()]
        wiring += ["ae", ("e", "a", lambda state: runs(state, "e") < 2)]
        builder = builder_of({name: kind(name) for name, kind in kinds.items()}, wiring)
        kit.join_branches(builder)
        return builder

    assert_resumes(make, "task")


def review_loop():
    again = ("c", "b", lambda state: kit.verdict_of(state, "a", Verdict) and runs(state, "c") < 2)
    return builder_of({"a": judge("a"), "b": agent("b"), "c": agent("c")}, ["ab", "bc", again])


def test_the_property_does_not_hold_for_the_sdks_own_resume(monkeypatch):
    def plain(builder, session_id, storage):
        manager = SnapshotSessionManager(session_id, storage=storage)
        return builder.set_session_manager(manager).build()

    monkeypatch.setattr(kit, "resumable", plain)
    with pytest.raises(AssertionError):
        assert_resumes(review_loop, "task")


def paid_for(graph, task="task"):
    with Meter() as meter:
        graph(task)
    return "".join(call.agent for call in meter.calls)


CHILD = """
import os, signal, sys
from tests.kit.test_resume import *

def die_in_the_second_round(event):
    if event.node_id == "b" and runs(event.source.state, "b"):
        os.kill(os.getpid(), signal.SIGKILL)

graph = kit.resumable(review_loop(), "run", LocalFileStorage(sys.argv[1]))
graph.add_hook(die_in_the_second_round, BeforeNodeCallEvent)
graph("task")
"""


def test_a_killed_process_is_resumed_by_another(tmp_path):
    root = Path(__file__).parents[2]
    child = subprocess.run([sys.executable, "-c", CHILD, tmp_path], cwd=root, timeout=120)
    assert child.returncode == -signal.SIGKILL
    graph = kit.resumable(review_loop(), "run", LocalFileStorage(str(tmp_path)))
    assert paid_for(graph) == "bc"
    assert str(graph("task")) == str(review_loop().build()("task"))


def down(graph, name):
    graph.nodes[name].executor.model = scripted(OSError("down"))
    with pytest.raises(OSError, match="down"):
        graph("task")


def test_the_graph_that_failed_can_be_called_again():
    graph = kit.resumable(review_loop(), "run", InMemoryStorage())
    healthy = graph.nodes["c"].executor.model
    down(graph, "c")
    graph.nodes["c"].executor.model = healthy
    assert paid_for(graph) == "cbc"
    assert paid_for(graph) == ""
    assert str(graph("")) == str(review_loop().build()("task"))


def test_a_run_that_hit_its_limit_goes_on_under_a_higher_one():
    storage = InMemoryStorage()
    assert (
        paid_for(kit.resumable(review_loop().set_max_node_executions(3), "run", storage)) == "abc"
    )
    assert paid_for(kit.resumable(review_loop(), "run", storage)) == "bc"


def test_a_task_with_an_image_resumes():
    task = [{"text": "Look."}, {"image": {"format": "png", "source": {"bytes": b"\x89PNG"}}}]
    assert_resumes(review_loop, task)


def test_sessions_can_be_kept_in_s3(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with mock_aws():
        boto3.client("s3", region_name="us-east-1").create_bucket(Bucket="runs")
        storage = S3Storage("runs", region_name="us-east-1")
        down(kit.resumable(review_loop(), "run", storage), "c")
        assert paid_for(kit.resumable(review_loop(), "run", storage)) == "cbc"


def test_a_session_is_not_used_for_another_task_graph_or_format(tmp_path):
    storage = LocalFileStorage(str(tmp_path))
    kit.resumable(review_loop(), "run", storage)("task")
    (file,) = tmp_path.rglob("*.json")
    saved = file.read_text(encoding="utf-8")
    with pytest.raises(ValueError, match="'run' belongs to another task"):
        kit.resumable(review_loop(), "run", storage)("another")
    with pytest.raises(ValueError, match="other nodes: a, b, c"):
        kit.resumable(builder_of({"a": agent("a")}, []), "run", storage)("task")
    assert file.read_text(encoding="utf-8") == saved

    snapshot = json.loads(saved)
    snapshot["data"]["state"]["kit_format"] += 1
    file.write_text(json.dumps(snapshot), encoding="utf-8")
    with pytest.raises(ValueError, match="not saved by this version"):
        kit.resumable(review_loop(), "run", storage)("task")


def test_a_graph_has_one_session():
    graph = kit.resumable(review_loop().build(), "run", InMemoryStorage())
    with pytest.raises(ValueError, match="no session manager"):
        kit.resumable(graph, "another", InMemoryStorage())


def with_approval(where, storage, published):
    """a, then b and c together, then d. Before b publishes, someone must agree."""

    @tool(context=True)
    def publish(tool_context) -> str:
        """Publish the notes."""
        published.append("yes" if where == "hook" else tool_context.interrupt("approve"))
        return "Done."

    def ask(event):
        if where == "hook" and event.node_id == "b":
            event.interrupt("approve")

    publisher = agent("b", ToolCall("publish"), "Published.", tools=[publish])
    if where == "swarm":
        publisher = Swarm([publisher])
    if where == "subgraph":
        needs_verdict = ("x", "b", lambda state: kit.verdict_of(state, "x", Verdict))
        publisher = builder_of({"x": judge("x"), "b": publisher}, [needs_verdict]).build()
    nodes = {"a": judge("a"), "b": publisher, "c": agent("c"), "d": agent("d")}
    graph = kit.resumable(builder_of(nodes, ["ab", "ac", "bd", "cd"]), "run", storage)
    graph.add_hook(ask, BeforeNodeCallEvent)
    return graph


def yes_to(result):
    return [
        {"interruptResponse": {"interruptId": each.id, "response": "yes"}}
        for each in result.interrupts
    ]


@pytest.mark.parametrize("same_graph", [True, False])
@pytest.mark.parametrize("where", ["hook", "tool", "swarm", "subgraph"])
def test_a_run_waits_for_an_answer(where, same_graph):
    storage, published = InMemoryStorage(), []
    first = with_approval(where, storage, published)

    def graph():
        return first if same_graph else with_approval(where, storage, published)

    asked = first("task")
    assert (asked.status, published) == (Status.INTERRUPTED, [])
    assert kit.why_stopped(first) == "Waiting for the answer to an interrupt"

    with Meter() as meter:
        asked_again = graph()("task")
    assert (asked_again.interrupts, meter.calls) == (asked.interrupts, [])
    assert list(asked_again.results) == ["a", "c"]

    last = graph()
    assert paid_for(last, yes_to(asked)) == ("bbd" if where == "hook" else "bd")
    assert (last.state.status, published) == (Status.COMPLETED, ["yes"])
    assert "From c:" in str(last.nodes["d"].executor.messages)
    assert (paid_for(graph(), yes_to(asked)), published) == ("", ["yes"])


@pytest.mark.parametrize("sends_answer", [True, False])
def test_a_failure_after_the_approved_node_does_not_ask_again(sends_answer):
    storage, published = InMemoryStorage(), []
    answer = yes_to(with_approval("tool", storage, published)("task"))
    broken = with_approval("tool", storage, published)
    broken.nodes["d"].executor.model = scripted(OSError("down"))
    with pytest.raises(OSError, match="down"):
        broken(answer)
    graph = with_approval("tool", storage, published)
    assert (paid_for(graph, answer if sends_answer else "task"), published) == ("d", ["yes"])


def test_an_answer_to_an_unknown_session_is_refused():
    answer = yes_to(with_approval("hook", InMemoryStorage(), [])("task"))
    with pytest.raises(ValueError, match="nothing to answer"):
        with_approval("hook", InMemoryStorage(), [])(answer)
