"""Lessons 04 to 06: the prose fits the outputs, their graphs resume, and the checks stand alone."""

import functools
import itertools
from contextlib import suppress
from types import SimpleNamespace

import pytest

from helpers import kit, releases
from helpers.checks import swarms as check
from helpers.models import STAND_IN, stand_in, using
from helpers.paths import NOTEBOOKS
from tests.lessons import code_cells, read, solutions
from tests.resuming import assert_resumes

pytestmark = pytest.mark.filterwarnings("ignore:workflow is deprecated")

SWARM, PING_PONG, CHOOSING = (
    NOTEBOOKS / f"{name}.ipynb" for name in ("04_swarm", "05_ping_pong", "06_choosing_a_pattern")
)


@functools.cache
def after(lesson):
    """The lesson's variables, once every cell but the exercises has run."""
    names = {"__name__": "lesson"}
    with using(STAND_IN):
        for cell in code_cells(read(lesson)):
            if "exercise" not in cell.metadata.get("tags", ()):
                exec(cell.source, names)
    return SimpleNamespace(**names)


def solved(lesson, exercise):
    names = dict(vars(after(lesson)))
    exec(solutions(lesson)[exercise - 1], names)
    return SimpleNamespace(**names)


def test_a_draft_survives_in_the_context_and_for_one_handoff_in_the_message():
    full = {
        way: [name for name, mark in zip(releases.SAMPLES, marks, strict=True) if mark == 1]
        for way, marks in after(SWARM).scores.items()
    }
    assert list(full.values()) == [["bugfix"], list(releases.SAMPLES), []]


def test_the_hook_leaves_one_call_an_agent_and_the_input_grows_along_the_path():
    lesson = after(SWARM)
    assert (len(lesson.plain.calls), len(lesson.hooked.calls)) == (7, 4)
    sent = [call.input_tokens for call in lesson.hooked.calls]
    assert sent == sorted(sent)


@pytest.mark.parametrize("name", releases.SAMPLES)
def test_the_swarm_matches_the_graph_only_on_the_shortest_path(name):
    lesson = after(SWARM)
    builds = lesson.build_swarm, releases.build_graph
    swarm, graph = (lesson.usd(build(stand_in()), name) for build in builds)
    assert swarm == pytest.approx(graph, rel=0.05) if name == "bugfix" else swarm > 1.05 * graph


def test_the_lesson_runs_into_both_traps():
    lesson = after(SWARM)
    assert lesson.two_handoffs.of("api_docs") and not lesson.two_handoffs.of("security_analyst")
    assert "lanternfish" not in str(lesson.follow_up.calls[0].request)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("max_handoffs=6", "max_handoffs=2", "Max handoffs reached: 2"),
        ("{roles.SECURITY_ANALYST}", "Find the holes.", "no editor: "),
    ],
)
def test_after_an_edit_a_run_without_notes_gets_a_reason_in_place_of_a_figure(old, new, cause):
    names = {"__name__": "lesson"}
    with using(STAND_IN), kit.Meter() as meter:
        for cell in code_cells(read(SWARM)):
            with suppress(kit.NoReply):  # Any other exception would be a raw one.
                exec(cell.source.replace(old, new), names)
    lesson = SimpleNamespace(**names)
    assert cause in lesson.score_of("both", lesson.CARRY)
    assert cause in lesson.usd(lesson.build_swarm(stand_in()), "both")
    assert any("no rule" in str(each) for each in meter.problems) == ("roles" in old)


def test_the_heat_map_has_every_setting_of_the_sliders_and_the_exercises_answer():
    lesson = after(PING_PONG)
    sliders = [range(s.min, s.max + 1) for s in (lesson.window_slider, lesson.unique_slider)]
    assert list(lesson.right_on_all.index) == list(itertools.product(*sliders))
    assert lesson.right_on_all[tuple(solved(PING_PONG, 1).settings.values())]
    squares = lesson.display.draw_detection(lesson.sweep, lesson.loops).axes[0].collections[0]
    assert squares.get_array().size == len(lesson.right_on_all)


def test_the_rule_in_the_prose_picks_out_the_right_settings():
    lesson = after(PING_PONG)
    largest_cycle = max(len({*route}) for route in lesson.loops.values())
    for (window, minimum), is_right in lesson.right_on_all.items():
        stretches = (
            route[start:end]
            for route in lesson.good_runs.values()
            for start, end in itertools.combinations(range(len(route)), 2)
        )
        longest = max((len(each) for each in stretches if len({*each}) < minimum), default=0)
        assert is_right == (minimum > largest_cycle and window > longest)


def test_limits_make_a_failure_cheaper_and_an_owner_is_cheaper_still():
    lesson = after(PING_PONG)
    assert lesson.runaway.usd > lesson.detected.usd > lesson.capped.usd > lesson.owned.usd
    assert 4_000 < lesson.capped.tokens < 4_400
    reported, true, metered = lesson.counts.values()
    assert reported > 3 * true and true == metered


def test_the_counted_review_loop_resumes():
    assert_resumes(after(PING_PONG).review_loop, "Write the notes.")


def test_the_nested_graph_resumes():
    lesson, model = after(CHOOSING), stand_in()
    assert_resumes(
        lambda: lesson.build_nested(lesson.drafting_stage(model), model),
        lesson.task,
        limits=releases.LIMITS,
    )


def test_after_a_crash_only_the_nested_shape_pays_for_its_first_agent_again():
    lesson = after(CHOOSING)
    assert lesson.after_a_crash(lesson.saved_graph) == ["changelog", "migration_guide", "editor"]
    assert lesson.after_a_crash(lesson.saved_swarm) == ["security_analyst", "api_docs", "editor"]
    assert lesson.after_a_crash(lesson.saved_nested)[0] == "changelog_writer"


def test_the_real_swarm_reaches_its_editor_only_by_the_hook():
    rows = after(SWARM).rows
    assert {path for _, path, _ in rows.values()} == {"changelog_writer → editor"}
    assert [name for name, (*_, score) in rows.items() if score == 1] == ["bugfix"]


def test_the_real_pair_loops_and_an_owner_does_not_cure_it():
    lesson = after(PING_PONG)
    plain, owned = map(lesson.on_each_release, (lesson.REVIEWER, lesson.OWNER))
    assert (plain.turns.str.count("→") > 1).sum() == 3
    assert [*plain.index[plain["stopped because"].str.startswith("Max")]] == ["both"]
    assert owned["stopped because"].str.startswith("Max").sum() == 3


def test_what_the_prose_reads_from_the_contest():
    lesson = after(CHOOSING)
    runs, table = lesson.runs, lesson.contest.standings(lesson.runs)
    for column in ("score", "mended"):
        marks = runs.pivot(index="shape", columns="release", values=column)
        assert (marks <= marks.loc["no model"]).all(axis=None)
    assert not runs.query("release == 'unmarked'")[["breaking", "security"]].any(axis=None)
    table = table.drop("no model")
    assert [*table.score.nlargest(2).index] == ["Workflow", "Graph"]
    assert table.usd.idxmax() == table.simulated_seconds.idxmax() == "Workflow"
    cheapest = {*table.usd.nsmallest(2).index}
    assert cheapest == {*table.index[table.failed == 1]} == {"one agent", "agents as tools"}
    steered = runs[runs["shape"].isin(["Swarm", "nested", "agents as tools"])]
    assert {*steered.path} == {"changelog_writer → editor", "manager", ""}
    assert lesson.typed.table().usd.idxmax() == 1


ANY_STEPS, EITHER = ["all", "all but one stage", "few or none"], [True, False]
# What each job's description settles, with every answer to what it leaves open.
ANSWERS = {
    "invoices": ([False], ["all"], [False], [False]),
    "refunds": ([False], ["all"], [True], [False]),
    "outage": ([False], ["few or none"], EITHER, [False]),
    "subject_lines": ([True], ANY_STEPS, EITHER, EITHER),
    "audit": ([False], ["all but one stage"], EITHER, [False]),
    "concierge": ([False], ANY_STEPS, EITHER, [True]),
}


def test_the_chooser_agrees_with_the_first_exercises_check(capsys):
    choose, chosen = after(CHOOSING).choose, {}
    for job, answers in ANSWERS.items():
        (chosen[job],) = {choose(*each).partition(".")[0] for each in itertools.product(*answers)}
    capsys.readouterr()
    check.scenarios(chosen)
    assert capsys.readouterr().out == "Correct.\n"


@pytest.mark.parametrize("lesson", [SWARM, PING_PONG, CHOOSING], ids=lambda path: path.stem)
def test_the_solutions_pass_with_none_of_what_the_lessons_cells_define(lesson, capsys):
    names = {"__name__": "lesson"}
    with using(STAND_IN):
        exec(code_cells(read(lesson))[0].source, names)
    capsys.readouterr()
    for solution in solutions(lesson):
        exec(solution, names)
        assert capsys.readouterr().out == "Correct.\n"
