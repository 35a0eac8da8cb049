"""Three ways to guess where the Horcruxes are from the events alone."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from math import fsum, prod
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from helpers.horcrux.game import (
    AREAS,
    CORRUPTED_ACCURACY,
    DESTROYED,
    HARRY,
    HORCRUXES,
    PLACES,
    VOLDEMORT,
    VOLDEMORT_USES,
    WARD_TURNS,
    Event,
)

Floats = NDArray[np.float64]

# All that the tracker assumes of Voldemort: how often, in one turn, he acts at a given place.
AT_THE_LEAD, ELSEWHERE = 0.5, 0.01
_COLUMN = {place: column for column, place in enumerate(PLACES)}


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


class Worlds:
    """Every way to hide `count` Horcruxes."""

    def __init__(self, count: int) -> None:
        sets = list(combinations(range(len(PLACES)), count))
        self.row = {world: row for row, world in enumerate(sets)}
        self.holds = np.array([[c in world for c in range(len(PLACES))] for world in sets])
        self.holds_any: dict[tuple[str, ...], NDArray[np.bool_]] = {
            area: self.holds[:, [_COLUMN[place] for place in area]].sum(axis=1) > 0
            for area in AREAS
        }
        self.areas, self.rows = np.nonzero(list(self.holds_any.values()))


@cache
def _worlds(count: int) -> Worlds:
    return Worlds(count)


@cache
def _removals(count: int) -> NDArray[np.intp]:
    """Three arrays: a world, a place that holds a Horcrux in it, and the world without that one."""
    smaller = _worlds(count - 1).row
    links = [
        (row, column, smaller[tuple(other for other in world if other != column)])
        for world, row in _worlds(count).row.items()
        for column in world
    ]
    return np.array(links, dtype=np.intp).T


class Tracker:
    """A belief about all the Horcruxes at once, which allows for decoys and for moves.

    A world is one way in which the remaining Horcruxes could be hidden. Each has a weight, and each
    event scales it by how likely that event is in that world. Decoys are kept apart, as one chance
    for each place, which is an approximation. There is no matrix product here, because BLAS adds in
    a different order on each processor and a seed has to replay everywhere.
    """

    def __init__(self) -> None:
        self._count = HORCRUXES
        self._decoys = dict.fromkeys(PLACES, 0.0)  # The chance of one, if no Horcrux is there.
        self._lead: tuple[str, ...] = ()
        self._ward: tuple[str, ...] = ()
        self._ward_until = 0
        self._relocations = VOLDEMORT_USES["relocate"]
        self._reweigh(np.ones(len(_worlds(self._count).row)))

    def chance(self, places: Sequence[str]) -> float:
        return self._chances[tuple(places)]

    def observe(self, event: Event) -> None:
        if event.actor == HARRY:
            self._lead = event.places if event.positive else ()
        if event.actor == VOLDEMORT:
            self._allow_for_voldemort(event)
        elif event.action == "fortify":
            self._ward, self._ward_until = event.places, event.turn + WARD_TURNS
        elif event.action in ("search", "investigate"):
            self._weigh_signal(event)
        elif event.result == DESTROYED:
            rows, columns, smaller = _removals(self._count)
            self._count -= 1
            hit = self._weights[rows] * (columns == _COLUMN[event.place])
            self._reweigh(_add_up(smaller, hit, len(_worlds(self._count).row)))
        elif event.result:
            self._reweigh(self._weights * (self._holds(event.places) == event.positive))
        if event.action == "attack":
            self._decoys[event.place] = 0.0

    def _weigh_signal(self, event: Event) -> None:
        if_full = event.accuracy if event.positive else 1 - event.accuracy
        decoy = 1 - prod(1 - self._decoys[place] for place in event.places)
        if_no_horcrux = decoy * if_full + (1 - decoy) * (1 - if_full)
        for place in event.places:
            self._decoys[place] *= if_full / if_no_horcrux if if_no_horcrux else 0.0
        self._reweigh(self._weights * np.where(self._holds(event.places), if_full, if_no_horcrux))

    def _allow_for_voldemort(self, event: Event) -> None:
        warded = self._ward if event.turn <= self._ward_until else ()
        lead = () if set(self._lead) & set(warded) else self._lead
        if event.action in ("relocate", "decoy"):
            rates = np.array([AT_THE_LEAD if p in lead else ELSEWHERE for p in PLACES])
            rates[[_COLUMN[place] for place in warded]] = 0.0
            (self._relocate if event.action == "relocate" else self._plant)(rates)
        elif lead and self._relocations:  # He could have fled, and did not.
            self._reweigh(self._weights * np.where(self._holds(lead), 1 - AT_THE_LEAD, 1.0))

    def _relocate(self, rates: Floats) -> None:
        """Take one Horcrux out of each world, then put it back anywhere else."""
        self._relocations -= 1
        rows, columns, smaller = _removals(self._count)
        leaving = self._weights[rows] * rates[columns]
        in_flight = _add_up(smaller, leaving, len(_worlds(self._count - 1).row))
        room = (1 - np.array(list(self._decoys.values()))) * (rates > 0)
        arriving = (in_flight[smaller] - leaving) * room[columns]
        self._reweigh(_add_up(rows, arriving, len(self._weights)))

    def _plant(self, rates: Floats) -> None:
        """A decoy went to an empty place, so worlds in which the lead is empty gain weight."""
        if_empty = (~_worlds(self._count).holds * rates).sum(axis=1)
        self._reweigh(self._weights * if_empty)
        typical = float((self._weights / if_empty).sum())
        for place, rate in zip(PLACES, rates.tolist(), strict=True):
            self._decoys[place] += (1 - self._decoys[place]) * min(rate * typical, 0.95)

    def _holds(self, area: tuple[str, ...]) -> NDArray[np.bool_]:
        return _worlds(self._count).holds_any[area]

    def _reweigh(self, weights: Floats) -> None:
        # No world is ever quite ruled out, so that an event it thought impossible cannot sink it.
        weights = weights + 1e-12
        self._weights = weights / weights.sum()
        worlds = _worlds(self._count)
        chances = _add_up(worlds.areas, self._weights[worlds.rows], len(AREAS))
        self._chances: dict[tuple[str, ...], float] = dict(
            zip(AREAS, chances.round(6).tolist(), strict=True)
        )


def _add_up(bins: NDArray[np.intp], amounts: Floats, length: int) -> Floats:
    return np.bincount(bins, amounts, length).astype(np.float64, copy=False)
