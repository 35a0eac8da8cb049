import pytest

from helpers.horcrux import HARRY, NAIVE, RUNGS, VOLDEMORT, Match, Move
from helpers.horcrux.dashboard import Dashboard
from helpers.horcrux.drawing import running_bill, waterfall
from helpers.horcrux.rules import AUDIENCE
from helpers.models import use_model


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
    assert "audience searched Azkaban" in str(board.match.conversations[HARRY].messages[0])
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
    assert "wins." in board.text.value
    board.rung.value, board.seed.value = "naive", 9
    board.buttons["New game"].click()
    assert (board.match.design, board.match.game.seed, board.match.game.turn) == (NAIVE, 9, 1)


@pytest.mark.parametrize("rung", RUNGS)
def test_the_running_bills_end_at_the_total(rung):
    match = Match(RUNGS[rung], 4).play(turns=15)
    ends = [running_bill(match, agent)[-1] for agent in (HARRY, VOLDEMORT)]
    assert sum(ends) == pytest.approx(match.outcome().usd)


def test_a_waterfall_shows_rises_as_well_as_falls():
    bars = [("a", 0, 4), ("b", 4, 1), ("c", 5, -3), ("what is left", 0, 2)]
    assert waterfall({"a": 4, "b": 5, "c": 2}) == bars
