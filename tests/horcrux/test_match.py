import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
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
    Game,
    Match,
    Move,
    Player,
    beliefs,
    designs,
    prompts,
    read_move,
    strategies,
)
from helpers.horcrux.match import ATTEMPTS
from helpers.kit import Meter, ToolCall, scripted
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
    assert designs.total_usd(fast.charges) == pytest.approx(meter.usd)


@given(any_design, st.integers())
def test_a_seed_replays_the_same_game(design, seed):
    first, second = (Match(design, seed).play() for _ in range(2))
    assert (first.game.events, first.outcome()) == (second.game.events, second.outcome())


@settings(max_examples=100)
@given(any_design, st.integers(), st.sampled_from([0, 0.1, 0.6]))
def test_voldemort_plays_alike_on_every_rung(design, seed, garble):
    game = Game(seed)
    for actor, move in Match(design, seed, player=Player(garble=garble)).play().game.moves:
        assert actor == HARRY or move == strategies.voldemorts_move(game.threat())
        game.play(actor, move)


@given(any_design, st.integers(), st.integers(0, 20))
def test_harrys_message_does_not_depend_on_what_is_hidden(design, seed, turns):
    match = Match(design, seed).play(turns)
    before = match.question(match.options())
    match.game.horcruxes = list(PLACES[: len(match.game.horcruxes)])
    match.game.decoys, match.game._status = list(PLACES[-3:]), None
    assert match.question(match.options()) == before


def test_the_naive_game_has_the_published_proportions():
    """It was built to, as lessons 09 and 10 say."""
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


def test_a_model_that_invents_a_tool_is_not_left_to_loop():
    with Meter() as meter:
        Match(NAIVE, 0, stand_in(lambda request: ToolCall("search"))).play(turns=1)
    assert len(meter.calls) == 2 * ATTEMPTS


def test_a_shortlist_too_long_for_the_boundary_is_refused_with_the_cause():
    with pytest.raises(CourseError, match=r"boundary refused.*options.*at most 4"):
        Match(replace(PUBLISHED, shortlist=list), 0).step()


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
        (
            "MOVE: search Burrow\nIf that works, my next move: attack Azkaban",
            Move("search", "Burrow"),
        ),
        ("**MOVE: search Burrow**\nNEXT MOVE: attack Azkaban", Move("search", "Burrow")),
        ("So MOVE: search Burrow. My next move: attack Azkaban", Move("search", "Burrow")),
        ("### Final move:\n\nsearch Burrow", Move("search", "Burrow")),
        ("One to remove: attack Azkaban", None),
        ("I would search Azkaban.", None),
    ],
)
def test_replies_are_read_as_real_models_write_them(reply, move):
    assert read_move(reply) == move


@pytest.mark.parametrize("tokens", [0, 30, 300])
def test_the_length_of_a_reply_is_a_setting_that_changes_no_move(tokens):
    match = Match(NAIVE, 4, player=Player(paragraph=tokens)).play()
    assert match.game.moves == Match(NAIVE, 4).play().game.moves
    assert all(tokens < charge.output_tokens <= tokens + 9 for charge in match.charges)


def test_asked_for_one_line_the_stand_in_gives_the_same_moves():
    match = Match(RUNGS["thrifty"], 4).play()
    assert match.game.moves == Match(NAIVE, 4).play().game.moves
    assert max(charge.output_tokens for charge in match.charges) <= 9


def test_a_window_keeps_that_many_replies_on_both_paths():
    design, player = replace(NAIVE, window=3), Player(garble=0)
    with Meter() as meter:
        slow = Match(design, 4, stand_in(player)).play(turns=8)
    assert max(len(call.request.messages) for call in meter.calls) == 7
    assert slow.outcome() == Match(design, 4, player=player).play(turns=8).outcome()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"reply": "short"}, "paragraph, line, schema"),
        ({"reply": "schema"}, "need a solver"),
        ({"window": -1}, "0 or more"),
        ({"window": 5, "pricing": designs.cached_usd}, "cache would miss"),
    ],
)
def test_a_design_that_cannot_work_is_refused(change, cause):
    with pytest.raises(CourseError, match=cause):
        replace(NAIVE, **change)


@pytest.mark.parametrize("design", [NAIVE, BEST])
def test_two_games_at_once_get_their_own_tokens(design):
    def play(seed):
        return Match(design, seed, stand_in(delay=0.005)).play(turns=10).outcome()

    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(play, (0, 1)))
    assert together == [Match(design, seed).play(turns=10).outcome() for seed in (0, 1)]


def test_importing_the_game_loads_no_drawing():
    script = (
        "import sys, helpers.horcrux; sys.exit(len({'matplotlib', 'ipywidgets'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_helpers_are_the_code_that_the_lessons_teach():
    ladder = (
        strategies.legal_moves,
        strategies.shortlist,
        beliefs.BeliefMap,
        strategies.obvious_move,
    )
    assert_taught("10_horcrux_ladder", *ladder, prompts.Briefing, prompts.brief)
    beyond = (strategies.entropy, strategies.expected_bits, strategies.is_close, prompts.choice_of)
    assert_taught("11_beyond_the_ladder", *beyond, designs.cached_usd)
