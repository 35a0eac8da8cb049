import json
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import pytest

from helpers.cli import main
from helpers.errors import CourseError
from helpers.horcrux import (
    BEST,
    NAIVE,
    PUBLISHED,
    RUNGS,
    BeliefMap,
    Charge,
    Game,
    Match,
    Timing,
    Tracker,
    recorded_games,
    tournament,
)
from helpers.horcrux.designs import NO_MODEL, cached_usd, list_usd
from helpers.horcrux.game import PLACES, VOLDEMORT
from helpers.horcrux.match import GameOutcome
from helpers.horcrux.results import Results, mean
from helpers.kit import Meter
from helpers.models import use_model


def results_of(wins):
    return Results([GameOutcome(seed, won, 1, 0, 0.0, ()) for seed, won in enumerate(wins)])


def charge(*figures):
    return Charge(*figures, rejected=False, usd=None, basis="")


def test_any_executor_gives_the_same_results():
    alone = tournament(BEST, range(45))
    with ThreadPoolExecutor(3) as threads, ProcessPoolExecutor(2, get_context("spawn")) as pool:
        assert tournament(BEST, range(45), executor=threads) == alone
        assert tournament(BEST, range(45), executor=pool) == alone


def test_a_tournament_never_goes_live():
    use_model("bedrock:some-model")
    with Meter() as meter:
        assert tournament(NAIVE, range(2)).usd.value > 0
    assert not meter.calls


def test_best_is_far_cheaper_and_wins_more():
    naive, published, best = (tournament(d, range(200)) for d in (NAIVE, PUBLISHED, BEST))
    assert best.usd.value <= min(naive.usd.value / 100, published.usd.value / 3)
    assert best.model_share.value >= 0.1
    assert best.gain_over(published).low > 0


def test_thrifty_is_the_cheapest_that_settings_alone_make_the_naive_game():
    thrifty = tournament(RUNGS["thrifty"], range(20)).usd.value
    for window in (0, 4, 10, 20, None):
        assert (
            thrifty < tournament(replace(NAIVE, reply="line", window=window), range(20)).usd.value
        )


def test_recorded_games_are_a_real_models_whichever_is_chosen():
    use_model("bedrock:some-model")
    with Meter() as meter:
        first, again = recorded_games("best", 3), recorded_games("best", 3)
    assert first == again
    assert all("SmolLM3-3B: recorded replies" in charge.basis for charge in first.charges)
    assert not meter.calls


def test_the_stand_in_never_finishes_a_recorded_game():
    with pytest.raises(CourseError, match="recording of 'best' has 30 whole games"):
        recorded_games("best", 31)


def test_the_real_games_bear_out_lesson_11_and_the_readme():
    real = recorded_games("best", 30)
    stand_in, no_model = (tournament(design, range(30)) for design in (BEST, NO_MODEL))
    assert (sum(real.wins), sum(no_model.wins), real.rejected.value) == (19, 28, 0)
    assert real.gain_over(no_model).high < 0 < real.gain_over(stand_in).high
    assert real.usd.value == pytest.approx(stand_in.usd.value, rel=0.05)


def test_the_real_published_games_bear_out_lesson_10():
    real = recorded_games("published", 30)
    assert (sum(real.wins), real.rejected.value) == (2, 0)
    assert all(game.won or game.turns < 20 for game in real.outcomes)
    assert real.gain_over(tournament(RUNGS["published"], range(30))).high < 0


def test_the_real_baselines_bear_out_lesson_09_and_the_readme():
    naive, thrifty = recorded_games("naive", 2), recorded_games("thrifty", 2)
    best = recorded_games("best", 30).usd.value
    assert [round(each.usd.value / best) for each in (naive, thrifty)] == [464, 44]
    stand_in = tournament(NAIVE, range(2))
    assert naive.reply_tokens.value < stand_in.reply_tokens.value
    assert naive.usd.value > 2 * stand_in.usd.value and naive.rejected.value > 0.8


def test_the_tracker_is_calibrated_where_the_map_is_not():
    games = [Match(NO_MODEL, seed).play().game for seed in range(60)]

    def mean_miss(new_belief):
        """Forecasts are grouped in tenths, and each tenth's errors may cancel."""
        errors, forecasts = [0.0] * 10, 0
        for played in games:
            game, belief = Game(played.seed), new_belief()
            for actor, move in played.moves:
                belief.observe(game.play(actor, move))
                for place in PLACES if actor == VOLDEMORT else ():
                    chance = belief.chance([place])
                    errors[min(int(10 * chance), 9)] += chance - (place in game.horcruxes)
                    forecasts += 1
        return sum(map(abs, errors)) / forecasts

    assert mean_miss(Tracker) < 0.02 < mean_miss(BeliefMap)


def test_intervals_match_worked_examples():
    assert results_of([1] * 8 + [0] * 2).win_rate == pytest.approx((0.8, 0.4902, 0.9433), abs=1e-4)
    assert mean([2, 4, 6]) == pytest.approx((4, 1.7368, 6.2632), abs=1e-4)
    gain = results_of([1, 1, 0, 1]).gain_over(results_of([0, 1, 0, 1]))
    assert gain == pytest.approx((0.25, -0.24, 0.74))


def test_a_paired_comparison_needs_the_same_seeds():
    with pytest.raises(CourseError, match="same seeds"):
        results_of([1, 0]).gain_over(results_of([1, 0, 1]))


def test_caching_has_a_minimum_and_charges_for_writes():
    calls = [charge(1, "Harry", 1000, 10, 0), charge(2, "Harry", 2000, 10, 600)]
    calls.append(charge(3, "Harry", 2500, 10, 1600))
    assert cached_usd(calls[:1]) == list_usd(1000, 10)
    expected = 1000 * 3 + 2000 * 3.75 + (2000 * 0.3 + 500 * 3.75) + 30 * 15
    assert cached_usd(calls) == pytest.approx(expected / 1e6)


def test_a_turns_calls_add_up():
    calls = [charge(2, agent, 1000, 100, 0) for agent in ("Harry", "Voldemort")]
    assert Timing(0.5, 0.001, 0.01).of_turns(calls, 3) == [0, 5, 0]


def test_the_command_prints_rows_as_json(capsys):
    assert main(["ladder", "--games", "4", "--seed", "7", "--json"]) == 0
    rows = {row["rung"]: row for row in json.loads(capsys.readouterr().out)}
    games = [Match(BEST, seed).play().outcome() for seed in range(7, 11)]
    assert list(rows) == list(RUNGS)
    assert rows["best"]["wins"] == [int(game.won) for game in games]
    assert rows["best"]["usd_per_game"] == pytest.approx(sum(game.usd for game in games) / 4)
    assert rows["no_model"]["usd_per_game"] == rows["no_model"]["model_share"] == 0


def test_the_table_is_the_same_in_a_process_with_another_hash_order(capsys):
    main(["ladder", "--games", "3"])
    script = "from helpers.cli import main; main(['ladder', '--games', '3'])"
    env = {**os.environ, "PYTHONHASHSEED": "1"}
    other = subprocess.check_output([sys.executable, "-c", script], env=env, encoding="utf-8")
    assert other == capsys.readouterr().out


def test_one_game_is_enough_for_the_command(capsys):
    assert main(["ladder", "--games", "1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["usd_per_game_interval"] == [None, None]


@pytest.mark.parametrize("flags", ["--games 0", "--games -3", "--games 1000000", "--workers 0"])
def test_the_command_refuses_bad_sizes(flags, capsys):
    assert main(["ladder", *flags.split()]) == 1
    assert " from 1 to " in capsys.readouterr().err
