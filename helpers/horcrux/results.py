"""What a tournament shows, with 95% intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum, isnan, nan, sqrt
from typing import NamedTuple

from helpers.errors import CourseError
from helpers.horcrux.match import Outcome
from helpers.models import Timing

Z = 1.96
GAMES_A_YEAR = 300_000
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
    outcomes: Sequence[Outcome]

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

    def gain_over(self, other: "Results") -> Estimate:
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
