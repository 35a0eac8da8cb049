"""Many games of one design, and what they show, with 95% intervals."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import islice
from math import fsum, isnan, nan, sqrt
from typing import NamedTuple

from helpers.errors import CourseError
from helpers.horcrux.designs import Charge, Design, design_of
from helpers.horcrux.match import GameOutcome, Match
from helpers.horcrux.stand_in import DEFAULT_PLAYER, Player
from helpers.kit import Meter
from helpers.models import Timing, course_model, using
from helpers.models.settings import RECORDED
from helpers.models.switch import KERNEL

Z = 1.96
GAMES_A_YEAR = 300_000
MOST_GAMES = 20_000
BATCH = 20  # Games to a task: enough to outweigh sending it to another process.
DEFAULT_TIMING = Timing()


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        if isnan(self.low):  # One game gives no interval.
            return f"{self.value:{spec}}"
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def mean(
    amounts: Sequence[float], counts: Sequence[float] | None = None, floor: float = 0.0
) -> Estimate:
    """Total amount over total count, from one of each a game: turns are not independent."""
    games = len(amounts)
    counts = counts or [1] * games
    if not (total := fsum(counts)):
        return Estimate(0.0, 0.0, 0.0)
    value = fsum(amounts) / total
    if games == 1:
        return Estimate(value, nan, nan)
    squares = fsum((a - value * c) ** 2 for a, c in zip(amounts, counts, strict=True))
    margin = Z * sqrt(squares * games / (games - 1)) / total
    return Estimate(value, max(value - margin, floor), value + margin)


@dataclass(frozen=True, repr=False)
class Results:
    outcomes: Sequence[GameOutcome]

    @property
    def charges(self) -> list[Charge]:
        return [charge for game in self.outcomes for charge in game.charges]

    @property
    def wins(self) -> list[int]:
        return [int(game.won) for game in self.outcomes]

    @property
    def win_rate(self) -> Estimate:
        """Wilson's interval, which stays inside 0 to 1."""
        games = len(self.outcomes)
        rate, weight = sum(self.wins) / games, Z * Z / games
        centre = (rate + weight / 2) / (1 + weight)
        margin = sqrt(weight * (rate * (1 - rate) + weight / 4)) / (1 + weight)
        return Estimate(rate, max(centre - margin, 0.0), min(centre + margin, 1.0))

    @property
    def usd(self) -> Estimate:
        """For a game: both agents, retries included."""
        return mean([game.usd for game in self.outcomes])

    @property
    def turns(self) -> Estimate:
        return mean([game.turns for game in self.outcomes])

    @property
    def calls(self) -> Estimate:
        return mean([len(game.charges) for game in self.outcomes])

    @property
    def tokens(self) -> Estimate:
        games = self.outcomes
        return mean([sum(c.input_tokens + c.output_tokens for c in g.charges) for g in games])

    @property
    def reply_tokens(self) -> Estimate:
        written = [sum(charge.output_tokens for charge in game.charges) for game in self.outcomes]
        return mean(written, [len(game.charges) for game in self.outcomes])

    @property
    def model_share(self) -> Estimate:
        return self._per_turn([game.model_turns for game in self.outcomes])

    @property
    def rejected(self) -> Estimate:
        """The share of replies that the validator turned down."""
        rejected = [sum(charge.rejected for charge in game.charges) for game in self.outcomes]
        return mean(rejected, [len(game.charges) for game in self.outcomes])

    def seconds(self, timing: Timing = DEFAULT_TIMING) -> Estimate:
        return self._per_turn([fsum(timing.of_turns(g.charges, g.turns)) for g in self.outcomes])

    def timeouts(self, timing: Timing = DEFAULT_TIMING) -> Estimate:
        games = (timing.of_turns(game.charges, game.turns) for game in self.outcomes)
        return self._per_turn([sum(turn > timing.timeout for turn in turns) for turns in games])

    def gain_over(self, other: Results) -> Estimate:
        """The difference in win rate, paired seed by seed."""
        if [game.seed for game in self.outcomes] != [game.seed for game in other.outcomes]:
            raise CourseError("A paired comparison needs the same seeds on both sides.")
        gains = [ours - theirs for ours, theirs in zip(self.wins, other.wins, strict=True)]
        return mean(gains, floor=-1)

    def summary(self) -> dict[str, str]:
        return {
            "dollars a game": f"{self.usd:.4f}",
            "seconds a turn": f"{self.seconds():.2f}",
            "games won": f"{self.win_rate:.0%}",
            "turns timed out": f"{self.timeouts():.1%}",
            "replies rejected": f"{self.rejected:.1%}",
            "dollars a year": f"{Estimate(*(usd * GAMES_A_YEAR for usd in self.usd)):,.0f}",
        }

    def _per_turn(self, amounts: Sequence[float]) -> Estimate:
        return mean(amounts, [game.turns for game in self.outcomes])

    def __repr__(self) -> str:
        return f"{len(self.outcomes)} games: ${self.usd.value:.4f} each, {self.win_rate:.0%} won"


def tournament(
    design: Design,
    seeds: Sequence[int],
    player: Player = DEFAULT_PLAYER,
    executor: Executor | None = None,
    on_games: Callable[[int], object] = lambda finished: None,
) -> Results:
    """Play each seed once on the stand-in. `on_games` hears of each batch of finished games."""
    if not 1 <= len(seeds) <= MOST_GAMES:
        raise CourseError(f"A tournament has from 1 to {MOST_GAMES:,} games, not {len(seeds):,}.")
    batches = [seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH)]
    play = partial(_play, design, player)
    outcomes: list[GameOutcome] = []
    for batch in executor.map(play, batches) if executor else map(play, batches):
        outcomes += batch
        on_games(len(batch))
    return Results(outcomes)


def _play(design: Design, player: Player, seeds: Iterable[int]) -> list[GameOutcome]:
    return [Match(design, seed, player=player).play().outcome() for seed in seeds]


def recorded_games(rung: str, games: int) -> Results:
    """Replay a real model's games from seed 0 on, whichever model is chosen."""
    if games < 1:
        raise CourseError("Ask for at least one game.")
    outcomes = list(islice(whole_games(rung), games))
    if len(outcomes) < games:
        raise CourseError(f"The recording of {rung!r} has {len(outcomes)} whole games.")
    return Results(outcomes)


def whole_games(rung: str) -> Iterator[GameOutcome]:
    """Up to the first game that the stand-in would have to finish."""
    for seed in range(MOST_GAMES):
        if not (outcome := recorded_game(rung, seed)):
            return
        yield outcome


def recorded_game(rung: str, seed: int) -> GameOutcome | None:
    KERNEL.new_cell()  # Repeated requests are counted afresh, so games replay in any order.
    match = Match(design_of(rung), seed, course_model(recording=f"horcrux_{rung}"))
    with using(RECORDED), Meter(apart=True) as meter:
        while not match.game.over:
            match.step()
            if any(call.simulated for call in meter.calls):
                return None
    return match.outcome()
