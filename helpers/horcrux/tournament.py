"""Many games on the stand-in, with the same seeds for every design."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import partial

from helpers.errors import CourseError
from helpers.horcrux.design import Design
from helpers.horcrux.match import Match, Outcome
from helpers.horcrux.results import Results
from helpers.horcrux.skills import DEFAULT_PLAYER, Player

MOST_GAMES = 20_000
BATCH = 20  # Games to a task: enough to outweigh sending it to another process.


def tournament(
    design: Design,
    seeds: Sequence[int],
    player: Player = DEFAULT_PLAYER,
    executor: Executor | None = None,
    on_games: Callable[[int], object] = lambda finished: None,
) -> Results:
    """Play each seed once. `on_games` hears of each batch of finished games."""
    if not 1 <= len(seeds) <= MOST_GAMES:
        raise CourseError(f"A tournament has from 1 to {MOST_GAMES:,} games, not {len(seeds):,}.")
    batches = [seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH)]
    play = partial(_play, design, player)
    outcomes: list[Outcome] = []
    for batch in executor.map(play, batches) if executor else map(play, batches):
        outcomes += batch
        on_games(len(batch))
    return Results(outcomes)


def _play(design: Design, player: Player, seeds: Iterable[int]) -> list[Outcome]:
    return [Match(design, seed, player=player).play().outcome() for seed in seeds]
