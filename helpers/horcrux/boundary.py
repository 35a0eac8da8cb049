"""The typed messages that cross between the free modules and the paid ones."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from helpers.horcrux.rules import Status
from helpers.horcrux.solver import Option


class Briefing(BaseModel):
    turn: int
    horcruxes_left: int
    attacks_left: int
    options: list[tuple[str, float, float]] = Field(default=[], max_length=4)
    notes: str = Field(default="", max_length=2000)


def brief(status: Status, options: Sequence[Option], notes: str) -> Briefing:
    return Briefing(
        turn=status.turn,
        horcruxes_left=status.horcruxes_left,
        attacks_left=status.uses_left["attack"],
        options=[(str(o.move), round(o.chance, 2), round(o.score, 2)) for o in options],
        notes=notes,
    )


class ThreatBriefing(BaseModel):
    turn: int
    lead: dict[str, str] = {}
    sure: bool = False
    uses_left: dict[str, int] = {}
    options: list[str] = []


def choice_of(moves: Sequence[str]) -> type[BaseModel]:
    """A schema whose only field can only be one of these moves."""
    one_of: Any = Literal[tuple(moves)]
    return create_model("Choice", __doc__="Make your move.", move=(one_of, ...))
