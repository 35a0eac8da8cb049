"""The course's pictures: the kit's, a swarm's turns, and what loop detection does to them."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from strands.multiagent import Swarm

from helpers.kit import (
    Panel,
    Picture,
    draw_cost,
    draw_diagram,
    draw_run,
    draw_timeline,
    draw_topology,
    explore,
    picture,
    step_through,
)
from helpers.kit.pictures import BLUE, GREEN, INK, PALE, RED, SKY, YELLOW, fitted
from helpers.kit.topology import read_diagram

__all__ = [
    "Panel",
    "Picture",
    "draw_cost",
    "draw_detection",
    "draw_diagram",
    "draw_run",
    "draw_timeline",
    "draw_topology",
    "draw_turns",
    "explore",
    "picture",
    "step_through",
]

ENDINGS = {
    "loop caught": SKY,
    "loop escapes": YELLOW,
    "good run finishes": PALE,
    "good run killed": RED,
}


def draw_turns(swarm: Swarm) -> Picture:
    """Who held each turn of the latest run, with the detector's last window shaded."""
    run = read_diagram(swarm)
    path, lanes = run.path, list(run.nodes)
    height = 0.9 + run.heading_inches + 0.3 * len(lanes)
    description = run.described("which agent held each turn of a swarm")
    figure = picture(description, height=height, layout=None)
    ax = figure.add_axes((0.12, 0.55 / height, 0.86, 1 - (0.58 + run.heading_inches) / height))
    held = [lanes.index(name) for name in path]
    ax.plot(range(1, len(path) + 1), held, "o-", color=BLUE)
    mark, colour = ("X", RED) if run.problem else ("s", GREEN)
    ax.plot([len(path)] * bool(path), held[-1:], mark, color=colour, markersize=12)
    if 0 < (window := swarm.repetitive_handoff_detection_window) <= len(path):
        ax.axvspan(len(path) - window + 0.5, len(path) + 0.5, color=PALE)
        ax.set_title(f"shaded: the last {window} turns", loc="right", size=9)
    ax.set_yticks(range(len(lanes)), lanes)
    ax.set(xlim=(0.5, swarm.max_handoffs + 0.5), ylim=(len(lanes) - 0.5, -0.5), xlabel="turn")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_title(
        f"{swarm.state.completion_status.name} after {len(path)} turns",
        pad=72 * run.heading_inches - 17,
    )
    ax.text(
        0,
        1.02,
        fitted(run.problem, inches=7),
        transform=ax.transAxes,
        color=RED,
        size=9,
        va="bottom",
    )
    return figure


def endings(sweep: pd.DataFrame, loops: Collection[str]) -> pd.Series[int]:
    """Each row's position in ENDINGS."""
    stopped = sweep["stopped_after"].notna()
    return (~stopped).astype(int).where(sweep["route"].isin(loops), 2 + stopped)


def draw_detection(sweep: pd.DataFrame, loops: Collection[str]) -> Picture:
    """A heat map for each route, from the columns route, window, unique and stopped_after."""
    routes = sweep.assign(ending=endings(sweep, loops)).groupby("route", sort=False)
    description = "which settings catch each loop, and which kill good runs"
    figure = picture(description, width=9, height=5, layout=None)
    figure.subplots_adjust(left=0.07, right=0.99, top=0.87, bottom=0.12, wspace=0.1)
    axes = figure.subplots(1, len(routes), sharey=True, squeeze=False)[0]
    colours = ListedColormap(list(ENDINGS.values()))
    for ax, (route, rows) in zip(axes, routes, strict=True):
        grid = rows.pivot(index="window", columns="unique", values="ending")
        ax.pcolormesh(grid, cmap=colours, vmin=0, vmax=3, edgecolor="white")
        turns = rows.pivot(index="window", columns="unique", values="stopped_after").to_numpy(float)
        for y, x in np.argwhere(~np.isnan(turns)):
            ax.text(
                x + 0.5, y + 0.5, f"{turns[y, x]:.0f}", ha="center", va="center", color=INK, size=8
            )
        ax.set_xticks(np.arange(grid.shape[1]) + 0.5, map(str, grid.columns))
        ax.set_yticks(np.arange(grid.shape[0]) + 0.5, map(str, grid.index))
        ax.set_title(str(route), size=10)
    axes[0].set_ylabel("window (turns)")
    label = "minimum unique agents (a number in a square: the turn after which the run was stopped)"
    figure.supxlabel(label, size=10)
    key = [Patch(color=colour, label=ending) for ending, colour in ENDINGS.items()]
    figure.legend(handles=key, loc="upper center", ncols=len(key))
    return figure
