"""Is the ladder fair? python -m tests.benchmarks.horcrux_fairness

First: how often Voldemort's move on each rung differs from the one rule that he follows without a
model. Then: whether `best` still beats `published` against other Voldemorts and other stand-ins.
"""

from dataclasses import replace

from helpers.horcrux import BEST, PUBLISHED, RUNGS, VOLDEMORT, Match, Player, tournament
from helpers.horcrux.game import WAIT, Game
from helpers.horcrux.strategies import obvious_move, roll, voldemorts_move

SEEDS = range(10_000, 10_500)
CASES = {
    "Voldemort answers every lead": (lambda t: t.legal[0] if t.lead else WAIT, Player()),
    "Voldemort plays at random": (lambda t: t.legal[int(roll(str(t)) * len(t.legal))], Player()),
    "Voldemort only waits": (lambda t: WAIT, Player()),
    "the stand-in never garbles": (obvious_move, Player(garble=0)),
    "the stand-in garbles half": (obvious_move, Player(garble=0.5)),
}


def departures(design, seeds):
    for seed in seeds:
        game = Game(seed)
        for actor, move in Match(design, seed).play().game.moves:
            if actor == VOLDEMORT:
                yield move != voldemorts_move(game.threat())
            game.play(actor, move)


if __name__ == "__main__":
    for rung, design in RUNGS.items():
        moves = list(departures(design, SEEDS[:100]))
        print(f"{rung:30} {sum(moves)} of {len(moves):,} of Voldemort's moves differ")
    for case, (heuristics, player) in CASES.items():
        published, best = (
            tournament(replace(design, heuristics=heuristics), SEEDS, player)
            for design in (PUBLISHED, BEST)
        )
        gain = best.gain_over(published)
        print(f"{case:30} published {published.win_rate.value:.0%}, best {gain:+.0%}")
