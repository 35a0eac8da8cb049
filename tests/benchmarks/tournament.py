"""Games a second, through `Agent` and on the fast path: python -m tests.benchmarks.tournament"""

import time

from helpers.horcrux import RUNGS, Match
from helpers.models import stand_in

SEEDS = range(20_000, 20_020)


def timed(design, model):
    start = time.process_time()
    outcomes = [Match(design, seed, model).play().outcome() for seed in SEEDS]
    return outcomes, len(SEEDS) / (time.process_time() - start)


def microseconds_a_turn(already_played):
    """On the naive rung, whose history grows."""
    matches = [Match(RUNGS["naive"], seed).play(already_played) for seed in range(200)]
    matches = [match for match in matches if not match.game.over]
    start = time.process_time()
    for match in matches:
        match.step()
    return (time.process_time() - start) / len(matches) * 1e6


if __name__ == "__main__":
    print(f"{'games a CPU second':18} {'Agent':>7} {'fast':>7} {'ratio':>7}")
    for rung in ("naive", "published", "best"):
        Match(RUNGS[rung], 0, stand_in()).play()  # Leave imports and caches out of the timing.
        (slow, slow_rate), (fast, fast_rate) = (timed(RUNGS[rung], m) for m in (stand_in(), None))
        assert slow == fast, "the two paths played different games"
        print(f"{rung:18} {slow_rate:7.1f} {fast_rate:7.1f} {fast_rate / slow_rate:7.1f}")
    for turn in (15, 30, 45):
        print(f"fast path, naive, turn {turn}: {microseconds_a_turn(turn - 1):.0f} microseconds")
