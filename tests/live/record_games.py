"""Record a real model's games of Horcrux Hunt: python -m tests.live.record_games MODEL [RUNG ...]

It asks only for what data/recordings lacks, so stop it at any time and run it again. With the MODEL
"recorded" it asks for nothing, and reports the games that are whole.
"""

import os
import sys
from contextlib import suppress

from helpers import horcrux, kit
from helpers.errors import CourseError
from helpers.horcrux.results import Results
from tests.store_outputs import RECORDING

GAMES = {"best": 30, "naive": 2, "thrifty": 2, "published": 30}


def whole_games(rung):
    results = None
    with suppress(CourseError, kit.RecordingError):
        for games in range(1, GAMES[rung] + 1):
            results = horcrux.recorded_games(rung, games)
    return results


def describe(results: Results):
    return (
        f"{results!r}; {results.calls.value:.1f} calls a game, {results.reply_tokens.value:.0f} "
        f"tokens a reply, {results.rejected.value:.0%} rejected"
    )


if __name__ == "__main__":
    if len(sys.argv) < 2 or not {*sys.argv[2:]} <= {*GAMES}:
        sys.exit(f"{__doc__}\nThe rungs are {', '.join(GAMES)}.")
    model, *rungs = sys.argv[1:]
    for rung in rungs or GAMES:
        if model != "recorded":
            os.environ.update(RECORDING, COURSE_RECORD_FROM=model)
            horcrux.recorded_games(rung, GAMES[rung])
            del os.environ["COURSE_RECORD_FROM"]
        results = whole_games(rung)
        print(f"{rung}: {describe(results) if results else 'no whole game'}", flush=True)
