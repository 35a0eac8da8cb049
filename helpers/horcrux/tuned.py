"""Tactics for each belief, all found by one search: python -m tests.benchmarks.tune_horcrux"""

from helpers.horcrux.solver import Tactics

LAST_SIGNAL_TACTICS = Tactics(
    attack_at=0.35,
    last_attacks_at=0.95,
    rush=5,
    ally=0.5,
    investigate=0.0,
    fortify=2.0,
    retreat=1.5,
)
MAP_TACTICS = Tactics(
    attack_at=0.5, last_attacks_at=0.6, rush=5, ally=1.0, investigate=0.0, fortify=1.0, retreat=1.5
)
TRACKER_TACTICS = Tactics(
    attack_at=0.35,
    last_attacks_at=0.95,
    rush=20,
    ally=1.0,
    investigate=0.0,
    fortify=1.5,
    retreat=1.5,
)
INFORMATION_TACTICS = Tactics(
    attack_at=0.35,
    last_attacks_at=0.8,
    rush=10,
    ally=0.5,
    investigate=1.0,
    fortify=3.0,
    retreat=1.5,
)
NO_MODEL_TACTICS = Tactics(
    attack_at=0.35,
    last_attacks_at=0.8,
    rush=10,
    ally=0.5,
    investigate=0.5,
    fortify=1.5,
    retreat=1.5,
)
