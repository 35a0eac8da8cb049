"""The pictures of lessons 09 to 11."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from math import ceil
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from helpers.horcrux.beliefs import Belief
from helpers.horcrux.bill import Charge
from helpers.horcrux.calibration import Band
from helpers.horcrux.match import Match
from helpers.horcrux.results import Results
from helpers.horcrux.rules import HARRY, PLACES, REGIONS, VOLDEMORT
from helpers.kit.pictures import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALE,
    RED,
    SKY,
    Picture,
    canvas,
    picture,
)

LINES: dict[str, dict[str, Any]] = {
    HARRY: {"color": BLUE},
    VOLDEMORT: {"color": ORANGE, "linestyle": "--"},
}
DOLLARS = "dollars a game (stand-in: estimated at Claude Sonnet prices)"
SPOT = {place: (n // 3, n % 3) for n, place in enumerate(PLACES)}


def running_bill(match: Match, agent: str) -> list[float]:
    """The agent's dollars so far, before turn 1 and after each turn."""
    own = [charge for charge in match.charges if charge.agent == agent]
    turns = range(match.outcome().turns + 1)
    return [match.design.pricing([c for c in own if c.turn <= turn]) for turn in turns]


def draw_board(match: Match, belief: Belief, reveal: bool = False) -> Picture:
    figure = picture("the map with each place's chance, and the bill so far", 9, 3.5, layout=None)
    _draw_map(figure.add_axes((0.005, 0.08, 0.68, 0.84)), match, belief, reveal)
    ax = figure.add_axes((0.77, 0.15, 0.215, 0.75))
    turns = match.outcome().turns
    for agent, style in LINES.items():
        ax.plot(running_bill(match, agent), label=agent, **style)
    end = 10 * max(ceil(turns / 10), 1)  # In steps, so that the axis does not move on every turn.
    ax.set(xlim=(0, end), xticks=[0, end // 2, end], xlabel="turn", ylabel="dollars (estimated)")
    ax.set_ylim(0, max(ax.get_ylim()[1] * 1.35, 0.001))
    ax.locator_params(axis="y", nbins=4)
    ax.set_title(f"Bill: ${match.outcome().usd:.4f}", y=1)
    ax.legend(loc="upper left", fontsize=9)
    return figure


def _draw_map(ax: Axes, match: Match, belief: Belief, reveal: bool) -> None:
    game = match.game
    ax.set(xlim=(-0.5, 4.5), ylim=(2.62, -0.5))
    ax.set_axis_off()
    for column, (region, places) in enumerate(REGIONS.items()):
        warded = places[0] in game.status().warded
        ax.axvspan(column - 0.48, column + 0.48, color="#CDEBDD" if warded else PALE, zorder=0)
        ax.text(column, -0.55, region + " (ward)" * warded, ha="center", weight="bold", size=9)
    chances = [belief.chance((place,)) for place in PLACES]
    sizes = [15 + 800 * chance for chance in chances]
    ax.scatter([x for x, _ in SPOT.values()], [y for _, y in SPOT.values()], sizes, SKY)
    for place, chance in zip(PLACES, chances, strict=True):
        x, y = SPOT[place]
        ax.text(x, y + 0.4, f"{place} {chance:.0%}", ha="center", size=7.5)
    last = [move.place for actor, move in game.moves if actor == HARRY][-1:]
    marks = [(last, "<", INK, 0.33, "Harry's last move")]
    if reveal or game.over:
        marks += [(game.horcruxes, "*", RED, 0, "Horcrux"), (game.decoys, "x", INK, 0, "decoy")]
    for places_marked, marker, colour, shift, label in marks:
        xs, ys = ([SPOT[place][axis] for place in places_marked] for axis in (0, 1))
        ax.scatter([x + shift for x in xs], ys, 90, colour, marker=marker, label=label)
    ax.scatter([], [], 90, SKY, label="chance of a Horcrux")
    ax.legend(loc="upper left", bbox_to_anchor=(0, 0.01), ncols=4, fontsize=9, handletextpad=0.1)


def draw_context(charges: Sequence[Charge]) -> Picture:
    figure, ax = canvas(None, "input tokens of each call, by turn", height=3.2)
    for agent, style in LINES.items():
        own = [(c.turn, c.input_tokens) for c in charges if c.agent == agent and not c.rejected]
        ax.plot([turn for turn, _ in own], [n for _, n in own], label=agent, **style)
    rejected = [charge for charge in charges if charge.rejected]
    spots = [c.turn for c in rejected], [c.input_tokens for c in rejected]
    ax.plot(*spots, "x", color=INK, label="reply rejected")
    ax.set(xlabel="turn", ylabel="input tokens in one call", ylim=(0, None))
    ax.legend()
    return figure


def draw_shares(parts: Mapping[str, float], label: str, spec: str = ".2f") -> Picture:
    """A bar for each part of a whole, with its amount and its share."""
    figure, ax = canvas(None, label, height=0.9 + 0.38 * len(parts))
    total = sum(parts.values()) or 1
    bars = ax.barh(list(parts), list(parts.values()), 0.6, color=BLUE)
    ax.bar_label(
        bars, [f"{part:{spec}} ({part / total:.0%})" for part in parts.values()], padding=4
    )
    ax.set(xlabel=label, xlim=(0, 1.22 * max(parts.values()) or 1))
    ax.invert_yaxis()
    return figure


def draw_modules() -> Picture:
    figure, ax = canvas(None, "six free modules, and two paid ones beyond a boundary", height=2.2)
    ax.set(xlim=(-0.6, 4.7), ylim=(1.6, -1))
    ax.set_axis_off()
    free = ("engine", "solver", "beliefs", "validator", "saved games", "metrics")
    boxes = {name: (n % 3 * 0.9, n // 3, PALE, INK) for n, name in enumerate(free)}
    boxes |= {name: (4.1, n, BLUE, "white") for n, name in enumerate((HARRY, VOLDEMORT))}
    for name, (x, y, fill, ink) in boxes.items():
        ax.barh(y, 0.8, 0.7, x - 0.4, color=fill)
        ax.text(x, y, name, color=ink, ha="center", va="center")
    for left, width in ((-0.48, 2.76), (3.62, 0.96)):
        ax.barh(0.5, width, 1.95, left, fill=False, edgecolor=GREY)
    for level, label, start, end in ((0.3, "a briefing", 2.3, 3.6), (0.9, "a move", 3.6, 2.3)):
        ax.annotate("", (end, level), (start, level), arrowprops={"arrowstyle": "->", "color": INK})
        ax.text(2.95, level - 0.12, label, ha="center")
    for x, title in ((0.9, "free: plain code"), (4.1, "paid: a model")):
        ax.text(x, -0.65, title, ha="center", weight="bold")
    return figure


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


def draw_against(chosen: Results, baseline: Results) -> Picture:
    """The chosen design's cost and wins beside the naive game's."""
    figure = picture("cost and wins of your choice and of the naive game", 8, 1.7, layout=None)
    left = figure.add_axes((0.12, 0.3, 0.38, 0.65))
    right = figure.add_axes((0.57, 0.3, 0.39, 0.65))
    for ax, pair in (
        (left, (chosen.usd, baseline.usd)),
        (right, (chosen.win_rate, baseline.win_rate)),
    ):
        errors = [[e.value - e.low for e in pair], [e.high - e.value for e in pair]]
        ax.barh([0, 1], [e.value for e in pair], 0.6, xerr=errors, color=[BLUE, GREY])
    left.set(xlabel="dollars a game (estimated)", xlim=(0, 1.3 * baseline.usd.value))
    left.set_yticks([0, 1], ["your choice", "naive"])
    right.set(xlabel="games won, with 95% interval", xlim=(0, 1), yticks=[])
    right.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def draw_calibration(beliefs: Mapping[str, Sequence[Band]], fewest: int = 30) -> Picture:
    figure, ax = canvas(None, "chance given against how often a Horcrux was there", 4, width=5.5)
    ax.plot([0, 1], [0, 1], ":", color=GREY, label="perfectly calibrated")
    for (name, bands), marker in zip(beliefs.items(), "os^D", strict=False):
        shown = [band for band in bands if band.forecasts >= fewest]
        ax.plot([b.said for b in shown], [b.true for b in shown], marker=marker, label=name)
    ax.set(xlabel="chance that the belief gave", ylabel="how often a Horcrux was there")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="upper left")
    return figure


def draw_bits(bits: Callable[[float, float], float], accuracy: float) -> Picture:
    figure = picture("what one look is expected to teach", 6, 2.8, layout=None)
    ax = figure.add_axes((0.12, 0.18, 0.84, 0.76))
    chances = [percent / 100 for percent in range(101)]
    for right, colour, style in ((1.0, GREY, ":"), (accuracy, BLUE, "-")):
        label = f"right {right:.0%} of the time"
        ax.plot(
            chances, [bits(chance, right) for chance in chances], style, color=colour, label=label
        )
    ax.set(xlabel="chance of a Horcrux before the look", ylabel="expected bits", ylim=(0, 1.25))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="upper center", ncols=2)
    return figure


def draw_frontier(results: Mapping[str, Results]) -> Picture:
    """Cost against wins. The scale is logarithmic but for the stretch that holds zero."""
    figure, ax = canvas(None, "cost against win rate for each design", height=4.6, width=9)
    for name, result in results.items():
        cost, (rate, low, high) = result.usd.value, result.win_rate
        colour = BLUE if cost else INK
        ax.errorbar(cost, rate, [[rate - low], [high - rate]], color=colour, alpha=0.3)
        ax.plot(cost, rate, "o", color=colour)
        ax.annotate(name, (cost, rate), (5, 3), textcoords="offset points", size=9, rotation=25)
    ax.set_xscale("symlog", linthresh=0.001, linscale=0.4)
    ax.set(xlabel=f"{DOLLARS}, log scale", ylabel="games won, with 95% interval", ylim=(0.2, 1))
    ax.set_xlim(-0.0004, 2.5 * max(result.usd.value for result in results.values()))
    ax.xaxis.set_major_formatter(StrMethodFormatter("${x:g}"))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return figure
