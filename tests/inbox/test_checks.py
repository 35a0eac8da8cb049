"""Plausible wrong answers are told what is wrong. The lessons' own tests cover the right ones."""

import re
from collections import Counter
from contextlib import suppress

import pytest

from helpers import kit
from helpers.checks import inbox as check
from helpers.inbox import TEAM


def by_anyones_attempts(team, attempts):
    failures = Counter(each.route.choice for each in attempts[-3:] if not each.answer)
    return {name: text for name, text in team.items() if failures[name] < 3}


def half_is_enough(votes):
    return next((vote for vote in votes if 2 * votes.count(vote) >= len(votes)), None)


def unforgiving(bids, record, reserve):
    return max(bids, key=lambda name: bids[name] * all(record.get(name, [])))


def one_meter_for_all(tasks, handle, cap_usd):
    answers, meter = dict.fromkeys(tasks), kit.Meter(cap_usd)
    for task in tasks:
        with suppress(kit.CapReached), meter:
            answers[task] = handle(task)
    return list(answers.values())


@pytest.mark.parametrize(
    ("exercise", "answer", "hint"),
    [
        (check.fifth_specialist, TEAM | {"translator": "Helps."}, "not to the translator"),
        (
            check.fifth_specialist,
            {"translator": "Translates emails, text, code, plans for people, and edits."},
            "went to translator",
        ),
        (check.fifth_specialist, [*TEAM], "a team is a dict"),
        (check.each_within, one_meter_for_all, "its own Meter"),
        (check.each_within, lambda tasks, handle, cap: list(map(handle, tasks)), "ran to its end"),
        (check.still_trusted, by_anyones_attempts, "the writer's passes among them"),
        (check.majority, half_is_enough, "should give None"),
        (check.award_on_record, unforgiving, "failed only once"),
        (check.shortlist, lambda agents, bids, reserve: list(bids), "not their names"),
        (
            check.shortlist,
            lambda agents, bids, reserve: [a for a in agents if bids[a.name] >= reserve],
            "should work",
        ),
    ],
)
def test_a_wrong_answer_is_told_why(capsys, exercise, answer, hint):
    exercise(answer)
    assert hint in capsys.readouterr().out


@pytest.mark.parametrize("description", ["Does translations.", "French, German and Spanish."])
def test_a_right_translator_passes_whatever_became_of_the_others(capsys, description):
    check.fifth_specialist({"coder": "My own words.", "translator": description})
    assert capsys.readouterr().out == "Correct.\n"


@pytest.mark.parametrize("answer", [None, lambda *given: None, lambda *given: {}["missing"]])
@pytest.mark.parametrize(
    "name",
    [
        "fifth_specialist",
        "each_within",
        "still_trusted",
        "majority",
        "award_on_record",
        "shortlist",
    ],
)
def test_no_check_shows_a_raw_exception(capsys, name, answer):
    getattr(check, name)(answer)
    shown = capsys.readouterr().out
    assert shown.startswith("Not yet: ")
    assert not re.search(r"\w+Error|Traceback", shown)
