"""From all of Harry's moves to a few scored options, in plain code."""

from collections.abc import Callable, Sequence
from math import log2
from typing import NamedTuple

from helpers.horcrux.beliefs import Belief
from helpers.horcrux.rules import ACTIONS, AREAS, MOVES, TURNS, Move, Status, reach

Worth = Callable[[float, float], float]

_LOOKS = ("search", "ally", "investigate")
# One move stands for those that do the same: a region's three places, and every retreat.
_AREA_OF = {
    move: reach(*move)
    for action, moves in MOVES.items()
    for move in (moves[:1] if action == "retreat" else moves)
    if move.place == reach(*move)[0]
}


class Option(NamedTuple):
    move: Move
    chance: float  # Of a Horcrux in the places that the move touches.
    score: float  # The best search, ally or investigation scores 1.


class Tactics(NamedTuple):
    """The thresholds and weights that turn a belief into scores."""

    attack_at: float = 0.7
    last_attacks_at: float = 0.8  # When no attack is to spare.
    rush: int = 4  # In this many last turns, both thresholds fall towards zero.
    ally: float = 1.0
    investigate: float = 1.0
    fortify: float = 0.0
    retreat: float = 1.5  # While the signals are corrupted.

    def attack_bar(self, status: Status) -> float:
        can_miss = status.uses_left["attack"] > status.horcruxes_left
        bar = self.attack_at if can_miss else self.last_attacks_at
        return bar * min(1, (TURNS + 1 - status.turn) / self.rush)


def legal_moves(status: Status) -> list[Move]:
    ready = [
        name
        for name, action in ACTIONS.items()
        if status.uses_left[name] and action.magic <= status.magic and name not in status.resting
    ]
    too_soon = {Move("search", place) for place in status.just_searched}
    return [move for name in ready for move in MOVES[name] if move not in too_soon]


def shortlist(options: Sequence[Option]) -> list[Option]:
    return sorted(options, key=lambda option: -option.score)[:3]


def likeliest(chance: float, accuracy: float) -> float:
    """Look where a Horcrux is most likely."""
    return chance


def entropy(chance: float) -> float:
    return -chance * log2(chance) - (1 - chance) * log2(1 - chance) if 0 < chance < 1 else 0.0


def expected_bits(chance: float, accuracy: float) -> float:
    """Look where the answer will tell you most."""
    says_yes = chance * accuracy + (1 - chance) * (1 - accuracy)
    return entropy(says_yes) - entropy(accuracy)


def is_close(options: Sequence[Option]) -> bool:
    return len(options) > 1 and options[1].score >= 0.85 * options[0].score


def score_moves(
    moves: Sequence[Move], status: Status, belief: Belief, worth: Worth, tactics: Tactics
) -> list[Option]:
    """The most promising of these moves for each action, with its score."""
    chances = {area: belief.chance(area) for area in AREAS}
    best: dict[str, tuple[float, Move]] = {}
    for move in filter(_AREA_OF.__contains__, moves):
        value = chances[_AREA_OF[move]]
        if move.action in _LOOKS:
            # Cut short, because the last digit of a logarithm differs from system to system.
            value = int(worth(value, status.accuracy(move)) * 1e6) / 1e6
        if move.action not in best or value > best[move.action][0]:
            best[move.action] = (value, move)
    weights = {"search": 1.0, "ally": tactics.ally, "investigate": tactics.investigate}
    top = max([1e-6, *(weights[action] * best[action][0] for action in _LOOKS if action in best)])
    weights = {action: weight / top for action, weight in weights.items()}
    weights |= {"attack": 1 / tactics.attack_bar(status), "fortify": tactics.fortify}
    return [
        Option(move, 0.0, tactics.retreat * status.corrupted)
        if action == "retreat"
        else Option(move, chances[_AREA_OF[move]], value * weights[action])
        for action, (value, move) in best.items()
    ]
