"""Does a belief mean what it says? Only this scoring step looks at the hidden state."""

from collections.abc import Callable, Sequence
from math import fsum
from typing import NamedTuple

from helpers.horcrux.beliefs import Belief
from helpers.horcrux.engine import Game
from helpers.horcrux.rules import PLACES, VOLDEMORT

BANDS = 10


class Band(NamedTuple):
    said: float  # The mean chance that the belief gave.
    true: float  # How often a Horcrux was there.
    forecasts: int


def calibration(new_belief: Callable[[], Belief], games: Sequence[Game]) -> list[Band]:
    """Replay the games to a fresh belief each, and group its forecasts by size."""
    bands: list[list[tuple[float, bool]]] = [[] for _ in range(BANDS)]
    for played in games:
        game, belief = Game(played.seed), new_belief()
        for actor, move in played.moves:
            belief.observe(game.play(actor, move))
            for place in PLACES if actor == VOLDEMORT else ():
                chance = belief.chance((place,))
                bands[min(int(chance * BANDS), BANDS - 1)].append((chance, place in game.horcruxes))
    return [
        Band(
            fsum(p for p, _ in band) / len(band), sum(hit for _, hit in band) / len(band), len(band)
        )
        for band in bands
        if band
    ]
