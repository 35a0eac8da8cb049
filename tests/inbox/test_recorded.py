"""What lesson 07 concludes from the real model's replies."""

import pytest

from helpers import inbox, kit
from helpers.inbox import TEAM
from helpers.paths import RECORDINGS
from tests.inbox.lesson_code import definitions_of

TASK = "Write an email that apologises for Tuesday's outage."


@pytest.fixture(scope="module")
def lesson():
    return definitions_of("07_supervisor", kit.replayed(RECORDINGS / "inbox.jsonl"))


@pytest.fixture(scope="module")
def choices(lesson):
    held_out = inbox.read_inbox(inbox.HELD_OUT)
    return inbox.route_all(held_out, lesson.route_by_choice, TEAM, lesson.model)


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


def test_every_choice_is_valid_and_most_mistakes_turn_work_away(choices):
    assert set(choices["choice"]) == {*TEAM, "nobody"}
    assert (choices[~choices["right"]]["choice"] == "nobody").mean() > 0.5


def test_confidence_means_something_but_is_no_probability(choices):
    is_sure = choices["confidence"] >= 95
    sure, unsure = inbox.score_routes(choices[is_sure]), inbox.score_routes(choices[~is_sure])
    assert 0.5 < unsure["right"] <= unsure["high"] < sure["low"] <= sure["high"] < 0.95
