"""The designs that the lessons build, by name."""

from collections.abc import Sequence
from dataclasses import replace

from helpers.horcrux import tuned
from helpers.horcrux.beliefs import BeliefMap
from helpers.horcrux.bill import cached_usd
from helpers.horcrux.boundary import brief
from helpers.horcrux.design import Design
from helpers.horcrux.solver import Option, expected_bits, is_close, legal_moves
from helpers.horcrux.tracker import Tracker
from helpers.horcrux.voldemort import obvious_move, scheme


def never(options: Sequence[Option]) -> bool:
    return False


NAIVE = Design()
_pruned = replace(NAIVE, solver=legal_moves)
_mapped = replace(_pruned, belief=BeliefMap, tactics=tuned.MAP_TACTICS)
_heuristic = replace(_mapped, heuristics=obvious_move)
PUBLISHED = replace(_heuristic, boundary=brief)
_tracked = replace(PUBLISHED, belief=Tracker, tactics=tuned.TRACKER_TACTICS)
_informed = replace(_tracked, worth=expected_bits, tactics=tuned.INFORMATION_TACTICS)
_gated = replace(_informed, ask_when=is_close)
BEST = replace(_gated, constrained=True)
NO_MODEL = replace(BEST, ask_when=never, heuristics=scheme, tactics=tuned.NO_MODEL_TACTICS)

RUNGS = {
    "naive": NAIVE,
    "naive_cached": replace(NAIVE, pricing=cached_usd),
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

# Anannya Roy Chowdhury's figures, from another implementation of the game on a real model.
REPORTED = {
    "dollars a game": ("$1.95", "$0.35"),
    "seconds a turn": ("12", "3"),
    "games won": ("23%", "52%"),
    "turns timed out": ("18%", "under 3%"),
    "replies rejected": ("15%", "under 3%"),
    "dollars a year": ("$588,000", "$102,000"),
}
