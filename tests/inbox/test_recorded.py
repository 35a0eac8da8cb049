"""What lesson 07 concludes from the real model's replies."""

import pytest

from helpers import inbox, kit
from helpers.inbox import TEAM
from helpers.paths import RECORDINGS
from tests.benchmarks import inbox as benchmark
from tests.inbox.lesson_code import definitions_of

TASK = "Write an email that apologises for Tuesday's outage."


@pytest.fixture(scope="module")
def lesson():
    return definitions_of("07_supervisor", kit.replayed(RECORDINGS / "inbox.jsonl"))


@pytest.fixture(scope="module")
def choices(lesson):
    held_out = inbox.read_inbox(inbox.HELD_OUT)
    return inbox.route_all(held_out, lesson.route_by_choice, TEAM, lesson.model)


@pytest.fixture(scope="module")
def tool_calls(lesson):
    held_out = inbox.read_inbox(inbox.HELD_OUT)
    return inbox.route_all(held_out, lesson.route_by_tool, TEAM, lesson.model)


def test_the_plain_supervisor_pays_for_two_emails_and_returns_none(lesson):
    supervisor = lesson.new_supervisor(lesson.as_tools(TEAM, lesson.model), lesson.model)
    with kit.Meter() as plain:
        assert "Dear" not in str(supervisor(f"Message: {TASK}"))
    first, writer, last = plain.calls
    assert "Dear" in writer.request.prompt and "Dear" in writer.reply.text
    assert min(first.tokens, last.tokens) > writer.tokens
    with kit.Meter() as in_code:
        assert "Dear" in lesson.supervise(TASK, TEAM, lesson.model)[-1].answer
    assert len(in_code.calls) == 3 and in_code.tokens < plain.tokens


def test_the_reviewer_passes_only_the_right_capital(lesson):
    question = "What is the capital of Australia?"
    answers = ["Canberra.", "Sydney, its largest city.", "Restart the server."]
    verdicts = [lesson.review(question, answer, lesson.model).passed for answer in answers]
    assert verdicts == [True, False, False]


def test_the_reviewer_stops_nearly_every_answer_that_is_off_the_subject(lesson):
    own, others = benchmark.review(inbox.read_inbox(inbox.HELD_OUT), lesson.model)
    assert ": 47 of 50" in own and ": 1 of 50" in others


def test_every_choice_is_valid_and_most_mistakes_turn_work_away(choices):
    assert set(choices["choice"]) == {*TEAM, "nobody"}
    assert (choices[~choices["right"]]["choice"] == "nobody").mean() > 0.5


def test_one_choice_takes_under_half_the_tokens_and_is_not_clearly_better(choices, tool_calls):
    choice, tool_call = map(inbox.score_routes, (choices, tool_calls))
    assert choice["tasks"] == tool_call["tasks"] == 100
    assert choice["tokens_per_task"] < tool_call["tokens_per_task"] / 2
    assert choice["low"] < tool_call["right"] < choice["right"] <= tool_call["high"]


def test_by_tool_call_the_coders_work_goes_to_the_writer(tool_calls):
    coding = inbox.confusion(tool_calls).loc["coder"]
    assert (coding.idxmax(), coding.idxmin()) == ("writer", "coder")


def test_agreement_does_about_as_well_as_confidence(choices, tool_calls):
    agree, is_sure = choices["choice"] == tool_calls["choice"], choices["confidence"] >= 95
    sure = inbox.score_routes(choices[is_sure])
    assert sure["low"] < choices[agree]["right"].mean() < sure["high"]
    assert max(agree.mean(), is_sure.mean()) < 2 / 3


def test_confidence_means_something_but_is_no_probability(choices):
    is_sure = choices["confidence"] >= 95
    sure, unsure = inbox.score_routes(choices[is_sure]), inbox.score_routes(choices[~is_sure])
    assert unsure["high"] < sure["low"] <= sure["high"] < 0.95
