"""Each mechanism of lesson 08, run from the lesson's own cells."""

import pytest

from helpers import inbox
from helpers.kit import Meter, scripted
from helpers.models import stand_in
from tests.inbox.lesson_code import definitions_of
from tests.resuming import assert_resumes

FIX, EMAIL = "Fix the crash.", "Edit this email."
CONTESTED = "Reword the error text."


@pytest.fixture
def lesson():
    loaded = definitions_of("08_more_architectures", stand_in())
    loaded.TEAM = dict(inbox.TEAM)
    return loaded


def metered(run, *args):
    with Meter() as meter:
        return run(*args), meter


def test_a_pipeline_carries_the_first_stages_work_to_the_last(lesson):
    answer, meter = metered(lesson.pipeline, FIX)
    assert [call.agent for call in meter.calls] == lesson.STAGES
    assert meter.of("researcher")[0].reply.text in answer
    written = [call.output_tokens for call in meter.calls]
    assert written == sorted(set(written))


def test_a_fan_outs_workers_see_only_the_task_and_the_editor_keeps_their_work(lesson):
    answer, meter = metered(lesson.fan_out, f"{FIX} {EMAIL}")
    *workers, editor = meter.calls
    assert editor.agent == "editor"
    assert {call.request.prompt for call in workers} == {f"{FIX} {EMAIL}"}
    assert set(answer.splitlines()) == {call.reply.text for call in workers}


def test_both_graphs_resume(lesson):
    assert_resumes(lesson.wire_pipeline, FIX)
    assert_resumes(lambda: lesson.wire_fan_out(lesson.staff()), FIX)


def test_a_hierarchy_hands_each_part_down_its_own_branch(lesson):
    answer, meter = metered(lesson.hierarchy, f"{FIX} {EMAIL}")
    asked = {call.agent: call.request.prompt for call in meter.calls if call.agent != "director"}
    assert asked == {"technical": FIX, "coder": FIX, "office": EMAIL, "writer": EMAIL}
    assert answer.strip().splitlines() == [meter.of(n)[0].reply.text for n in ("coder", "writer")]


def test_each_debater_is_sent_the_last_speech_and_the_judge_all_three(lesson):
    _, meter = metered(lesson.hold_debate, CONTESTED)
    first, second, third, judge = meter.calls
    assert first.reply.text != second.reply.text
    assert first.reply.text in second.request.prompt
    assert second.reply.text in third.request.prompt
    assert all(call.reply.text in judge.request.prompt for call in (first, second, third))


def test_voters_differ_by_the_order_of_their_menus(lesson):
    votes = lesson.cast_votes(CONTESTED)
    assert (votes, lesson.winner(votes)) == (["coder", "writer", "coder"], "coder")


def test_voters_gain_only_as_far_as_they_differ(lesson):
    assert lesson.majority_right(3, alike=0) == pytest.approx(0.7**3 + 3 * 0.7**2 * 0.3)
    apart, half, alike = (lesson.majority_right(9, share) - 0.7 for share in (0, 0.5, 1))
    assert (half, alike) == pytest.approx((apart / 2, 0))


@pytest.mark.parametrize(
    ("notes", "actors"),
    [
        (["Refactor the code."], ["coder"]),
        ([FIX], ["coder", "coder", "writer"]),
        ([EMAIL, "Refactor the code."], ["writer", "coder"]),
        (["Buy milk."], []),
    ],
)
def test_the_boards_contents_decide_who_acts(lesson, notes, actors):
    _, meter = metered(lesson.run_board, notes)
    assert [call.agent for call in meter.calls] == actors


def test_a_board_stops_at_its_limit_and_shows_what_is_open(lesson):
    assert list(map(bool, lesson.run_board([FIX, EMAIL], 1).values())) == [True, False, False]


def test_bids_decide_who_works(lesson):
    task = "Prune the roses."
    assert lesson.market(task) is None
    lesson.TEAM["planner"] = "Prunes roses."
    _, meter = metered(lesson.market, task)
    assert meter.calls[-1].agent == "planner"


@pytest.mark.parametrize("design", ["debate", "voting", "market"])
def test_a_model_that_only_rambles_gives_no_answer(lesson, design):
    lesson.model = scripted("Well, it depends.")
    assert getattr(lesson, design)(FIX) is None


def test_the_calls_that_the_lesson_draws_its_conclusions_from(lesson):
    calls = {"one_agent": 1, "blackboard": 1, "supervisor": 3, "pipeline": 4, "voting": 4}
    calls |= dict.fromkeys(["fan_out", "market", "debate", "hierarchy"], 5)
    assert {
        name: lesson.bill_of(getattr(lesson, name), [EMAIL])["calls"] for name in calls
    } == calls
