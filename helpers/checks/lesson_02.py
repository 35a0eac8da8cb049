"""Checks for lesson 02, Graph."""

from collections.abc import Callable, Iterator

from pydantic import ValidationError
from strands.models import Model
from strands.multiagent.graph import Graph

from helpers.checks import NotYet, exercise, expect
from helpers.kit import Meter
from helpers.models import stand_in
from helpers.releases import SAMPLES, expected, sample, score_sample
from helpers.releases.agents import task_for
from helpers.releases.code_node import output_of
from helpers.releases.graph import LIMITS, why_stopped

Build = Callable[[Model], Graph]


def _runs(build: Build) -> Iterator[tuple[str, list[str], Meter]]:
    """Each sample's name, path and bill, once its notes have proved right."""
    for name in SAMPLES:
        graph = build(stand_in())
        try:
            with Meter() as meter:
                result = graph(task_for(sample(name)), limits=LIMITS)
        except ValidationError as error:
            given = error.errors()[0]["input"]
            raise NotYet(f"a condition was given {given!r}, which is not a verdict.") from None
        except (IndexError, KeyError) as error:
            raise NotYet(
                f"on {name} a condition or a node raised {error!r}. Does it ask for a result that "
                "is not there? A CodeNode's reply is only text, which output_of reads."
            ) from None
        expect(result.status.name == "COMPLETED", f"on {name} it failed. {why_stopped(graph)}")
        path = [node.node_id for node in result.execution_order]
        expect(path.count("editor") == 1, f"on {name} the editor ran {path.count('editor')} times.")
        notes = output_of(graph.state, "editor")
        expect(score_sample(notes, name).total == 1, f"the notes for {name} are no longer right.")
        yield name, path, meter


def _expect_runs(node: str, is_needed: bool, name: str, path: list[str]) -> None:
    runs = path.count(node)
    expect(is_needed or not runs, f"{node} ran on the release {name}, which does not need it.")
    expect(
        runs == is_needed, f"{node} ran {runs} times on the release {name}, which needs it once."
    )


@exercise
def alerts_when_needed(build: Build) -> None:
    for name, path, _ in _runs(build):
        _expect_runs("alert", expected(name).security, name, path)


@exercise
def verdict_is_free(build: Build) -> None:
    for name, path, meter in _runs(build):
        _expect_runs("migration_guide", bool(expected(name).breaking), name, path)
        callers = {call.agent for call in meter.calls} - {"changelog", "migration_guide", "editor"}
        expect(not callers, "the verdict still costs a model call.")
