"""Horcrux Hunt: the game, the designs that play it, and what they cost."""

from helpers.horcrux.design import Design
from helpers.horcrux.match import Match
from helpers.horcrux.rules import ACTIONS, HARRY, MOVES, PLACES, VOLDEMORT, Move
from helpers.horcrux.rungs import BEST, NAIVE, NO_MODEL, PUBLISHED, RUNGS
from helpers.horcrux.skills import Player
from helpers.horcrux.tournament import tournament

__all__ = [
    "ACTIONS",
    "BEST",
    "HARRY",
    "MOVES",
    "NAIVE",
    "NO_MODEL",
    "PLACES",
    "PUBLISHED",
    "RUNGS",
    "VOLDEMORT",
    "Design",
    "Match",
    "Move",
    "Player",
    "tournament",
]
