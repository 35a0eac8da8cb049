"""A design says which parts of the game are code. The rungs are those that the lessons build."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from math import fsum, nan
from typing import NamedTuple

from pydantic import BaseModel
from strands.types.event_loop import Usage

from helpers import kit
from helpers.errors import CourseError
from helpers.horcrux import strategies
from helpers.horcrux.beliefs import Belief, BeliefMap, Tracker
from helpers.horcrux.game import Move, Status, Threat
from helpers.horcrux.prompts import ASK_FOR, ReplyForm, brief
from helpers.horcrux.strategies import TACTICS, Option, Tactics, Worth

ESTIMATE = "estimated at Claude Sonnet prices"  # As the kit's bill words it.


class Charge(NamedTuple):
    """One model call of a game."""

    turn: int
    agent: str
    input_tokens: int
    output_tokens: int
    replayed: int  # The input tokens that are earlier messages, at four characters each.
    rejected: bool
    usd: float | None  # None when the model has no price.
    basis: str  # The model, and what its dollars rest on.


def total_usd(charges: Iterable[Charge]) -> float:
    """NaN if a call has no price, where 0 would make it look free."""
    return fsum(nan if charge.usd is None else charge.usd for charge in charges)


def list_usd(
    sent: int, written: int, cache_read: int = 0, cache_write: int = 0, model: str = kit.SONNET
) -> float:
    """What these tokens would cost on Bedrock."""
    usage = Usage(
        inputTokens=sent,
        outputTokens=written,
        cacheReadInputTokens=cache_read,
        cacheWriteInputTokens=cache_write,
        totalTokens=sent + written + cache_read + cache_write,
    )
    if (usd := kit.dollars(usage, kit.list_price(model))) is None:
        raise CourseError(f"{model!r} has no list price on Bedrock.")
    return usd


def cached_usd(charges: Sequence[Charge], minimum: int = 1024) -> float:
    """Sonnet's bill if each prompt of `minimum` tokens is cached for the agent's next call."""
    total = 0.0
    in_cache: dict[str, int] = {}
    for charge in charges:
        sent, written = charge.input_tokens, charge.output_tokens
        read = in_cache.pop(charge.agent, 0) if charge.replayed else 0
        if sent >= minimum:
            total += list_usd(0, written, cache_read=read, cache_write=sent - read)
            in_cache[charge.agent] = sent
        else:
            total += list_usd(sent, written)
    return total


@dataclass(frozen=True)
class Design:
    """With no arguments it is the naive game: two conversations, and a model call for each move."""

    solver: Callable[[Status], Sequence[Move]] | None = None
    shortlist: Callable[[Sequence[Option]], Sequence[Option]] = strategies.shortlist
    belief: Callable[[], Belief] | None = None
    tactics: Tactics = TACTICS["pruned"]
    heuristics: Callable[[Threat], Move | None] | None = None
    boundary: Callable[[Status, Sequence[Option], str], BaseModel] | None = None
    worth: Worth = strategies.likeliest
    ask_when: Callable[[Sequence[Option]], bool] | None = None
    reply: ReplyForm = "paragraph"
    window: int | None = None  # How many of its earlier replies a side keeps, with their prompts.
    pricing: Callable[[Sequence[Charge]], float] = total_usd

    def __post_init__(self) -> None:
        if self.reply not in ASK_FOR:
            raise CourseError(f"reply is one of {', '.join(ASK_FOR)}, not {self.reply!r}.")
        if (self.ask_when or self.reply == "schema") and not self.solver:
            raise CourseError("ask_when and a schema work on options, so they need a solver.")
        if self.window is not None and self.window < 0:
            raise CourseError(f"window is a number of replies, 0 or more, not {self.window}.")
        if self.window is not None and self.pricing is cached_usd:
            raise CourseError("A window changes how each prompt starts, so a cache would miss.")

    def usd(self, charges: Sequence[Charge]) -> float:
        """`pricing` works out another estimate. It never replaces what a real model cost."""
        is_estimate = all(ESTIMATE in charge.basis for charge in charges)
        return self.pricing(charges) if is_estimate else total_usd(charges)


def never(options: Sequence[Option]) -> bool:
    return False


NAIVE = Design()
_pruned = replace(NAIVE, solver=strategies.legal_moves)
_mapped = replace(_pruned, belief=BeliefMap, tactics=TACTICS["published"])
_heuristic = replace(_mapped, heuristics=strategies.obvious_move)
PUBLISHED = replace(_heuristic, boundary=brief)
_tracked = replace(PUBLISHED, belief=Tracker, tactics=TACTICS["tracker"])
_informed = replace(_tracked, worth=strategies.expected_bits, tactics=TACTICS["best"])
_gated = replace(_informed, ask_when=strategies.is_close)
BEST = replace(_gated, reply="schema")
NO_MODEL = replace(
    BEST, ask_when=never, heuristics=strategies.voldemorts_move, tactics=TACTICS["no_model"]
)

RUNGS = {
    "naive": NAIVE,
    "naive_cached": replace(NAIVE, pricing=cached_usd),
    "thrifty": replace(NAIVE, reply="line", pricing=cached_usd),
    "pruned": _pruned,
    "belief_map": _mapped,
    "heuristics": _heuristic,
    "published": PUBLISHED,
    "tracker": _tracked,
    "information": _informed,
    "close_calls": _gated,
    "best": BEST,
    "no_model": NO_MODEL,
}


def design_of(rung: str) -> Design:
    if rung not in RUNGS:
        raise CourseError(f"{rung!r} is not a rung. Choose from {', '.join(RUNGS)}.")
    return RUNGS[rung]


def rung_of(design: Design) -> str | None:
    return next((rung for rung, known in RUNGS.items() if known == design), None)
