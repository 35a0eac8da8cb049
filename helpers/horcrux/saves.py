"""Saved games. One holds the moves so far, so the hidden state is replayed rather than stored."""

import json
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError, model_validator
from strands.models import Model

from helpers.errors import CourseError
from helpers.horcrux.designs import ESTIMATE, RUNGS, Charge, Design, list_usd, rung_of
from helpers.horcrux.game import AUDIENCE, HARRY, VOLDEMORT, Move
from helpers.horcrux.match import Match
from helpers.horcrux.stand_in import Player
from helpers.horcrux.stores import Folder, Store
from helpers.kit.request import text_of

Actor = Annotated[str, Field(pattern=f"^({HARRY}|{VOLDEMORT}|{AUDIENCE})$")]


class Side(BaseModel):
    messages: list[str]
    told: int


class SavedGame(BaseModel):
    format: Literal["horcrux-hunt"]
    version: Literal[1, 2]
    seed: int
    rung: str | None  # None for a design of the learner's own.
    recall: int
    garble: float
    paragraph: int | None = None
    moves: list[tuple[Actor, str, str]]
    harry: Side
    voldemort: Side
    charges: list[tuple[int, Actor, NonNegativeInt, NonNegativeInt, int, bool]]
    dollars: list[tuple[float | None, str]] = []  # For each charge, with their basis.
    model_turns: int

    @model_validator(mode="after")
    def price_every_charge(self) -> Self:
        if self.version == 1:  # It kept only the tokens, and showed them at Sonnet's prices.
            basis = f"a version 1 save: {ESTIMATE}"
            self.dollars = [(list_usd(*charge[2:4]), basis) for charge in self.charges]
        if len(self.dollars) != len(self.charges):
            raise ValueError("dollars needs an entry for each of the charges")
        return self


def save(match: Match, name: str, store: Store | None = None, overwrite: bool = False) -> None:
    harry, voldemort = (
        Side(messages=list(map(text_of, talk.messages)), told=talk.told)
        for talk in (match.harry, match.voldemort)
    )
    saved = SavedGame(
        format="horcrux-hunt",
        version=2,
        seed=match.game.seed,
        rung=rung_of(match.design),
        moves=[(actor, *move) for actor, move in match.game.moves],
        charges=[charge[:6] for charge in match.charges],
        dollars=[(charge.usd, charge.basis) for charge in match.charges],
        model_turns=match.model_turns,
        recall=match.player.recall,
        garble=match.player.garble,
        paragraph=match.player.paragraph,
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
    match = Match(design, saved.seed, model, Player(saved.recall, saved.garble, saved.paragraph))
    for actor, action, place in saved.moves:
        match.apply(actor, Move(action, place))
    for talk, side in ((match.harry, saved.harry), (match.voldemort, saved.voldemort)):
        talk.told = side.told
        for text in side.messages:
            talk.remember(text)
    priced = zip(saved.charges, saved.dollars, strict=True)
    match.charges = [Charge(*call, *dollars) for call, dollars in priced]
    match.model_turns = saved.model_turns
    return match


def _read(name: str, data: bytes) -> SavedGame:
    try:
        return SavedGame.model_validate(json.loads(data))
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("version",) and first["type"] == "literal_error":
            raise CourseError(
                f"{name!r} has format version {first['input']!r}, and this release reads "
                "versions 1 and 2. Upgrade the course."
            ) from None
        problem = f"{'.'.join(map(str, first['loc'])) or 'top level'}: {first['msg']}"
    except ValueError as error:
        problem = str(error)
    raise CourseError(f"{name!r} is not a saved game, or is damaged ({problem}).")
