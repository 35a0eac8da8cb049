"""Pictures of how an inbox was handled."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from helpers.kit import Meter, Picture, draw_diagram, picture
from helpers.kit.pictures import BLUE, GREY, INK, ORANGE


def draw_route(specialists: Sequence[str], meter: Meter) -> Picture:
    edges = [edge for name in specialists for edge in [("supervisor", name), (name, "reviewer")]]
    return draw_diagram(edges, [call.agent for call in meter.calls])


def draw_confusion(counts: pd.DataFrame) -> Picture:
    figure = picture("tasks by label and by who answered them", width=5.6, height=3.6)
    ax = figure.subplots()
    values = counts.to_numpy()
    ax.imshow(values, cmap="Blues", vmin=0, aspect="auto")
    for (row, column), count in np.ndenumerate(values):
        colour = "white" if count > values.max() / 2 else INK if count else GREY
        ax.text(column, row, str(count), ha="center", va="center", color=colour)
    ax.set_xticks(range(len(counts)), counts.columns)
    ax.set_yticks(range(len(counts)), counts.index)
    ax.set(xlabel="answered by", ylabel="label", title="Number of tasks")
    return figure


def draw_threshold(sweep: pd.DataFrame, threshold: float) -> Picture:
    """Accuracy against cost at every threshold, with the one nearest to `threshold` marked."""
    figure = picture("accuracy against cost as the threshold rises", layout=None)
    ax = figure.add_axes((0.1, 0.17, 0.87, 0.72))
    here = sweep.iloc[np.abs(sweep.index.to_numpy() - threshold).argmin()]
    ax.plot(sweep["usd_per_100"], sweep["accuracy"], "o-", color=BLUE, markersize=4)
    ax.plot(here["usd_per_100"], here["accuracy"], "D", color=ORANGE, markersize=10)
    ax.set_ylim(sweep["accuracy"].min() - 0.1, min(sweep["accuracy"].max() + 0.1, 1.02))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_title(
        f"Below {threshold:.2f}: unsure of {here['unsure']:.0f} tasks, "
        f"{here['accuracy']:.0%} right, ${here['usd_per_100']:.2f} for 100 tasks"
    )
    ax.set(xlabel="dollars for 100 tasks (stand-in: estimated)", ylabel="tasks handled right")
    return figure


def draw_bills(tables: Mapping[str, pd.DataFrame]) -> Picture:
    """A bar for each design in each of the tables that `compare` made."""
    bills = pd.DataFrame({name: table["usd_per_100"] for name, table in tables.items()})
    figure = picture("the bill of each design", height=1.1 + 0.3 * bills.size)
    ax = figure.subplots()
    rows, height = np.arange(len(bills)), 0.8 / len(tables)
    for number, name in enumerate(tables):
        bars = ax.barh(rows + number * height, bills[name], height, label=name)
        ax.bar_label(bars, fmt="${:.2f}", padding=4)
    ax.set_yticks(rows + height * (len(tables) - 1) / 2, bills.index)
    ax.set_xlabel("dollars for 100 tasks (stand-in: estimated, at Claude Sonnet prices)")
    ax.margins(x=0.1)
    ax.invert_yaxis()
    ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    return figure


def draw_votes(accuracy: pd.DataFrame) -> Picture:
    """A line for each kind of panel, against its number of voters."""
    figure = picture("accuracy of a vote against the number of voters")
    ax = figure.subplots()
    for panel, style in zip(accuracy, itertools.cycle(["o-", "s--"])):
        ax.plot(accuracy.index, accuracy[panel], style, label=panel)
    ax.set_xticks(accuracy.index)
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set(xlabel="voters (stand-in: simulated slips)", ylabel="tasks routed right", ylim=(0, 1))
    ax.legend(loc="lower right")
    return figure
