"""Run a router over labelled tasks, and score its choices."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

import pandas as pd
from strands.models import Model

from helpers.errors import CourseError
from helpers.inbox.desk import Route, Team
from helpers.inbox.tasks import NOBODY, Task
from helpers.kit import Meter

Router = Callable[[str, Team, Model], Route]
Z_95 = 1.96


def route_all(tasks: Sequence[Task], router: Router, team: Team, model: Model) -> pd.DataFrame:
    """A row for each labelled task. The router is given the task's text alone."""
    rows = []
    for task in filter(lambda task: task.labels, tasks):
        with Meter() as meter:
            route = router(task.text, team, model)
        right = route.choice.lower() in task.labels
        rows.append(
            {
                "task": task.text,
                "label": route.choice if right else task.labels[0],
                **vars(route),
                "right": right,
                "tokens": meter.tokens,
                "usd": meter.usd_or_nan,
                "simulated": any(call.simulated for call in meter.calls),
            }
        )
    if not rows:
        raise CourseError("No task has a label, so there is nothing to score a router against.")
    return pd.DataFrame(rows)


def score_routes(routes: pd.DataFrame) -> pd.Series:
    """The share right with its 95% interval, and the bill, of rows that `route_all` made."""
    right, tasks = int(routes["right"].sum()), len(routes)
    low, high = interval(right, tasks)
    figures = {
        "tasks": tasks,
        "right": round(right / tasks, 2),
        "low": round(low, 2),
        "high": round(high, 2),
        "tokens_per_task": round(routes["tokens"].mean()),
        "usd_per_100": round(100 * routes["usd"].mean(skipna=False), 2),
    }
    if simulated := int(routes["simulated"].sum()):
        figures["by_the_stand_in"] = simulated
    return pd.Series(figures, dtype=object)


def interval(hits: int, trials: int) -> tuple[float, float]:
    """Wilson's 95% interval, which stays between 0 and 1 however small the sample."""
    spread = Z_95 * math.sqrt(hits * (trials - hits) / trials + Z_95**2 / 4)
    middle, scale = hits + Z_95**2 / 2, trials + Z_95**2
    return max((middle - spread) / scale, 0), min((middle + spread) / scale, 1)


def confusion(routes: pd.DataFrame) -> pd.DataFrame:
    """Tasks by label and by choice. Of a task's several labels, the one chosen counts."""
    names = [*sorted({*routes["label"], *routes["choice"]} - {NOBODY}), NOBODY]
    counts = Counter(zip(routes["label"], routes["choice"], strict=True))
    cells = [[counts[label, choice] for choice in names] for label in names]
    return pd.DataFrame(cells, pd.Index(names, name="label"), pd.Index(names, name="choice"))
