import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.errors import CourseError
from helpers.horcrux import game as rules
from helpers.horcrux.beliefs import BeliefMap, LastSignal, Tracker
from helpers.horcrux.game import (
    AREAS,
    AUDIENCE,
    CORRUPT,
    HARRY,
    MOVES,
    PLACES,
    REGION_OF,
    VOLDEMORT,
    WAIT,
    Game,
    Move,
)
from helpers.horcrux.strategies import (
    Tactics,
    expected_bits,
    legal_moves,
    likeliest,
    score_moves,
    shortlist,
)

ALL_MOVES = [move for moves in MOVES.values() for move in moves]
VOLDEMORTS_MOVES = [Move(action, place) for action in ("relocate", "decoy") for place in PLACES]
any_play = given(seed=st.integers(), dice=st.randoms(use_true_random=True))


def random_play(seed, dice):
    """Yield the game after each move of a game in which everyone plays anything legal."""
    game = Game(seed)
    while not game.over:
        actor, moves = game.to_move, ALL_MOVES
        if actor == VOLDEMORT:
            moves = [*VOLDEMORTS_MOVES, CORRUPT, *[WAIT] * 20]
        elif game.audience_searches and dice.random() < 0.1:
            actor = AUDIENCE
        elif dice.random() < 0.1:  # Chance alone would seldom destroy all three.
            moves = [Move("attack", game.horcruxes[0])]
        elif dice.random() < 0.7:
            moves = [move for move in moves if move.action != "attack"]
        game.play(actor, dice.choice([move for move in moves if not game.objection(actor, move)]))
        yield game


def turn(game, harry, voldemort=WAIT):
    event = game.play(HARRY, harry)
    game.play(VOLDEMORT, voldemort)
    return event


def empty_place(game):
    return next(place for place in PLACES if place not in game.horcruxes)


@any_play
def test_solver_offers_all_the_legal_moves_and_no_others(seed, dice):
    belief = LastSignal()
    for game in random_play(seed, dice):
        belief.observe(game.events[-1])
        if game.over:
            break
        if game.to_move == VOLDEMORT:
            assert not any(game.objection(VOLDEMORT, move) for move in game.threat().legal)
            continue
        legal = legal_moves(game.status())
        assert legal == [move for move in ALL_MOVES if not game.objection(HARRY, move)]
        for worth in (likeliest, expected_bits):
            options = shortlist(score_moves(legal, game.status(), belief, worth, Tactics()))
            assert 2 <= len(options) <= 3
            assert all(option.move in legal for option in options)


@any_play
def test_beliefs_stay_valid_probabilities(seed, dice):
    published, tracker = BeliefMap(), Tracker()
    for game in random_play(seed, dice):
        for belief, total in ((published, 1), (tracker, len(game.horcruxes))):
            belief.observe(game.events[-1])
            assert all(0 <= belief.chance(area) <= 1 + 1e-12 for area in AREAS)
            assert sum(belief.chance((p,)) for p in PLACES) == pytest.approx(total, abs=1e-4)


@any_play
def test_a_seed_and_the_moves_replay_the_game(seed, dice):
    *_, played = random_play(seed, dice)
    again = Game(seed)
    for actor, move in played.moves:
        again.play(actor, move)
    assert (again.events, again.horcruxes) == (played.events, played.horcruxes)


@any_play
def test_nothing_shares_a_place_and_harry_never_hears_where_voldemort_acts(seed, dice):
    for game in random_play(seed, dice):
        hidden = game.horcruxes + game.decoys
        assert len(hidden) == len(set(hidden))
        assert 0 <= game.magic <= rules.MAGIC
    assert not any(event.place for event in game.events if event.actor == VOLDEMORT)


def test_there_are_ninety_moves():
    assert len(set(ALL_MOVES)) == 90


@pytest.mark.parametrize(("dark_move", "accuracy"), [(WAIT, 0.85), (CORRUPT, 0.6)])
def test_searches_are_right_as_often_as_the_rules_say(dark_move, accuracy):
    right = 0
    for seed in range(2000):
        game = Game(seed)
        turn(game, Move("retreat", "Burrow"), dark_move)
        right += turn(game, Move("search", "Azkaban")).positive == ("Azkaban" in game.horcruxes)
    assert right / 2000 == pytest.approx(accuracy, abs=0.03)


def test_a_ward_pins_a_horcrux_and_makes_searches_right():
    for seed in range(30):
        game = Game(seed)
        place = game.horcruxes[0]
        turn(game, Move("fortify", place), CORRUPT)
        assert game.play(HARRY, Move("search", place)).positive
        assert game.objection(VOLDEMORT, Move("relocate", place)) == f"{place} is warded"


def test_an_ally_sees_through_a_decoy_and_an_attack_is_wasted_on_it():
    game = Game(0)
    place = empty_place(game)
    turn(game, Move("retreat", place), Move("decoy", place))
    assert turn(game, Move("ally", place)).result == rules.NOT_FOUND
    assert turn(game, Move("attack", place)).result == rules.DECOY
    assert (game.decoys, game.uses_left["attack"]) == ([], 6)


def test_an_investigation_covers_the_region():
    game = Game(0)
    neighbour = next(p for p in REGION_OF[game.horcruxes[0]] if p not in game.horcruxes)
    turn(game, Move("fortify", neighbour))
    assert turn(game, Move("investigate", neighbour)).positive
    assert not turn(game, Move("search", neighbour)).positive


def test_retreat_ends_corruption_and_restores_magic():
    game = Game(0)
    turn(game, Move("ally", "Burrow"), CORRUPT)
    assert (game.status().corrupted, game.magic) == (True, 5)
    turn(game, Move("retreat", "Burrow"))
    assert (game.status().corrupted, game.magic) == (False, 7)


def test_an_illegal_move_names_the_cause_and_changes_nothing():
    game = Game(0)
    turn(game, Move("search", "Burrow"))
    before = game.status()
    with pytest.raises(CourseError, match="Burrow is on cooldown"):
        game.play(HARRY, Move("search", "Burrow"))
    assert game.status() == before


def test_the_audience_does_not_shift_harrys_luck():
    plain, helped = Game(3), Game(3)
    helped.play(AUDIENCE, Move("search", "Burrow"))
    for place in PLACES:
        assert turn(plain, Move("search", place)) == turn(helped, Move("search", place))
