"""Tournaments in a notebook: a progress bar, and tables of the results."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import TypeVar

import ipywidgets as widgets
import pandas as pd
from IPython.display import display

from helpers.horcrux.design import Design
from helpers.horcrux.results import Results
from helpers.horcrux.skills import DEFAULT_PLAYER, Player
from helpers.horcrux.tournament import tournament

Name = TypeVar("Name")
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def measure(
    designs: Mapping[Name, Design | tuple[Design, Player]],
    seeds: Sequence[int],
    executor: Executor | None = None,
) -> dict[Name, Results]:
    """Play every design on the same seeds. Pair one with a `Player` to change the assumptions."""
    games = len(designs) * len(seeds)
    caption = f"{games:,} games on the stand-in, whichever model is chosen. Nothing is spent."
    bar = widgets.IntProgress(max=games)
    box = widgets.HBox([bar, widgets.Label(caption)])
    # A stored notebook keeps only the caption, which is the same on every run.
    display({WIDGET_VIEW: box._repr_mimebundle_()[WIDGET_VIEW], "text/plain": caption}, raw=True)

    def advance(finished: int) -> None:
        bar.value += finished

    results = {}
    for name, entry in designs.items():
        design, player = (entry, DEFAULT_PLAYER) if isinstance(entry, Design) else entry
        results[name] = tournament(design, seeds, player, executor, advance)
    bar.bar_style = "success"
    return results


def compare(results: Mapping[Name, Results], *names: Name) -> pd.DataFrame:
    """A row for each name, or for all the results. Brackets are 95% intervals."""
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
