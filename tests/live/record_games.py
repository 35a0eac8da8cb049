"""Record a real model's games of Horcrux Hunt: python -m tests.live.record_games MODEL [RUNG ...]

It asks only for what data/recordings lacks, so stop it at any time and run it again. With the MODEL
"recorded" it asks for nothing, and reports the games that are whole.
"""

import os
import sys
from itertools import islice

from helpers.horcrux.results import Results, whole_games
from helpers.paths import RECORDINGS
from tests.store_outputs import RECORDING

GAMES = {"best": 30, "naive": 2, "thrifty": 2, "published": 30}


def play(rung, record_from=""):
    os.environ.update(RECORDING, COURSE_RECORD_FROM=record_from)
    return list(islice(whole_games(rung), GAMES[rung]))


def describe(games):
    results = Results(games)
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
            play(rung, record_from=model)
        is_begun = (RECORDINGS / f"horcrux_{rung}.jsonl").exists()
        games = play(rung) if is_begun else []  # A replay is priced as Claude Sonnet.
        print(f"{rung}: {describe(games) if games else 'no whole game'}", flush=True)
