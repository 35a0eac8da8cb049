"""The questions' answers, and the arithmetic that compares designs on them."""

import csv
from datetime import date
from math import ceil

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strands import Agent

from helpers import inbox, kit
from helpers.inbox.questions import QUESTIONS


def run_of(rights):
    return pd.DataFrame({"right": rights})


def test_every_answer_is_what_its_working_computes():
    with QUESTIONS.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    computed = {row["question"]: eval(row["working"], {"date": date, "ceil": ceil}) for row in rows}
    assert len(computed) == 50
    assert inbox.read_questions() == {text: f"{number:g}" for text, number in computed.items()}


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("5 * 6 = 30.\nAnswer: 24.", "24"),
        ("**Answer:** $1,900.00 for 850 messages", "1900"),
        ("Answer: 3. No, wait. Answer: -5", "-5"),
        ("Answer: 12.5", "12.5"),
        ("So 30 - 6 leaves 24 dollars.", "24"),
        ("Answer: both are right.", "unreadable"),
        ("", "unreadable"),
    ],
)
def test_the_number_in_a_reply(reply, number):
    assert inbox.number_in(reply) == number


def test_a_design_is_sent_the_question_alone_and_billed_for_each_call():
    def twice(question):
        agent = Agent(model=kit.scripted("Answer: 1", "Answer: 2"), callback_handler=None)
        agent(question)
        return inbox.number_in(str(agent("Are you sure?")))

    with kit.Meter() as meter:
        run = inbox.ask_all({"One and one?": "2", "Three and four?": "7"}, twice)
    assert [call.request.prompt for call in meter.calls[::2]] == list(run.index)
    assert run["said"].tolist() == [["1", "2"]] * 2
    assert run["right"].tolist() == [True, False]
    assert run["tokens"].sum() == meter.tokens
    assert inbox.score_designs({"twice": run}).loc["twice", "by_the_stand_in"] == 2


def test_a_difference_counts_only_the_questions_on_which_two_runs_part():
    run = run_of([True] * 12 + [False] * 2 + [True] * 20 + [False] * 16)
    baseline = run_of([False] * 12 + [True] * 2 + [True] * 20 + [False] * 16)
    # (10 ± 1.96 * sqrt(15 - 100 / 52)) / 52
    wanted = {"won": 12, "lost": 2, "gain": 0.2, "low": 0.06, "high": 0.33}
    assert inbox.difference(run, baseline).to_dict() == wanted


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=60))
def test_a_difference_lies_in_its_interval_and_turns_round_with_the_runs(pairs):
    first, second = (run_of(rights) for rights in zip(*pairs, strict=True))
    forth, back = inbox.difference(first, second), inbox.difference(second, first)
    assert -1 <= forth["low"] <= forth["gain"] <= forth["high"] <= 1
    assert (forth["won"], forth["low"]) == (back["lost"], -back["high"])
