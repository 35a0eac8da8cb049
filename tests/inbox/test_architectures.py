"""Each mechanism of lesson 08, run from the lesson's own cells."""

import pytest

from helpers import inbox
from helpers.kit import Meter, scripted
from helpers.models import stand_in
from tests.inbox.lesson_code import definitions_of
from tests.resuming import assert_resumes

FIX, EMAIL = "Fix the crash.", "Edit this email."
QUESTION = "We had 14 cables and sold 5. How many are left?"


@pytest.fixture
def lesson():
    loaded = definitions_of("08_more_architectures", stand_in())
    loaded.TEAM, loaded.real = dict(inbox.TEAM), stand_in()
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


def answering(*numbers):
    """One model for all agents, which gives these numbers in turn."""
    replies = (f"Speech {turn}. Answer: {number}" for turn, number in enumerate(numbers))
    return stand_in(lambda request: next(replies))


@pytest.mark.parametrize(("numbers", "answer"), [((5, 9, 9), "9"), ((5, 9, 14), "5")])
def test_voters_have_their_own_methods_and_see_only_the_question(lesson, numbers, answer):
    lesson.real = answering(*numbers)
    given, meter = metered(lesson.voting, QUESTION)
    assert given == answer
    assert len({call.request.system for call in meter.calls}) == 3
    assert {(c.request.prompt, len(c.request.messages)) for c in meter.calls} == {(QUESTION, 1)}


@pytest.mark.parametrize("numbers", [(9, 9), (5, 9, 9, 9), (5, 14, 14, 5, 9)])
def test_a_debate_ends_at_agreement_or_with_the_judge(lesson, numbers):
    lesson.real = answering(*numbers)
    given, meter = metered(lesson.debate, QUESTION)
    assert (given, len(meter.calls)) == ("9", len(numbers))


def test_each_debater_is_sent_the_others_opening_and_the_judge_every_speech(lesson):
    lesson.real = answering(1, 2, 3, 4, 5)
    _, meter = metered(lesson.debate, QUESTION)
    first, second, first_again, second_again, judge = meter.calls
    assert second.reply.text in first_again.request.prompt
    assert first.reply.text in second_again.request.prompt
    assert all(call.reply.text in judge.request.prompt for call in meter.calls[:-1])


def test_the_stand_in_answers_a_learners_own_question_with_a_number_from_it(lesson):
    _, meter = metered(lesson.voting, QUESTION)
    assert {inbox.number_in(call.reply.text) for call in meter.calls} <= {"14", "5"}
    assert not meter.problems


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


def test_a_model_that_only_rambles_gives_no_answer(lesson):
    lesson.model = lesson.real = scripted("Well, it depends.")
    assert lesson.market(FIX) is None
    assert lesson.voting(QUESTION) == lesson.debate(QUESTION) == "unreadable"


def test_the_calls_that_the_lesson_draws_its_conclusions_from(lesson):
    calls = {"one_agent": 1, "blackboard": 1, "supervisor": 3, "pipeline": 4}
    calls |= dict.fromkeys(["fan_out", "market", "hierarchy"], 5)
    assert {name: lesson.bill_of(getattr(lesson, name), EMAIL)["calls"] for name in calls} == calls
