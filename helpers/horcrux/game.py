"""Horcrux Hunt itself: the rules, what each side may know, and the validator."""

import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from helpers.errors import CourseError

REGIONS = {
    "Highlands": ("Hogwarts", "Hogsmeade", "Forbidden Forest"),
    "London": ("Diagon Alley", "Gringotts", "Ministry"),
    "West Country": ("Burrow", "Malfoy Manor", "Shell Cottage"),
    "Hangleton": ("Riddle House", "Gaunt Shack", "Graveyard"),
    "Overseas": ("Azkaban", "Sea Cave", "Nurmengard"),
}
PLACES = tuple(place for region in REGIONS.values() for place in region)
REGION_OF = {place: region for region in REGIONS.values() for place in region}
AREAS = (*((place,) for place in PLACES), *REGIONS.values())  # All that one move can touch.

TURNS = 50
HORCRUXES = 3
ACCURACY, CORRUPTED_ACCURACY = 0.85, 0.6
CORRUPTION_TURNS = 3
WARD_TURNS = 5
SEARCH_COOLDOWN = 2  # Turns before the same place can be searched again.
MAGIC, RETREAT_MAGIC = 8, 2
AUDIENCE_SEARCHES = 5
VOLDEMORT_USES = {"relocate": 3, "decoy": 3, "corrupt": 4}

HARRY, VOLDEMORT, AUDIENCE = "Harry", "Voldemort", "The audience"
TRACE, NO_TRACE = "a trace", "no trace"
FOUND, NOT_FOUND = "a Horcrux", "no Horcrux"
DESTROYED, DECOY, NOTHING = "Horcrux destroyed", "a decoy", "nothing"


class Action(NamedTuple):
    magic: int = 0
    uses: int = TURNS
    cooldown: int = 0


ACTIONS = {
    "search": Action(),
    "attack": Action(uses=7),
    "ally": Action(magic=3, uses=2, cooldown=5),
    "investigate": Action(magic=1, cooldown=2),
    "fortify": Action(magic=2, uses=2, cooldown=WARD_TURNS),
    "retreat": Action(),
}


class Move(NamedTuple):
    action: str
    place: str = ""

    def __str__(self) -> str:
        return f"{self.action} {self.place}".strip()


MOVES = {action: tuple(Move(action, place) for place in PLACES) for action in ACTIONS}
WAIT, CORRUPT = Move("wait"), Move("corrupt")


def reach(action: str, place: str) -> tuple[str, ...]:
    """The places that a move touches."""
    return REGION_OF[place] if action in ("investigate", "fortify") else (place,)


class Event(NamedTuple):
    """A move as Harry sees it: he feels what Voldemort does, but not where."""

    turn: int
    actor: str
    action: str
    place: str = ""
    result: str = ""
    accuracy: float = 1.0

    @property
    def places(self) -> tuple[str, ...]:
        return reach(self.action, self.place) if self.place else ()

    @property
    def positive(self) -> bool:
        return self.result in (TRACE, FOUND)


class Status(NamedTuple):
    """All that Harry knows apart from the events. Nothing in it is hidden."""

    turn: int
    horcruxes_left: int
    magic: int
    uses_left: Mapping[str, int]
    resting: tuple[str, ...]  # Actions on cooldown.
    just_searched: tuple[str, ...]  # Places on cooldown.
    warded: tuple[str, ...]
    corrupted: bool

    def accuracy(self, move: Move) -> float:
        """How often this move's answer is right."""
        if move.action not in ("search", "investigate") or move.place in self.warded:
            return 1.0
        return CORRUPTED_ACCURACY if self.corrupted else ACCURACY


class Threat(NamedTuple):
    """What Voldemort has to answer."""

    turn: int
    lead: Mapping[str, str]  # Where Harry has just had a positive answer, and what is there.
    sure: bool  # The answer cannot be wrong, or is Harry's second in a row at that place.
    uses_left: Mapping[str, int]
    legal: tuple[Move, ...]


class Game:
    """One game. Players get `status()`, `threat()` and `events`, never the game."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        # A stream for each part, so that two designs on one seed meet the same luck.
        self._dice = {
            part: random.Random(f"{seed} {part}") for part in ("hiding", HARRY, VOLDEMORT, AUDIENCE)
        }
        self.horcruxes: list[str] = []
        self.decoys: list[str] = []
        for _ in range(HORCRUXES):
            self.horcruxes.append(self._pick("hiding", self._empty()))
        self.turn = 1
        self.to_move = HARRY
        self.events: list[Event] = []
        self.moves: list[tuple[str, Move]] = []
        self.magic = MAGIC
        self.uses_left = {name: action.uses for name, action in ACTIONS.items()}
        self.voldemort_uses_left = dict(VOLDEMORT_USES)
        self.audience_searches = AUDIENCE_SEARCHES
        # Each of these holds the last turn on which something still applies.
        self._resting: dict[str, int] = {}
        self._searched: dict[str, int] = {}
        self._warded: dict[str, int] = {}
        self._corrupted = 0
        self._last_positive: dict[str, bool] = {}
        self._lead: tuple[str, ...] = ()
        self._sure = False
        self._status: Status | None = None

    @property
    def won(self) -> bool:
        return not self.horcruxes

    @property
    def over(self) -> bool:
        return bool(self.ending)

    @property
    def ending(self) -> str:
        """Who has won and why, or an empty string."""
        if self.won:
            return "Harry wins: every Horcrux is destroyed."
        if self.uses_left["attack"] < len(self.horcruxes):
            return "Voldemort wins: Harry has fewer attacks left than there are Horcruxes."
        return f"Voldemort wins: all {TURNS} turns are used up." if self.turn > TURNS else ""

    def status(self) -> Status:
        self._status = self._status or Status(
            self.turn,
            len(self.horcruxes),
            self.magic,
            dict(self.uses_left),
            self._current(self._resting),
            self._current(self._searched),
            self._current(self._warded),
            self._corrupted >= self.turn,
        )
        return self._status

    def threat(self) -> Threat:
        """Voldemort's view. Its legal moves are those that answer Harry's lead."""
        lead = {place: self._contents(place) for place in self._lead}
        moves = [Move(action, place) for action in ("relocate", "decoy") for place in lead]
        legal = [move for move in [*moves, CORRUPT, WAIT] if not self._voldemort_objection(move)]
        return Threat(self.turn, lead, self._sure, dict(self.voldemort_uses_left), tuple(legal))

    def objection(self, actor: str, move: Move) -> str:
        """The validator: why this move is illegal, or an empty string."""
        if self.over:
            return "the game is over"
        if (actor == VOLDEMORT) != (self.to_move == VOLDEMORT):
            return f"it is {self.to_move}'s move"
        if actor == VOLDEMORT:
            return self._voldemort_objection(move)
        if move not in MOVES.get(move.action, ()):
            return "there is no such move"
        if actor == AUDIENCE:
            allowed = move.action == "search" and self.audience_searches
            return "" if allowed else "the audience has no such move left"
        if not self.uses_left[move.action]:
            return f"no {move.action} is left"
        if ACTIONS[move.action].magic > self.magic:
            return f"too little magic for {move.action}"
        if self._resting.get(move.action, 0) >= self.turn:
            return f"{move.action} is on cooldown"
        if move.action == "search" and self._searched.get(move.place, 0) >= self.turn:
            return f"{move.place} is on cooldown"
        return ""

    def play(self, actor: str, move: Move) -> Event:
        if objection := self.objection(actor, move):
            raise CourseError(f"{actor} cannot play {str(move)!r}: {objection}.")
        if actor == VOLDEMORT:
            event = self._play_voldemort(move)
        elif actor == AUDIENCE:
            self.audience_searches -= 1
            event = self._look(AUDIENCE, move, self._dice[AUDIENCE].random())
        else:
            event = self._play_harry(move)
        self._status = None
        self.moves.append((actor, move))
        self.events.append(event)
        return event

    def _play_harry(self, move: Move) -> Event:
        action, place = move
        roll = self._dice[HARRY].random()  # On every turn, so that turn n has the same luck.
        event = Event(self.turn, HARRY, action, place)
        if action in ("search", "investigate"):
            event = self._look(HARRY, move, roll)
        elif action == "ally":
            event = event._replace(result=FOUND if place in self.horcruxes else NOT_FOUND)
        elif action == "attack":
            event = event._replace(result=self._destroy(place))
        elif action == "fortify":
            self._warded = dict.fromkeys(event.places, self.turn + WARD_TURNS)
        else:
            self._corrupted = 0
            self.magic = min(self.magic + RETREAT_MAGIC, MAGIC)
        self.magic -= ACTIONS[action].magic
        self.uses_left[action] -= 1
        self._resting[action] = self.turn + ACTIONS[action].cooldown
        self._lead = event.places if event.positive else ()
        self._sure = False
        if action == "search":
            self._searched[place] = self.turn + SEARCH_COOLDOWN
        if action in ("search", "ally", "attack"):
            again = self._last_positive.get(place, False)
            self._sure = event.positive and (again or event.accuracy == 1)
            self._last_positive[place] = event.positive
        self.to_move = VOLDEMORT
        return event

    def _look(self, actor: str, move: Move, roll: float) -> Event:
        accuracy = self.status().accuracy(move)
        has_trace = any(self._contents(place) != NOTHING for place in reach(*move))
        result = TRACE if has_trace == (roll < accuracy) else NO_TRACE
        return Event(self.turn, actor, *move, result, accuracy)

    def _destroy(self, place: str) -> str:
        contents = self._contents(place)
        for things in (self.horcruxes, self.decoys):
            if place in things:
                things.remove(place)
        return DESTROYED if contents == FOUND else contents

    def _play_voldemort(self, move: Move) -> Event:
        if move.action == "relocate":
            open_places = [p for p in self._empty() if p not in self._current(self._warded)]
            self.horcruxes[self.horcruxes.index(move.place)] = self._pick(VOLDEMORT, open_places)
        elif move.action == "decoy":
            self.decoys.append(move.place)
        elif move == CORRUPT:
            self._corrupted = self.turn + CORRUPTION_TURNS
        if move != WAIT:
            self.voldemort_uses_left[move.action] -= 1
        self.turn += 1
        self.to_move = HARRY
        return Event(self.turn - 1, VOLDEMORT, move.action)

    def _voldemort_objection(self, move: Move) -> str:
        if move == WAIT:
            return ""
        if move != CORRUPT and not (move.action in ("relocate", "decoy") and move.place in PLACES):
            return "there is no such move"
        if not self.voldemort_uses_left[move.action]:
            return f"no {move.action} is left"
        if move == CORRUPT:
            return "the signals are already corrupted" if self._corrupted > self.turn else ""
        if self._warded.get(move.place, 0) >= self.turn:
            return f"{move.place} is warded"
        needed = FOUND if move.action == "relocate" else NOTHING
        contents = self._contents(move.place)
        return "" if contents == needed else f"{move.place} holds {contents}"

    def _contents(self, place: str) -> str:
        if place in self.horcruxes:
            return FOUND
        return DECOY if place in self.decoys else NOTHING

    def _empty(self) -> list[str]:
        return [place for place in PLACES if self._contents(place) == NOTHING]

    def _current(self, until: dict[str, int]) -> tuple[str, ...]:
        return tuple(name for name, last in until.items() if last >= self.turn)

    def _pick(self, part: str, places: Sequence[str]) -> str:
        # Python promises that `random()` stays the same in every version, but not `choice()`.
        return places[int(self._dice[part].random() * len(places))]
