"""Checks for lesson 10."""

from collections.abc import Callable
from math import fsum, isclose

from helpers.checks import exercise, expect
from helpers.horcrux import HARRY, NAIVE, NO_MODEL, PLACES, VOLDEMORT, Match, Move
from helpers.horcrux.beliefs import Belief
from helpers.horcrux.engine import Game
from helpers.horcrux.rules import ACCURACY, NOTHING, TRACE, Event, Threat
from helpers.horcrux.voldemort import obvious_move


@exercise
def forgiving(new_map: Callable[[], Belief]) -> None:
    belief = new_map()
    belief.observe(Event(1, HARRY, "attack", "Azkaban", NOTHING))
    belief.observe(Event(1, VOLDEMORT, "wait"))
    belief.observe(Event(2, HARRY, "search", "Hogwarts", TRACE, ACCURACY))
    expect(belief.chance(("Azkaban",)) == 0, "Azkaban gained weight though nothing had moved.")
    belief.observe(Event(2, VOLDEMORT, "relocate"))
    chances = {place: belief.chance((place,)) for place in PLACES}
    expect(
        chances["Azkaban"] > 0, "after a relocation, a place that was attacked is still at zero."
    )
    total = fsum(chances.values())
    expect(isclose(total, 1), f"after a relocation the weights sum to {total:.3f}.")
    expect(
        chances["Hogwarts"] > chances["Burrow"] > chances["Azkaban"],
        "the map lost what it knew: a place with a trace should still lead an unvisited one, and "
        "that should lead an attacked one.",
    )


@exercise
def decoy_rule(heuristic: Callable[[Threat], Move | None]) -> None:
    for seed in range(12):
        game = Game(seed)
        for actor, move in Match(NAIVE if seed % 2 else NO_MODEL, seed).play().game.moves:
            if actor == VOLDEMORT:
                threat = game.threat()
                decoys = [legal for legal in threat.legal if legal.action == "decoy"]
                wanted = decoys[0] if decoys and len(threat.lead) == 1 else obvious_move(threat)
                answer = heuristic(threat)
                expect(
                    answer == wanted,
                    f"with the lead {threat.lead} and {threat.uses_left['decoy']} decoys left, "
                    f"the answer is {wanted}, and yours is {answer}.",
                )
            game.play(actor, move)
