"""Two simple ways to guess where the Horcruxes are from the events alone."""

from collections.abc import Sequence
from math import fsum
from typing import Protocol

from helpers.horcrux.rules import CORRUPTED_ACCURACY, PLACES, Event


class Belief(Protocol):
    def observe(self, event: Event) -> None: ...

    def chance(self, places: Sequence[str]) -> float:
        """How likely it is that one of these places holds a Horcrux."""


class LastSignal:
    """Ranks the shortlist when there is no belief: traces first, then the longest unvisited."""

    def __init__(self) -> None:
        self.hunches = dict.fromkeys(PLACES, 0.2)

    def observe(self, event: Event) -> None:
        if event.result and len(event.places) == 1:
            confirmed = event.accuracy == 1 or self.hunches[event.place] >= 0.5
            found = 0.9 if confirmed else 0.5
            self.hunches[event.place] = found if event.positive else 0.1 - event.turn / 1000

    def chance(self, places: Sequence[str]) -> float:
        return max(self.hunches[place] for place in places)


class BeliefMap:
    """The published map: a weight for each place, scaled by each signal, summing to 1."""

    def __init__(self) -> None:
        self.weights = dict.fromkeys(PLACES, 1 / len(PLACES))

    def observe(self, event: Event) -> None:
        if not event.result or event.accuracy == CORRUPTED_ACCURACY:
            return
        if event.action == "attack":
            factor = 0.0
        elif event.positive:
            factor = 30.0 if event.accuracy == 1 else 3.0
        else:
            factor = 0.1
        for place in event.places:
            self.weights[place] *= factor
        total = fsum(self.weights.values())
        self.weights = {place: weight / total for place, weight in self.weights.items()}

    def chance(self, places: Sequence[str]) -> float:
        return fsum(self.weights[place] for place in places)
