"""Checks for 05 Swarm ping-pong."""

from collections.abc import Callable
from typing import Any

from strands.multiagent import Status, Swarm

from helpers.checks import exercise, expect
from helpers.handoffs import agents_following

TASK = "Write the release notes."
PAIR = ["writer", "reviewer"]
TRIO = ["writer", "security", "reviewer"]


@exercise
def detection(settings: dict[str, Any]) -> None:
    review = Swarm(agents_following([*PAIR * 5, "editor"]), **settings)(TASK)
    expect(
        review.status is Status.COMPLETED,
        f"the five-round review was killed after {len(review.node_history)} turns.",
    )
    for name, members in {"pair": PAIR, "cycle of three": TRIO}.items():
        turns = len(Swarm(agents_following(members * 15), **settings)(TASK).node_history)
        expect(turns <= 12, f"the {name} ran for {turns} turns; stop it within 12.")
    tour = Swarm(agents_following([*[*TRIO, "api_docs"] * 4, "editor"]), **settings)(TASK)
    expect(
        tour.status is Status.COMPLETED,
        f"the long run with four specialists was killed after {len(tour.node_history)} turns.",
    )


@exercise
def repeats(stop_on_repeat: Callable[[Swarm], None]) -> None:
    def run(route: list[str], messages: list[str]) -> tuple[Status, int]:
        swarm = Swarm(agents_following(route, messages))
        stop_on_repeat(swarm)
        result = swarm(TASK)
        return result.status, len(result.node_history)

    for name, members in {"pair": PAIR, "cycle of three": TRIO}.items():
        _, turns = run(members * 15, [f"Over to you, from {member}." for member in members])
        expect(
            turns <= len(members) + 2,
            f"the {name} repeated its messages, and still ran for {turns} turns.",
        )
    status, turns = run([*PAIR * 7, "editor"], [f"See point {n}." for n in range(14)])
    expect(
        status is Status.COMPLETED,
        f"a review that said something new each time was killed after {turns} turns.",
    )
    status, _ = run([*TRIO, "editor"], ["Over to you."])
    expect(
        status is Status.COMPLETED,
        "a run was killed for passing one message to different agents. Nobody was asked twice.",
    )
