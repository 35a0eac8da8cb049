"""What lesson 08 concludes from the real model's replies."""

import pandas as pd
import pytest

from helpers import inbox, kit
from helpers.paths import RECORDINGS
from tests.inbox.lesson_code import definitions_of

LESSON = "08_more_architectures"


@pytest.fixture(scope="module")
def runs():
    lesson = definitions_of(LESSON, None)
    lesson.real = kit.replayed(RECORDINGS / f"{LESSON}.jsonl", price=kit.list_price())
    names = ["one_try", "voting", "debate", "step_by_step"]
    return {name: inbox.ask_all(inbox.read_questions(), getattr(lesson, name)) for name in names}


@pytest.fixture(scope="module")
def voters_right(runs):
    votes = runs["voting"]
    return pd.DataFrame([*votes["said"]], votes.index).eq(votes["answer"], axis=0)


def test_the_vote_does_not_beat_its_best_voter(runs, voters_right):
    assert runs["voting"]["right"].sum() <= voters_right.sum().max()


def test_voters_are_right_together_and_wrong_together(voters_right):
    for alike in (voters_right, ~voters_right):
        assert alike.all(axis=1).mean() > 2 * alike.mean().prod()


def test_the_debate_on_the_page_opens_wrongly_and_ends_rightly(runs):
    shown = runs["debate"].iloc[0]
    lister, explainer, lister_again, *_ = shown["said"]
    assert shown["right"] and shown["answer"] not in (lister, explainer)
    assert lister_again == explainer


def test_in_most_disputes_the_lister_takes_its_opponents_number(runs):
    disputes = [said for said in runs["debate"]["said"] if len(said) > 2]
    assert sum(said[2] == said[1] for said in disputes) > len(disputes) / 2


@pytest.mark.parametrize("design", ["voting", "debate"])
def test_more_agents_cost_more_than_longer_working_and_are_not_clearly_better(runs, design):
    short, long = (inbox.difference(runs[design], runs[n]) for n in ("one_try", "step_by_step"))
    assert short["low"] <= 0 < short["gain"]
    assert long["low"] < long["gain"] <= 0 < long["high"]
    assert runs["step_by_step"]["usd"].sum() < runs[design]["usd"].sum()
