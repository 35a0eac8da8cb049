"""A design says which parts of the game are code and which are left to a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from helpers.errors import CourseError
from helpers.horcrux import bill
from helpers.horcrux.beliefs import Belief
from helpers.horcrux.rules import Move, Status, Threat
from helpers.horcrux.solver import Option, Tactics, Worth, likeliest, shortlist
from helpers.horcrux.tuned import LAST_SIGNAL_TACTICS


@dataclass(frozen=True)
class Design:
    """With no arguments it is the naive game: two conversations, and a model call for each move."""

    solver: Callable[[Status], Sequence[Move]] | None = None
    shortlist: Callable[[Sequence[Option]], Sequence[Option]] = shortlist
    belief: Callable[[], Belief] | None = None
    tactics: Tactics = LAST_SIGNAL_TACTICS
    heuristics: Callable[[Threat], Move | None] | None = None
    boundary: Callable[[Status, Sequence[Option], str], BaseModel] | None = None
    worth: Worth = likeliest
    ask_when: Callable[[Sequence[Option]], bool] | None = None
    constrained: bool = False
    pricing: Callable[[Sequence[bill.Charge]], float] = bill.usd

    def __post_init__(self) -> None:
        if (self.ask_when or self.constrained) and not self.solver:
            raise CourseError("ask_when and constrained work on options, so they need a solver.")
