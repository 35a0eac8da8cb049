"""The moves that plain code can make: Harry's scored options, and Voldemort's rule."""

from collections.abc import Callable, Sequence
from hashlib import blake2b
from math import log2
from typing import NamedTuple

from helpers.horcrux.beliefs import Belief
from helpers.horcrux.game import (
    ACTIONS,
    AREAS,
    FOUND,
    HARRY,
    MOVES,
    PLACES,
    TURNS,
    WAIT,
    Game,
    Move,
    Status,
    Threat,
    reach,
)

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

    attack_at: float = 0.35
    last_attacks_at: float = 0.95  # When no attack is to spare.
    rush: int = 5  # In this many last turns, both thresholds fall towards zero.
    ally: float = 0.5
    investigate: float = 0.0
    fortify: float = 2.0
    retreat: float = 1.5  # While the signals are corrupted.

    def attack_bar(self, status: Status) -> float:
        can_miss = status.uses_left["attack"] > status.horcruxes_left
        bar = self.attack_at if can_miss else self.last_attacks_at
        return bar * min(1, (TURNS + 1 - status.turn) / self.rush)


# One search found these and the defaults: python -m tests.benchmarks.tune_horcrux
TACTICS = {
    "pruned": Tactics(),
    "published": Tactics(attack_at=0.5, last_attacks_at=0.6, ally=1.0, fortify=1.0),
    "tracker": Tactics(rush=20, ally=1.0, fortify=1.5),
    "best": Tactics(last_attacks_at=0.8, rush=10, investigate=1.0, fortify=3.0),
    "no_model": Tactics(last_attacks_at=0.8, rush=10, investigate=0.5, fortify=1.5),
}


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


def obvious_move(threat: Threat) -> Move | None:
    """The move when there is nothing to think about, or None."""
    if not threat.lead or threat.legal == (WAIT,):
        return WAIT
    for place, contents in threat.lead.items():
        if threat.sure and contents == FOUND and Move("relocate", place) in threat.legal:
            return Move("relocate", place)
    return None


def voldemorts_move(threat: Threat) -> Move:
    """The obvious move, or else a weighted draw: a predictable hider is easy to read.

    The stand-in follows this rule too, so that no rung has an easier opponent.
    """
    eagerness = {"relocate": 2.0, "decoy": 1.5, "corrupt": 1.0, "wait": 1.0}

    def appeal(move: Move) -> float:
        return eagerness[move.action] * roll(f"{threat.turn} {list(threat.lead)} {move}")

    return obvious_move(threat) or max(threat.legal, key=appeal)


def default_move(game: Game) -> Move:
    """What is played for a side whose model gave no legal move."""
    return Move("retreat", PLACES[0]) if game.to_move == HARRY else voldemorts_move(game.threat())


def roll(words: str) -> float:
    """A number from 0 up to 1. The same words give the same one in every process."""
    return int.from_bytes(blake2b(words.encode(), digest_size=6).digest()) / 2**48
