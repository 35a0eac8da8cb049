"""Saved games. One holds the moves so far, so the hidden state is replayed rather than stored."""

import json
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError
from strands.models import Model

from helpers.errors import CourseError
from helpers.horcrux.bill import Charge
from helpers.horcrux.design import Design
from helpers.horcrux.match import Match
from helpers.horcrux.rules import AUDIENCE, HARRY, VOLDEMORT, Move
from helpers.horcrux.rungs import RUNGS
from helpers.horcrux.skills import Player
from helpers.horcrux.stores import Folder, Store
from helpers.kit.request import text_of

Actor = Annotated[str, Field(pattern=f"^({HARRY}|{VOLDEMORT}|{AUDIENCE})$")]


class Side(BaseModel):
    messages: list[str]
    told: int


class SavedGame(BaseModel):
    format: Literal["horcrux-hunt"]
    version: Literal[1]
    seed: int
    rung: str | None  # None for a design of the learner's own.
    recall: int
    garble: float
    moves: list[tuple[Actor, str, str]]
    harry: Side
    voldemort: Side
    charges: list[Charge]
    model_turns: int


def save(match: Match, name: str, store: Store | None = None, overwrite: bool = False) -> None:
    harry, voldemort = (
        Side(messages=list(map(text_of, talk.messages)), told=match.told[actor])
        for actor, talk in match.conversations.items()
    )
    saved = SavedGame(
        format="horcrux-hunt",
        version=1,
        seed=match.game.seed,
        rung=next((rung for rung, design in RUNGS.items() if design == match.design), None),
        moves=[(actor, *move) for actor, move in match.game.moves],
        charges=match.charges,
        model_turns=match.model_turns,
        recall=match.player.recall,
        garble=match.player.garble,
        harry=harry,
        voldemort=voldemort,
    )
    (store or Folder()).put(name, saved.model_dump_json(), overwrite)


def resume(
    name: str, store: Store | None = None, design: Design | None = None, model: Model | None = None
) -> Match:
    """The game as it was saved, with no model call. A design of your own has to be given again."""
    saved = _read(name, (store or Folder()).get(name))
    if not (design := design or RUNGS.get(saved.rung or "")):
        which = f"the unknown rung {saved.rung!r}" if saved.rung else "a design of your own"
        raise CourseError(f"{name!r} was played with {which}: pass the design as design=.")
    match = Match(design, saved.seed, model, Player(saved.recall, saved.garble))
    for actor, action, place in saved.moves:
        match.apply(actor, Move(action, place))
    for actor, side in zip(match.conversations, (saved.harry, saved.voldemort), strict=True):
        match.told[actor] = side.told
        for text in side.messages:
            match.conversations[actor].remember(text)
    match.charges, match.model_turns = saved.charges, saved.model_turns
    return match


def _read(name: str, data: bytes) -> SavedGame:
    try:
        return SavedGame.model_validate(json.loads(data))
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("version",) and first["type"] == "literal_error":
            raise CourseError(
                f"{name!r} has format version {first['input']!r}, and this release reads version "
                "1. Upgrade the course."
            ) from None
        problem = f"{'.'.join(map(str, first['loc'])) or 'top level'}: {first['msg']}"
    except ValueError as error:
        problem = str(error)
    raise CourseError(f"{name!r} is not a saved game, or is damaged ({problem}).")
