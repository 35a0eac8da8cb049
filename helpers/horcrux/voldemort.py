"""Voldemort's play. It is the same whether code or the stand-in makes it, so no rung is easier."""

from helpers.horcrux.dice import roll
from helpers.horcrux.rules import FOUND, WAIT, Move, Threat

EAGERNESS = {"relocate": 2.0, "decoy": 1.5, "corrupt": 1.0, "wait": 1.0}


def obvious_move(threat: Threat) -> Move | None:
    """The move when there is nothing to think about, or None."""
    if not threat.lead or threat.legal == (WAIT,):
        return WAIT
    for place, contents in threat.lead.items():
        if threat.sure and contents == FOUND and Move("relocate", place) in threat.legal:
            return Move("relocate", place)
    return None


def scheme(threat: Threat) -> Move:
    """The obvious move, or else a weighted draw: a predictable hider is easy to read."""

    def appeal(move: Move) -> float:
        return EAGERNESS[move.action] * roll(f"{threat.turn} {list(threat.lead)} {move}")

    return obvious_move(threat) or max(threat.legal, key=appeal)
