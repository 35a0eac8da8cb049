"""The pictures and tables of lessons 09 to 11."""

from collections.abc import Mapping
from itertools import pairwise
from math import ceil
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from helpers.errors import CourseError
from helpers.horcrux.beliefs import Belief
from helpers.horcrux.designs import ESTIMATE, cached_usd
from helpers.horcrux.game import HARRY, PLACES, REGIONS, VOLDEMORT
from helpers.horcrux.match import Match
from helpers.horcrux.results import Results
from helpers.kit.pictures import BLUE, GREEN, INK, ORANGE, PALE, RED, SKY, Picture, canvas, picture

LINES: dict[str, dict[str, Any]] = {
    HARRY: {"color": BLUE},
    VOLDEMORT: {"color": ORANGE, "linestyle": "--"},
}
DOLLARS = "dollars a game (stand-in: estimated at Claude Sonnet prices)"
SPOT = {place: (n // 3, n % 3) for n, place in enumerate(PLACES)}


def results_table(results: Mapping[Any, Results], *names: Any) -> pd.DataFrame:
    """A row for each name, or for all the results. Brackets are 95% intervals."""
    if missing := [name for name in names if name not in results]:
        raise CourseError(f"There are no results for {missing[0]!r}. Run the cell that plays it.")
    rows = {
        name: {
            "dollars a game": f"{results[name].usd:.4f}",
            "turns": f"{results[name].turns.value:.0f}",
            "calls": f"{results[name].calls.value:.0f}",
            "Harry's turns by model": f"{results[name].model_share.value:.0%}",
            "replies rejected": f"{results[name].rejected.value:.0%}",
            "games won": f"{results[name].win_rate:.0%}",
        }
        for name in names or results
    }
    return pd.DataFrame.from_dict(rows, orient="index")


def running_bill(match: Match, agent: str) -> list[float]:
    """The agent's dollars so far, before turn 1 and after each turn."""
    own = [charge for charge in match.charges if charge.agent == agent]
    turns = range(match.outcome().turns + 1)
    return [match.design.usd([c for c in own if c.turn <= turn]) for turn in turns]


def draw_board(match: Match, belief: Belief, reveal: bool = False) -> Picture:
    """Narrow enough to be read in a window 900 pixels wide, beside the file browser."""
    description = "the map with each place's chance, and this game's dollars by turn"
    figure = picture(description, 6.4, 4.5, layout=None)
    _draw_map(figure.add_axes((0.005, 0.39, 0.99, 0.55)), match, belief, reveal)
    ax = figure.add_axes((0.13, 0.1, 0.56, 0.2))
    for agent, style in LINES.items():
        ax.plot(running_bill(match, agent), label=agent, **style)
    # In steps, so that the axis does not move on every turn.
    end = 10 * max(ceil(match.outcome().turns / 10), 1)
    ax.set(xlim=(0, end), xticks=[0, end // 2, end], xlabel="turn", ylabel="dollars")
    ax.set_ylim(0, max(ax.get_ylim()[1], 0.001))
    ax.locator_params(axis="y", nbins=3)
    title = "This game"
    if all(ESTIMATE in charge.basis for charge in match.charges):
        title += ", if cached" if match.design.pricing is cached_usd else ", estimated"
    ax.legend(title=title, loc="center left", bbox_to_anchor=(1.03, 0.5), alignment="left")
    return figure


def _draw_map(ax: Axes, match: Match, belief: Belief, reveal: bool) -> None:
    game = match.game
    ax.set(xlim=(-0.5, 4.5), ylim=(2.62, -0.4))
    ax.set_axis_off()
    for column, (region, places) in enumerate(REGIONS.items()):
        warded = places[0] in game.status().warded
        ax.axvspan(column - 0.49, column + 0.49, color="#CDEBDD" if warded else PALE, zorder=0)
        ax.text(column, -0.46, region, ha="center", weight="bold", size=11)
        ax.text(column - 0.46, -0.22, "ward" * warded, style="italic", size=9)
    chances = [belief.chance((place,)) for place in PLACES]
    sizes = [15 + 600 * chance for chance in chances]
    ax.scatter([x for x, _ in SPOT.values()], [y for _, y in SPOT.values()], sizes, SKY)
    for place, chance in zip(PLACES, chances, strict=True):
        x, y = SPOT[place]
        ax.text(x, y + 0.44, place, ha="center", size=10.5)
        ax.text(x + 0.47, y + 0.06, f"{chance:.0%}", ha="right", size=9.5)
    last = [move.place for actor, move in game.moves if actor == HARRY][-1:]
    marks = [(last, ">", INK, -0.27, "Harry's last move")]
    if reveal or game.over:
        marks += [(game.horcruxes, "*", RED, 0, "Horcrux"), (game.decoys, "x", INK, 0, "decoy")]
    for places_marked, marker, colour, shift, label in marks:
        xs, ys = ([SPOT[place][axis] for place in places_marked] for axis in (0, 1))
        ax.scatter([x + shift for x in xs], ys, 90, colour, marker=marker, label=label)
    ax.scatter([], [], 90, SKY, label="chance of a Horcrux")
    ax.legend(loc="upper left", bbox_to_anchor=(0, 0.02), ncols=4, handletextpad=0, columnspacing=1)


def waterfall(costs: Mapping[str, float]) -> list[tuple[str, float, float]]:
    """(label, where the bar starts, its signed length): the first total, each step, the last."""
    (first, start), *_, (_, end) = costs.items()
    steps = [(name, a, b - a) for (_, a), (name, b) in pairwise(costs.items())]
    return [(first, 0.0, start), *steps, ("what is left", 0.0, end)]


def draw_waterfall(results: Mapping[str, Results]) -> Picture:
    labels, starts, lengths = zip(
        *waterfall({name: result.usd.value for name, result in results.items()}), strict=True
    )
    figure, ax = canvas(None, "what each rung adds to or takes off the bill", height=3.2)
    steps = lengths[1:-1]
    colours = [BLUE, *(RED if step > 0 else GREEN for step in steps), BLUE]
    ax.barh(labels, lengths, 0.6, starts, color=colours)
    texts = [f"${lengths[0]:.2f}", *(f"{step:+.2f}" for step in steps), f"${lengths[-1]:.2f}"]
    ends = [max(start, start + length) for start, length in zip(starts, lengths, strict=True)]
    for row, (end, text) in enumerate(zip(ends, texts, strict=True)):
        ax.annotate(text, (end, row), (4, 0), textcoords="offset points", va="center")
    ax.set(xlabel=DOLLARS, xlim=(0, 1.1 * max(ends)))
    ax.invert_yaxis()
    return figure


def draw_frontier(results: Mapping[str, Results], height: float = 4.6) -> Picture:
    """Cost against wins. The scale is logarithmic but for the stretch that holds zero."""
    figure, ax = canvas(None, "cost against win rate for each design", height, width=9)
    for name, result in results.items():
        cost, (rate, low, high) = result.usd.value, result.win_rate
        colour = BLUE if cost else INK
        ax.errorbar(cost, rate, [[rate - low], [high - rate]], color=colour, alpha=0.3)
        ax.plot(cost, rate, "o", color=colour)
        ax.annotate(name, (cost, rate), (5, 3), textcoords="offset points", size=9, rotation=25)
    ax.set_xscale("symlog", linthresh=0.001, linscale=0.4)
    ax.set(xlabel=f"{DOLLARS}, log scale", ylabel="games won, with 95% interval", ylim=(0, 1))
    costs = [result.usd.value for result in results.values()]
    ax.set_xlim(min(0.05, min(costs) / 2) or -0.0004, 2.5 * max(0.001, *costs))
    ax.xaxis.set_major_formatter(StrMethodFormatter("${x:g}"))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return figure
