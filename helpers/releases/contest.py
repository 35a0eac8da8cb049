"""The five shapes on the same releases, with the same model, meter and score."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any

import pandas as pd
from strands.models import Model

from helpers.errors import CourseError
from helpers.kit import Meter
from helpers.models import Timing
from helpers.releases import as_tools, graph, nested, swarm, workflow
from helpers.releases.drafts import PipelineRun
from helpers.releases.git import Release
from helpers.releases.samples import SAMPLES, Expected, expected, sample, score


@dataclass(frozen=True)
class Shape:
    write_notes: Callable[[Release, Model], PipelineRun]
    side_by_side: Collection[str] = ()  # Agents that do not wait for each other.


SHAPES = {
    "Workflow": Shape(workflow.write_notes, ("extract_changes", "link_issues")),
    "Graph": Shape(graph.write_notes, ("changelog", "migration_guide")),
    "Swarm": Shape(swarm.write_notes),
    "nested": Shape(nested.write_notes),
    "agents as tools": Shape(as_tools.write_notes, ("changelog", "migration_guide")),
}


def path_text(path: Iterable[str], side_by_side: Collection[str] = ()) -> str:
    """Which of two parallel nodes finished first does not make a different path."""
    steps = groupby(path, key=side_by_side.__contains__)
    return " → ".join(
        " + ".join(sorted(nodes)) if together else " → ".join(nodes) for together, nodes in steps
    )


def measure(shape: Shape, release: Release, answers: Expected, model: Model) -> dict[str, Any]:
    """One run. One that fails keeps its bill, and scores nothing."""
    outcome, error = PipelineRun("", ()), ""
    with Meter() as meter:
        try:
            outcome = shape.write_notes(release, model)
        except CourseError as failure:
            error = str(failure)
    marks = score(outcome.markdown, release, answers)
    return {
        "calls": len(meter.calls),
        "tokens": meter.tokens,
        "usd": meter.usd_or_nan,
        "simulated_seconds": Timing().critical_path(meter.calls, shape.side_by_side),
        "path": path_text(outcome.path, shape.side_by_side),
        **asdict(marks),
        "score": marks.total,
        "error": error,
    }


def samples(*names: str) -> dict[str, tuple[Release, Expected]]:
    """The named sample releases, or all of them, each with its answers."""
    return {name: (sample(name), expected(name)) for name in names or SAMPLES}


def run_contest(
    releases: Mapping[str, tuple[Release, Expected]],
    model: Model,
    shapes: Mapping[str, Shape] = SHAPES,
) -> pd.DataFrame:
    """A row for each shape on each release."""
    return pd.DataFrame(
        {"shape": entrant, "release": name, **measure(shape, release, answers, model)}
        for entrant, shape in shapes.items()
        for name, (release, answers) in releases.items()
    )


def standings(runs: pd.DataFrame) -> pd.DataFrame:
    """Each shape's mean run, the number of different paths it took, and how often it failed."""
    by_shape = runs.groupby("shape", sort=False)
    means = by_shape[["calls", "tokens", "usd", "simulated_seconds", "score"]].mean()
    return means.round(
        {"calls": 2, "tokens": 0, "usd": 4, "simulated_seconds": 1, "score": 2}
    ).assign(
        tokens=lambda table: table.tokens.astype(int),
        paths=by_shape.path.agg(lambda paths: len({*paths} - {""})),
        failed=by_shape.error.agg(lambda errors: sum(map(bool, errors))),
    )
