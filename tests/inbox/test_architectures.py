"""Each mechanism of lesson 08, run from the lesson's own cells."""

import statistics

import pytest

from helpers.inbox import Task, report, sample_inbox
from helpers.kit import Meter, scripted

FIX, EMAIL = "Fix the crash in the script.", "Draft a polite email."
DISPUTED = "Reply to this one-star review without sounding defensive."


@pytest.fixture
def lesson(definitions_of):
    return definitions_of("08_more_architectures")


def metered(run, *args):
    with Meter() as meter:
        return run(*args), meter


def test_a_pipeline_carries_the_first_stages_work_to_the_last(lesson):
    answer, meter = metered(lesson.pipeline, "Find recent studies.")
    assert [call.agent for call in meter.calls] == lesson.STAGES
    assert meter.of("researcher")[0].reply.text.splitlines()[1] in answer


def test_a_fan_outs_workers_see_only_the_task_and_the_editor_keeps_their_work(lesson):
    answer, meter = metered(lesson.fan_out, f"{FIX} {EMAIL}")
    *workers, editor = meter.calls
    assert editor.agent == "editor"
    assert {call.request.prompt for call in workers} == {f"{FIX} {EMAIL}"}
    assert "Debug a crash" in answer
    assert "Keep an email" in answer


def test_a_hierarchy_hands_each_part_down_its_own_branch(lesson):
    answer, meter = metered(lesson.hierarchy, f"{FIX} {EMAIL}")
    asked = {call.agent: call.request.prompt for call in meter.calls if call.agent != "director"}
    assert asked == {"technical": FIX, "coder": FIX, "office": EMAIL, "writer": EMAIL}
    assert "Debug a crash" in answer
    assert "Keep an email" in answer


def test_a_debate_changes_the_opening_choice(lesson):
    (opening, rebuttal, reply), ruling = lesson.hold_debate(DISPUTED)
    assert "I say coder" in opening
    assert "Your case for coder rests on 'review'" in rebuttal
    assert "I agree" in reply
    assert ruling == "writer"


@pytest.mark.parametrize(
    ("cited", "answer"),
    [
        ("'star'", "Your case for planner rests on 'star'"),
        ("'star', 'defensive'", "I say planner"),
        ("'invented', 'evidence'", "Your case for planner rests on no word"),
    ],
)
def test_a_debater_answers_the_argument_that_it_is_given(lesson, cited, answer):
    debater = lesson.new_agent("debater", lesson.ARGUE + lesson.menu(lesson.DESCRIPTIONS))
    argument = f"I say planner, because of {cited}."
    assert answer in str(debater(f"<request>{DISPUTED}</request><opponent>{argument}</opponent>"))


def test_independent_voters_beat_the_average_voter_and_copies_do_not(lesson):
    tasks = sample_inbox("tuning")[:30]
    polls = [(lesson.cast_votes(task.text, range(11, 18)), task.labels) for task in tasks]
    one = statistics.mean(vote in labels for votes, labels in polls for vote in votes)
    panel = statistics.mean(lesson.winner(votes) in labels for votes, labels in polls)
    assert panel > one + 0.1
    assert all(len(set(lesson.cast_votes(task.text, [11] * 3))) == 1 for task in tasks[:10])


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


def test_bids_decide_who_works(lesson, monkeypatch):
    task = "Prune the roses."
    assert lesson.market(task) is None
    monkeypatch.setitem(lesson.INSTRUCTIONS, "planner", "Prune roses.")
    _, meter = metered(lesson.market, task)
    assert meter.calls[-1].agent == "planner"


@pytest.mark.parametrize("design", ["debate", "voting", "market"])
def test_a_model_that_only_rambles_gives_no_answer(lesson, design):
    lesson.model = scripted("Well, it depends.")
    assert getattr(lesson, design)(FIX) is None


def test_the_table_counts_calls_casts_and_passes(lesson):
    tasks = [Task("Refactor the payment code."), Task(EMAIL), Task("Buy milk.")]
    table = report.compare({"all": lesson.fan_out, "one": lesson.blackboard}, tasks)
    columns = ["calls_per_task", "casts", "passed_review"]
    assert table[columns].to_numpy().tolist() == [[5, 1, "2 of 3"], [0.7, 3, "2 of 3"]]
