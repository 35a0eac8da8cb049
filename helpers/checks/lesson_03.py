"""Checks for 03 OR versus AND."""

import itertools
from collections.abc import Callable

from strands.multiagent.graph import GraphState

from helpers.checks import exercise, expect
from helpers.kit import Meter, scripted
from helpers.sketch import sketch

Edges = list[tuple[str, str]]

_GRAPHS = {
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
def two_branches(ready: Callable[[GraphState], bool]) -> None:
    def said_yes(name: str) -> Callable[[GraphState], bool]:
        return lambda state: str(state.results[name]).strip() == "yes"

    sources = ["breaking_check", "migration_guide", "security_check", "advisory"]
    edges = [
        ("breaking_check", "migration_guide", said_yes("breaking_check")),
        ("scan", "triage"),
        ("triage", "security_check"),
        ("security_check", "advisory", said_yes("security_check")),
        *((source, "editor", ready) for source in sources),
    ]
    # Either branch may be the longer, so an answer cannot lean on the order of the batches.
    late_breaking = [edges[0], edges[1], ("triage", "breaking_check"), *edges[3:]]
    cases = itertools.product([edges, late_breaking], ["no", "yes"], ["no", "yes"])
    for wiring, breaking, security in cases:
        checks = {"breaking_check": scripted(breaking), "security_check": scripted(security)}
        with Meter() as meter:
            sketch(wiring, **checks).build()("Write the release notes.")
        runs = len(meter.of("editor"))
        case = f"with breaking_check saying {breaking} and security_check {security}"
        expect(runs == 1, f"{case}, the editor ran {runs} times.")
        prompt = meter.of("editor")[0].request.prompt
        missing = [name for name in sources if meter.of(name) and f"From {name}:" not in prompt]
        expect(not missing, f"{case}, the editor started without {' and '.join(missing)}.")


@exercise
def runs(predict: Callable[[Edges, str], int]) -> None:
    for shape, pairs in _GRAPHS.items():
        edges = [(pair[0], pair[1]) for pair in pairs.split()]
        with Meter() as meter:
            sketch(edges).build()("Go.")
        real, predicted = len(meter.of("z")), predict(edges, "z")
        expect(
            predicted == real,
            f"for {shape}, {edges}, you said {predicted} and the SDK's count for 'z' was {real}.",
        )
