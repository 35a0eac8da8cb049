"""Pictures of where requests went."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from helpers import kit
from helpers.inbox.desk import Attempt, Team
from helpers.inbox.report import confusion
from helpers.inbox.tasks import NOBODY


def draw_route(team: Team, attempts: Sequence[Attempt]) -> kit.Picture:
    """The desk, with the path that one request took."""
    edges = [("router", name) for name in [*team, NOBODY]] + [(name, "reviewer") for name in team]
    path = []
    for attempt in attempts:
        path += ["router", attempt.route.choice] + ["reviewer"] * bool(attempt.draft)
    return kit.draw_diagram(edges, path)


def draw_confusion(routes: Mapping[str, pd.DataFrame]) -> kit.Picture:
    """A confusion matrix for each of the tables that `route_all` made."""
    figure = kit.picture("tasks by label and by choice", width=4.4 * len(routes), height=3.5)
    for ax, name in zip(figure.subplots(1, len(routes), squeeze=False)[0], routes, strict=True):
        counts = confusion(routes[name])
        values = counts.to_numpy()
        ax.imshow(values, cmap="Blues", vmin=0, aspect="auto")
        for (row, column), count in np.ndenumerate(values):
            colour = "white" if count > values.max() / 2 else "black" if count else "grey"
            ax.text(column, row, str(count), ha="center", va="center", color=colour)
        ax.set_xticks(range(len(counts)), counts.columns, rotation=30, ha="right")
        ax.set_yticks(range(len(counts)), counts.index)
        ax.set(xlabel="choice", ylabel="label")
        ax.set_title(f"{name}: number of tasks")
    return figure
