"""Tactics for each belief, all found by one search: python -m tests.benchmarks.tune_horcrux"""

from helpers.horcrux.solver import Tactics

TUNING_SEEDS = range(900_000, 901_000)

LAST_SIGNAL_TACTICS = Tactics()
MAP_TACTICS = Tactics()
TRACKER_TACTICS = Tactics()
INFORMATION_TACTICS = Tactics()
NO_MODEL_TACTICS = Tactics()
