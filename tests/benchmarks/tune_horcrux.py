"""Tune Harry's tactics for each belief: python -m tests.benchmarks.tune_horcrux [RUNG ...]

Every rung gets the same search: one setting at a time over the same values, on the tuning seeds,
until a whole pass changes nothing. It prints what belongs in the strategies' TACTICS.
"""

import sys
from dataclasses import replace
from functools import cache

from helpers.horcrux import RUNGS, tournament
from helpers.horcrux.strategies import Tactics

TUNING_SEEDS = range(900_000, 901_000)
VALUES = {
    "attack_at": (0.2, 0.35, 0.5, 0.65, 0.8),
    "investigate": (0.0, 0.5, 1.0, 2.0),
    "fortify": (0.0, 1.0, 1.5, 2.0, 3.0),
    "ally": (0.0, 0.5, 1.0, 2.0),
    "retreat": (0.0, 1.5),
    "last_attacks_at": (0.4, 0.6, 0.8, 0.95),
    "rush": (2, 5, 10, 20),
}
START = Tactics(0.5, 0.8, 5, 1.0, 1.0, 0.0, 1.5)


def tune(design):
    @cache
    def wins(tactics):
        return sum(tournament(replace(design, tactics=tactics), TUNING_SEEDS).wins)

    best, before = START, None
    while best != before:
        before = best
        for name, values in VALUES.items():
            best = max([best, *(best._replace(**{name: value}) for value in values)], key=wins)
    return best, wins(best) / len(TUNING_SEEDS)


if __name__ == "__main__":
    for rung in sys.argv[1:] or ("pruned", "published", "tracker", "best", "no_model"):
        print(rung, *tune(RUNGS[rung]), flush=True)
