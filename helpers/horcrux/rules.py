"""The rules of Horcrux Hunt, and what each side is allowed to know."""

from collections.abc import Mapping
from typing import NamedTuple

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
