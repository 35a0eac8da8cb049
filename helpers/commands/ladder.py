"""Play Horcrux Hunt on every rung of the ladder, on the stand-in, and print the table."""

import argparse
import json
import os
import sys
from contextlib import ExitStack
from math import isnan
from typing import Any
lazy from concurrent.futures import ProcessPoolExecutor
lazy from multiprocessing import get_context

from helpers.errors import CourseError
lazy from helpers.horcrux.designs import PUBLISHED, RUNGS
lazy from helpers.horcrux.results import Results, tournament

GAMES_WORTH_A_WORKER = 100  # A new process takes seconds to import the SDK.
BASIS = """\
Stand-in model, at Claude Sonnet list prices; nothing was spent. Brackets are 95% intervals.
Dollars rest on replies of about 100 tokens, except in thrifty and best.
Wins, rejections and seconds rest on assumptions too."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--games", type=int, default=200, help="games on each rung (default: 200)")
    parser.add_argument("--seed", type=int, default=0, help="the first game's seed (default: 0)")
    parser.add_argument("--workers", type=int, help="processes (default: by cores and games)")
    parser.add_argument("--json", action="store_true", help="print a list of rows as JSON")


def run(args: argparse.Namespace) -> None:

    if args.workers is not None and not 1 <= args.workers <= 61:  # The most that Windows allows.
        raise CourseError(f"--workers is from 1 to 61, not {args.workers}.")
    workers = args.workers or min(
        os.process_cpu_count() or 1, args.games // GAMES_WORTH_A_WORKER, 8
    )
    seeds, played = range(args.seed, args.seed + args.games), 0

    def show_progress(games: int) -> None:
        nonlocal played
        played += games
        if sys.stderr.isatty():
            done = played / (len(seeds) * len(RUNGS))
            bar = f"[{'#' * int(done * 30):30}] {done:.0%}" if done < 1 else " " * 40
            print(bar, end="\r", file=sys.stderr)

    with ExitStack() as stack:
        pool = ProcessPoolExecutor(workers, get_context("spawn")) if workers > 1 else None
        if pool:
            stack.callback(pool.shutdown, cancel_futures=True)
        published = tournament(PUBLISHED, seeds, executor=pool, on_games=show_progress)
        rows = []
        for rung, design in RUNGS.items():
            results = published
            if design != PUBLISHED:
                results = tournament(design, seeds, executor=pool, on_games=show_progress)
            rows.append((_row if args.json else _cells)(rung, results, published))
    print(json.dumps(rows) if args.json else f"{_table(rows)}\n\n{BASIS}")


def _row(rung: str, results: Results, published: Results) -> dict[str, Any]:
    row: dict[str, Any] = {"rung": rung}
    for name, estimate in {
        "usd_per_game": results.usd,
        "win_rate": results.win_rate,
        "gain_over_published": results.gain_over(published),
        "model_share": results.model_share,
        "calls_per_game": results.calls,
        "tokens_per_game": results.tokens,
        "rejected_share": results.rejected,
        "seconds_per_turn": results.seconds(),
        "timeout_share": results.timeouts(),
    }.items():
        ends = [None if isnan(end) else end for end in (estimate.low, estimate.high)]
        row |= {name: estimate.value, f"{name}_interval": ends}
    return row | {"wins": results.wins}


def _cells(rung: str, results: Results, published: Results) -> dict[str, Any]:
    return {
        "rung": rung,
        "$ a game": f"{results.usd.value:.4f}",
        "calls": f"{results.calls.value:.1f}",
        "won": f"{results.win_rate:.0%}",
        "against published": f"{results.gain_over(published):+.0%}",
        "model share": f"{results.model_share.value:.0%}",
        "rejected": f"{results.rejected.value:.0%}",
        "s a turn": f"{results.seconds().value:.1f}",
    }


def _table(rows: list[dict[str, Any]]) -> str:
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        "  ".join([rung.ljust(first), *map(str.rjust, cells, widths, strict=True)])
        for rung, *cells in lines
    )
