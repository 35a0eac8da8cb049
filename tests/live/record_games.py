"""Record a real model's games of Horcrux Hunt.

It asks only for what data/recordings lacks, so stop it at any time and run it again. With the MODEL
"recorded" it asks for nothing, and reports the games that are whole.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice

from helpers.horcrux.results import Results, recorded_game, whole_games
from helpers.paths import RECORDINGS
from tests.store_outputs import RECORDING

GAMES = {"best": 30, "naive": 2, "thrifty": 2, "published": 30}


def record(model, rung, seed):
    os.environ["COURSE_RECORD_FROM"] = model
    recorded_game(rung, seed)


def describe(games):
    results = Results(games)
    return (
        f"{results!r}; {results.calls.value:.1f} calls a game, {results.reply_tokens.value:.0f} "
        f"tokens a reply, {results.rejected.value:.0%} rejected"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("rungs", metavar="RUNG", nargs="*", help=f"of {', '.join(GAMES)}")
    parser.add_argument("--at-once", type=int, default=1, help="games, if the server has the slots")
    args = parser.parse_args()
    if not {*args.rungs} <= {*GAMES}:
        parser.error(f"The rungs are {', '.join(GAMES)}.")
    os.environ.update(RECORDING, COURSE_RECORD_FROM="")
    for rung in args.rungs or GAMES:
        if args.model != "recorded":
            with ProcessPoolExecutor(args.at_once) as pool:
                list(pool.map(partial(record, args.model, rung), range(GAMES[rung])))
        is_begun = (RECORDINGS / f"horcrux_{rung}.jsonl").exists()
        games = list(islice(whole_games(rung), GAMES[rung])) if is_begun else []
        print(f"{rung}: {describe(games) if games else 'no whole game'}", flush=True)
