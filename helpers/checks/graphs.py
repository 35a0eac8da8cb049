"""Checks for 01 Workflow, 02 Graph and 03 OR versus AND.

Each builds all that it needs around the answer, so no edit earlier in the notebook can fail it.
"""

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from strands import Agent
from strands.multiagent import GraphBuilder, Status
from strands.multiagent.graph import GraphResult, GraphState

from helpers import kit
from helpers.checks import NotYet, exercise, expect
from helpers.models import stand_in
from helpers.releases.graph import LIMITS, breaking_check, is_breaking, wire
from helpers.releases.prompt import task_for
from helpers.releases.samples import SAMPLES, expected, sample
from helpers.releases.workflow import Task, release_tasks, task

Edges = list[tuple[str, str]]
RunWithRetries = Callable[[Callable[[], GraphBuilder], str, int], GraphResult]

_SHAPES = {
    "a chain": "ab bz",
    "a diamond with equal arms": "ab ac bz cz",
    "a diamond with unequal arms": "ab ac cd bz dz",
    "arms of one edge and of three": "az ab bc cz",
    "three arms, two of them equal": "ab ac az bz cz",
    "three arms, all different": "ab bc az bz cz",
    "a node that follows a join": "ab ac bc cz",
    "two uneven diamonds in a row": "ab ac bc cd cz dz",
}


@exercise
def fifth_task(announce: Task) -> None:
    expect(isinstance(announce, dict), "a task is a dictionary.")
    expect(announce.get("description"), "the tool refuses a task that has no description.")
    waits_for = announce.get("dependencies", [])
    expect(isinstance(waits_for, list), "dependencies is a list of task ids.")
    known = [each["task_id"] for each in release_tasks(sample())]
    for name in waits_for:
        expect(name in known, f"announce can wait for {', '.join(known)}, but not for {name!r}.")
    expect(
        "format_notes" not in waits_for,
        "announce and format_notes run one after the other, which makes the run longer.",
    )
    expect("summarise" in waits_for, "announce is not sent the grouped changes.")


@exercise
def refuses_cycles(validate: Callable[[list[Task]], object]) -> None:
    def accepts(**after: str) -> bool:
        tasks = [task(name, "A role.", "A job.", list(after[name])) for name in after]
        with suppress(ValueError):
            validate(tasks)
            return True
        return False

    expect(not accepts(a="a"), "it accepts a task that waits for itself.")
    expect(not accepts(a="b", b="a"), "it accepts two tasks that wait for each other.")
    expect(not accepts(a="", b="ad", c="b", d="c"), "it accepts a cycle of three tasks.")
    expect(accepts(a="", b="a", c="a", d="bc"), "it refuses two branches that meet again.")
    expect(accepts(b="a", a=""), "it refuses a task that is listed before its dependency.")


@exercise
def pays_once(run_with_retries: RunWithRetries) -> None:
    def run(prompt: str, outages: int, attempts: int) -> tuple[GraphResult | None, kit.Meter]:
        def summary(request: kit.Request) -> str:
            tries = len(meter.of("summarise"))
            expect(tries <= attempts, f"it keeps trying after {attempts} attempts.")
            if tries < outages:
                raise ConnectionError("the model is down")
            return request.prompt

        def build() -> GraphBuilder:
            builder = GraphBuilder().set_max_node_executions(2)
            models = {"extract_changes": kit.scripted("Changes."), "summarise": stand_in(summary)}
            for name, model in models.items():
                builder.add_node(Agent(model, name=name, callback_handler=None), name)
            builder.add_edge("extract_changes", "summarise")
            return builder

        with kit.Meter() as meter, suppress(ConnectionError):
            result = run_with_retries(build, prompt, attempts)
            expect(outages < attempts, "every attempt failed, and the caller got no error.")
            expect(isinstance(result, GraphResult), "it does not return the graph's result.")
            return result, meter
        return None, meter

    tries = len(run("A first release", outages=9, attempts=2)[1].of("summarise"))
    expect(tries == 2, f"allowed two attempts, it made {tries}.")
    result, meter = run("A second release", outages=2, attempts=3)
    if result is None:
        raise NotYet("it gave up, though the third of three attempts would have worked.")
    expect("second" in str(result.results.get("summarise")), "it resumed another release's run.")
    paid = len(meter.of("extract_changes"))
    expect(paid == 1, f"extract_changes was paid for {paid} times.")
    status = result.status
    expect(status is Status.COMPLETED, f"the run finished, but says {status.name}.")


@exercise
def alerts_when_needed(add_alert: Callable[[GraphBuilder], object]) -> None:
    for name in SAMPLES:
        builder = wire(breaking_check(stand_in()), is_breaking, stand_in())
        add_alert(builder)
        expect("alert" in builder.nodes, "there is no node called alert.")
        path = _path_on(name, builder)
        _expect_runs("alert", bool(expected(name).security), name, path)
        expect("alert" not in path[:-1], "alert does not wait for the notes.")


@exercise
def verdict_is_free(verdict_by_rule: Callable[[GraphState], object]) -> None:
    for name in SAMPLES:
        with kit.Meter() as meter:
            path = _path_on(name, wire(kit.CodeNode(verdict_by_rule), is_breaking, stand_in()))
        callers = {call.agent for call in meter.calls} - {"changelog", "migration_guide", "editor"}
        expect(not callers, "the verdict still costs a model call.")
        _expect_runs("migration_guide", bool(expected(name).breaking), name, path)


def _path_on(name: str, builder: GraphBuilder) -> list[str]:
    graph = builder.set_max_node_executions(20).build()
    result = graph(task_for(sample(name)), limits=LIMITS)
    expect(result.status is Status.COMPLETED, f"on {name} it failed. {kit.why_stopped(graph)}")
    return [node.node_id for node in result.execution_order]


def _expect_runs(node: str, is_needed: bool, name: str, path: list[str]) -> None:
    runs = path.count(node)
    expect(is_needed or not runs, f"{node} ran on the release {name}, which does not need it.")
    expect(
        runs == is_needed, f"{node} ran {runs} times on the release {name}, which needs it once."
    )


@exercise
def two_branches(ready: Callable[[GraphState], bool]) -> None:
    def said_yes(name: str) -> Callable[[GraphState], bool]:
        return lambda state: kit.reply_of(state, name) == "yes"

    sources = ["breaking_check", "migration_guide", "security_check", "advisory"]
    edges = [
        ("breaking_check", "migration_guide", said_yes("breaking_check")),
        ("security_check", "advisory", said_yes("security_check")),
        ("scan", "triage"),
        *((source, "editor", ready) for source in sources),
    ]
    # Either branch may be the longer, so an answer cannot lean on the order of the batches.
    cases = itertools.product(["security_check", "breaking_check"], ["no", "yes"], ["no", "yes"])
    for late, breaking, security in cases:
        case = f"with breaking_check saying {breaking} and security_check {security}"
        calls = _run([*edges, ("triage", late)], breaking_check=breaking, security_check=security)
        edits = calls.of("editor")
        expect(len(edits) == 1, f"{case}, the editor ran {len(edits)} times.")
        prompt = edits[0].request.prompt
        missing = [name for name in sources if calls.of(name) and f"From {name}:" not in prompt]
        expect(not missing, f"{case}, the editor started without {' and '.join(missing)}.")


@exercise
def runs(predict: Callable[[Edges, str], int]) -> None:
    for shape, pairs in _SHAPES.items():
        edges = [(pair[0], pair[1]) for pair in pairs.split()]
        real = len(_run(edges).of("z"))
        predicted = predict(list(edges), "z")
        expect(
            predicted == real,
            f"for {shape}, {edges}, you said {predicted} and the SDK's count for 'z' was {real}.",
        )


def _run(edges: Sequence[tuple[Any, ...]], **replies: str) -> kit.Meter:
    """The calls of a graph of scripted agents, wired by these arguments to `add_edge`."""
    builder = GraphBuilder().set_max_node_executions(100)
    for name in dict.fromkeys(name for edge in edges for name in edge[:2]):
        model = kit.scripted(replies.get(name, "Done."))
        builder.add_node(Agent(model, name=name, callback_handler=None), name)
    for edge in edges:
        builder.add_edge(*edge)
    with kit.Meter() as meter:
        builder.build()("Go.")
    return meter
