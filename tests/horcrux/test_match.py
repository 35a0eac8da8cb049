import itertools
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.errors import CourseError
from helpers.horcrux import (
    BEST,
    HARRY,
    NAIVE,
    PLACES,
    PUBLISHED,
    RUNGS,
    VOLDEMORT,
    Match,
    Move,
    Player,
    beliefs,
    bill,
    boundary,
    solver,
    voldemort,
)
from helpers.horcrux.engine import Game
from helpers.horcrux.match import ATTEMPTS
from helpers.horcrux.probe import count_invalid
from helpers.horcrux.prompts import read_move
from helpers.kit import Meter, scripted
from helpers.models import stand_in
from tests.taught import assert_taught

FIXES = ("solver", "belief", "heuristics", "boundary")
COMBINATIONS = [
    replace(NAIVE, **{fix: getattr(PUBLISHED, fix) for fix in fixes})
    for size in range(5)
    for fixes in itertools.combinations(FIXES, size)
]
any_design = st.sampled_from([*RUNGS.values(), *COMBINATIONS])


@pytest.mark.parametrize("rung", RUNGS)
def test_the_fast_path_gives_the_moves_and_tokens_of_the_agent_path(rung):
    player = Player(recall=6, garble=0.25)
    with Meter() as meter:
        slow = Match(RUNGS[rung], 1, stand_in(player)).play()
    fast = Match(RUNGS[rung], 1, player=player).play()
    assert (fast.game.moves, fast.outcome()) == (slow.game.moves, slow.outcome())
    assert len(fast.charges) == len(meter.calls)
    assert bill.usd(fast.charges) == pytest.approx(meter.usd)


@given(any_design, st.integers())
def test_a_seed_replays_the_same_game(design, seed):
    first, second = (Match(design, seed).play() for _ in range(2))
    assert (first.game.events, first.outcome()) == (second.game.events, second.outcome())


@settings(max_examples=100)
@given(any_design, st.integers(), st.sampled_from([0, 0.1, 0.6]))
def test_voldemort_plays_alike_on_every_rung(design, seed, garble):
    game = Game(seed)
    for actor, move in Match(design, seed, player=Player(garble=garble)).play().game.moves:
        assert actor == HARRY or move == voldemort.scheme(game.threat())
        game.play(actor, move)


@given(any_design, st.integers(), st.integers(0, 20))
def test_harrys_message_does_not_depend_on_what_is_hidden(design, seed, turns):
    match = Match(design, seed).play(turns)
    before = match.question(match.options())
    match.game.horcruxes = list(PLACES[: len(match.game.horcruxes)])
    match.game.decoys, match.game._status = list(PLACES[-3:]), None
    assert match.question(match.options()) == before


def test_the_naive_game_has_the_published_proportions():
    games = [Match(NAIVE, seed).play().outcome() for seed in range(20)]
    calls = [charge for game in games for charge in game.charges]
    last_inputs = [game.charges[-1].input_tokens for game in games]
    assert 100 <= sum(call.output_tokens for call in calls) / len(calls) <= 200
    assert 5000 <= sum(last_inputs) / len(games) <= 7000


@pytest.mark.parametrize("design", [NAIVE, PUBLISHED, BEST])
def test_a_model_that_never_gives_a_move_is_retried_a_bounded_number_of_times(design):
    match = Match(replace(design, ask_when=None), 0, scripted("Let me think.")).play(turns=2)
    assert match.game.turn == 3
    assert sum(charge.agent == HARRY for charge in match.charges) == 2 * ATTEMPTS
    assert all(charge.rejected for charge in match.charges)
    assert match.model_turns == 0


def test_a_turn_with_one_option_is_not_the_models():
    match = Match(replace(PUBLISHED, shortlist=lambda options: options[:1]), 0).play(turns=5)
    assert match.charges
    assert match.model_turns == 0


def test_the_models_reply_decides_the_move():
    match = Match(PUBLISHED, 0, scripted("MOVE: fortify Azkaban")).play(turns=1)
    assert (match.game.moves[0], match.model_turns) == ((HARRY, Move("fortify", "Azkaban")), 1)


def test_a_game_goes_on_unchanged_after_a_call_fails():
    failures = [CourseError("The cap is spent.")]

    def fails_once(request):
        if failures and "Voldemort in" in request.system and "Turn 3." in request.prompt:
            raise failures.pop()
        return Player()(request)

    match = Match(NAIVE, 0, stand_in(fails_once))
    with pytest.raises(CourseError):
        match.play()
    assert match.game.to_move == VOLDEMORT
    assert match.play(turns=3).outcome() == Match(NAIVE, 0).play(turns=5).outcome()


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("**MOVE:** `Search` sea cave.", Move("search", "Sea Cave")),
        ("**Move**: attack <Azkaban>", Move("attack", "Azkaban")),
        ("MOVE: search the Burrow", Move("search", "Burrow")),
        ("MOVE: search Burrow\nNo.\nMOVE: ally Burrow", Move("ally", "Burrow")),
        ("MOVE: wait Hogwarts", Move("wait")),
        ("MOVE: search Paris", Move("search")),
        ("I would search Azkaban.", None),
    ],
)
def test_replies_are_read_as_real_models_write_them(reply, move):
    assert read_move(reply) == move


def test_invalid_moves_are_counted_both_ways():
    assert count_invalid(stand_in(Player(garble=1)), 3) == {"moves": 3, "free": 3, "constrained": 0}
    assert count_invalid(scripted("Hm."), 2) == {"moves": 2, "free": 2, "constrained": 2}


def test_helpers_are_the_code_that_the_lessons_teach():
    ladder = (solver.legal_moves, solver.shortlist, beliefs.BeliefMap, voldemort.obvious_move)
    assert_taught("10_horcrux_ladder", *ladder, boundary.Briefing, boundary.brief)
    beyond = (solver.entropy, solver.expected_bits, solver.is_close, boundary.choice_of)
    assert_taught("11_beyond_the_ladder", *beyond, bill.cached_usd)
