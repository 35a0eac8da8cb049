import html

import pytest

from helpers.errors import CourseError
from helpers.horcrux import (
    BEST,
    HARRY,
    NAIVE,
    RUNGS,
    VOLDEMORT,
    Dashboard,
    Match,
    Move,
    results_table,
    tournaments,
)
from helpers.horcrux.game import AUDIENCE
from helpers.horcrux.pictures import running_bill, waterfall
from helpers.kit import Meter, scripted
from helpers.models import use_model


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def click(board, *labels):
    for label in labels:
        board.buttons[label].click()
    return html.unescape(board.text.value)


def test_step_and_play_advance_the_game_on_the_stand_in():
    use_model("bedrock:some-model")
    board = Dashboard(seed=4)
    board.buttons["Step"].click()
    board.clock.value = 1
    board.clock.value = 0
    assert board.match.outcome() == Match(NAIVE, 4).play(turns=2).outcome()


def test_the_place_with_most_votes_is_searched_and_harry_hears_of_it():
    board = Dashboard()
    for place in ("Burrow", "Azkaban", "Azkaban"):
        board.ballot.value = place
        board.buttons["Vote"].click()
    board.buttons["Step"].click()
    assert board.match.game.moves[0] == (AUDIENCE, Move("search", "Azkaban"))
    assert "audience searched Azkaban" in str(board.match.harry.messages[0])
    assert not board.votes


def test_your_own_illegal_move_is_explained():
    board = Dashboard()
    board.buttons["Move"].click()
    board.buttons["Move"].click()
    assert "Hogwarts is on cooldown" in board.text.value
    assert board.match.game.turn == 2


def test_a_finished_game_says_so_and_a_new_one_takes_the_settings():
    board = Dashboard("no_model", turns=50)
    board.buttons["Step"].click()
    assert "wins: " in board.text.value
    board.rung.value, board.seed.value = "naive", 9
    board.buttons["New game"].click()
    assert (board.match.design, board.match.game.seed, board.match.game.turn) == (NAIVE, 9, 1)


def test_changing_the_design_or_the_seed_changes_the_game():
    board = Dashboard(turns=3)
    board.rung.value = "best"
    assert (board.match.design, board.match.game.turn) == (BEST, 1)
    board.seed.value = 7
    assert (board.match.design, board.match.game.seed) == (BEST, 7)


def test_a_vote_waits_when_the_move_after_it_is_refused():
    board = Dashboard()
    text = click(board, "Move", "Vote", "Move")
    assert "on cooldown" in text
    assert "Votes: Hogwarts 1. Audience searches left: 5." in text


def test_no_vote_is_counted_after_the_end():
    text = click(Dashboard("no_model", turns=50), "Vote")
    assert "nothing to vote on" in text
    assert "Votes: none" in text


def test_only_the_reply_behind_the_last_move_is_shown():
    board = Dashboard(seed=4)
    assert "Harry's reply on turn 1: Looking back" in click(board, "Step")
    text = click(board, "Move")
    assert "not asked on turn 2" in text
    assert "Looking back" not in text
    assert "turn 1, which was rejected: Hm." in click(Dashboard(model=scripted("Hm.")), "Step")


def test_a_loss_gives_its_reason():
    assert "all 50 turns are used up" in click(Dashboard(turns=50, model=scripted("Hm.")))
    wasteful = Dashboard(turns=50, model=scripted("MOVE: attack Hogwarts"))
    assert "fewer attacks left than there are Horcruxes" in click(wasteful)


def test_there_is_one_bill_and_it_follows_every_step():
    with Meter() as cell:
        board = Dashboard(seed=4, turns=2)
    click(board, "Step", "Step")
    assert f"{len(board.match.charges)} model calls" in board.bill.value
    assert f"${board.match.outcome().usd:.4f}" in board.bill.value
    assert not cell.calls


def test_a_spent_cap_pauses_the_game_and_says_so():
    with Meter(cap_usd=0.005):
        board = Dashboard(turns=50)
    assert "spending cap" in board.text.value + board.bill.value
    assert not board.match.game.over


def test_a_saved_game_resumes_in_another_dashboard():
    first, second = Dashboard("best", seed=3, turns=6), Dashboard()
    assert "Saved as horcrux_games/my game.json" in click(first, "Save", "Step", "Save")
    assert "Turn 8 of 50" in click(second, "Resume")
    assert (second.rung.value, second.seed.value) == ("best", 3)
    assert not second.meter.calls
    click(second, "Step")
    assert second.match.outcome() == Match(BEST, 3).play(turns=8).outcome()


def test_save_never_replaces_another_game_and_a_failed_resume_loses_nothing():
    board = Dashboard(turns=2)
    assert "Could not read the saved game 'my game'" in click(board, "Resume")
    assert "Another game is saved as 'my game'" in click(board, "Save", "New game", "Save")
    assert "Turn 3 of 50" in click(board, "Resume")


def test_a_table_names_the_results_that_it_lacks():
    with pytest.raises(CourseError, match="no results for 'best'"):
        results_table(tournaments({"naive": NAIVE}, range(1)), "best")


@pytest.mark.parametrize("rung", RUNGS)
def test_the_running_bills_end_at_the_total(rung):
    match = Match(RUNGS[rung], 4).play(turns=15)
    ends = [running_bill(match, agent)[-1] for agent in (HARRY, VOLDEMORT)]
    assert sum(ends) == pytest.approx(match.outcome().usd)


def test_a_waterfall_shows_rises_as_well_as_falls():
    bars = [("a", 0, 4), ("b", 4, 1), ("c", 5, -3), ("what is left", 0, 2)]
    assert waterfall({"a": 4, "b": 5, "c": 2}) == bars
