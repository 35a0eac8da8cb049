"""The contest measures each shape in the same way, and reports a failed run as one."""

import asyncio
from types import SimpleNamespace

import pytest

from helpers.errors import CourseError
from helpers.kit import CapReached, Meter, ToolCall, scripted
from helpers.kit.scripts import RuleModel
from helpers.models import Timing, stand_in, stand_in_reply
from helpers.releases import roles, sample, sections
from helpers.releases.contest import (
    SHAPES,
    path_text,
    run_contest,
    samples,
    standings,
    write_managed_notes,
)
from helpers.releases.markdown import MIGRATION

pytestmark = pytest.mark.filterwarnings("ignore:workflow is deprecated")

ROLES = {
    "extract_changes": roles.EXTRACT_CHANGES,
    "link_issues": roles.LINK_ISSUES,
    "changelog": roles.CHANGELOG,
    "migration_guide": roles.MIGRATION_GUIDE,
}


def down_for(role):
    def rule(request):
        if request.system.startswith(role):
            raise ConnectionError("the model is down")
        return stand_in_reply(request)

    return stand_in(rule)


def test_every_shape_gets_full_marks_and_the_rows_add_up_to_the_bill():
    with Meter() as meter:
        runs = run_contest(samples(), stand_in())
    table = standings(runs)
    assert (table.score == 1).all()
    assert table.paths.tolist() == [1, 2, 4, 4, 2]
    assert (runs.calls.sum(), runs.tokens.sum()) == (len(meter.calls), meter.tokens)
    assert runs.usd.sum() == pytest.approx(meter.usd)


@pytest.mark.parametrize("name", SHAPES)
def test_every_shape_writes_the_guide_which_the_score_does_not_look_at(name):
    assert MIGRATION in sections(SHAPES[name].write_notes(sample("both"), stand_in()).markdown)


class Rendezvous(RuleModel):
    """Answers none of these roles until all of them are waiting."""

    def __init__(self, roles):
        super().__init__(stand_in_reply)
        self.roles, self.absent = roles, set(roles)

    async def _events(self, question):
        system_prompt = question.request.system
        self.absent.discard(system_prompt)
        async with asyncio.timeout(20):
            while system_prompt in self.roles and self.absent:
                await asyncio.sleep(0.005)
        async for event in super()._events(question):
            yield event


@pytest.mark.parametrize("name", SHAPES)
def test_the_agents_counted_as_side_by_side_are_those_that_overlap(name):
    shape = SHAPES[name]
    model = Rendezvous({ROLES[agent] for agent in shape.side_by_side})
    with Meter() as meter:
        shape.write_notes(sample("both"), model)
    calls = meter.calls
    pairs = [(a, b) for n, a in enumerate(calls) for b in calls[n + 1 :] if b.start < a.end]
    assert {call.agent for pair in pairs for call in pair} == {*shape.side_by_side}


def test_the_critical_path_counts_the_longer_of_two_parallel_agents():
    def seconds(order, side_by_side=()):
        tokens = {"m": 0, "a": 100, "b": 200}  # 1, 2 and 3 seconds.
        calls = [
            SimpleNamespace(agent=name, input_tokens=5, output_tokens=tokens[name])
            for name in order
        ]
        return Timing(0.5, 0.1, 0.01).critical_path(calls, [*side_by_side])

    assert seconds("mabm") == 7
    assert seconds("mabm", "ab") == seconds("mbam", "ab") == 5
    assert seconds("mabam", "ab") == 6
    assert seconds("mambm", "ab") == 8
    assert seconds("") == 0


def test_the_order_of_parallel_nodes_is_not_a_different_path():
    assert path_text("xbay", ["a", "b"]) == path_text("xaby", ["a", "b"]) == "x → a + b → y"


def test_a_failed_run_keeps_its_bill_and_scores_nothing():
    shapes = {"nested": SHAPES["nested"]}
    runs = run_contest(samples("both"), down_for(roles.SECURITY_ANALYST), shapes)
    assert "the model is down" in runs.error[0]
    assert runs.tokens[0] > 0
    assert standings(runs).loc["nested", ["score", "paths", "failed"]].tolist() == [0, 0, 1]


def test_a_model_that_only_rambles_ends_every_shape_without_full_marks():
    runs = run_contest(samples("both"), scripted("Well, releases are nice."))
    assert runs.score.tolist() == [0] * len(SHAPES)


def test_the_manager_cannot_pass_off_notes_with_a_part_missing():
    with pytest.raises(CourseError, match=r"migration_guide: .*the model is down"):
        write_managed_notes(sample("both"), down_for(roles.MIGRATION_GUIDE))


def test_a_manager_that_never_stops_is_stopped():
    def rule(request):
        return ToolCall("changelog") if request.tools else "A draft."

    with pytest.raises(CourseError, match="limit_turns"):
        write_managed_notes(sample("both"), stand_in(rule))


def test_a_manager_whose_own_call_fails_is_a_failed_row():
    shapes = {"manager": SHAPES["agents as tools"]}
    runs = run_contest(samples("both"), down_for(roles.MANAGER), shapes)
    assert "the model is down" in runs.error[0]


@pytest.mark.parametrize("name", ["Swarm", "nested", "agents as tools"])
def test_the_callers_own_cap_is_not_taken_for_a_shapes_failure(name):
    with Meter(cap_usd=0.001), pytest.raises(CapReached):
        run_contest(samples("both"), stand_in(), {name: SHAPES[name]})


def test_the_nested_path_shows_the_inside_of_the_stage():
    path = SHAPES["nested"].write_notes(sample("security"), stand_in()).path
    assert path == ("changelog_writer", "security_analyst", "editor", "fact_check")
