"""Checks for lessons 09 to 11."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import fsum, isclose
from numbers import Real

from strands import Agent
from strands.models import Model

from helpers.checks import exercise, expect
from helpers.horcrux.beliefs import Belief
from helpers.horcrux.designs import NAIVE, NO_MODEL, Charge, total_usd
from helpers.horcrux.game import (
    ACCURACY,
    HARRY,
    NOTHING,
    PLACES,
    TRACE,
    VOLDEMORT,
    Event,
    Game,
    Move,
    Threat,
)
from helpers.horcrux.match import Match
from helpers.horcrux.strategies import Option, obvious_move
from helpers.kit import Meter
from helpers.models import stand_in


def _number(answer: object) -> float:
    expect(isinstance(answer, Real), f"your function returns {answer!r}, and not a number.")
    return float(answer)  # type: ignore[arg-type]


@exercise
def forecast(total_input: Callable[[int, int, int, int], int]) -> None:
    for turns, system, message, reply in ((1, 400, 20, 100), (2, 400, 20, 100), (50, 300, 35, 170)):
        sent = sum(system + message + earlier * (message + reply) for earlier in range(turns))
        answer = _number(total_input(turns, system, message, reply))
        expect(
            isclose(answer, sent),
            f"with {turns=}, {system=}, {message=} and {reply=}, the calls are sent {sent:,} "
            f"tokens in all, and you return {answer:,.0f}. Count the earlier messages and replies.",
        )


@exercise
def bounded(new_harry: Callable[[Model], Agent]) -> None:
    model = stand_in(lambda request: "I am still looking. " * 22)
    harry = new_harry(model)
    expect(isinstance(harry, Agent), f"your function returns {harry!r}, and not an Agent.")
    expect(harry.model is model, "give him the model that your function is given.")
    with Meter(apart=True) as meter:
        for turn in range(1, 41):
            harry(f"Turn {turn}. Harry searched Azkaban: no trace.")
    expect(
        all(call.request.messages[0]["role"] == "user" for call in meter.calls),
        "a conversation began with a reply, which Bedrock refuses. Drop whole turns.",
    )
    last = meter.calls[-1].request
    expect(
        all(one["role"] != following["role"] for one, following in pairwise(last.messages)),
        "you dropped half of a turn. Keep each message together with its reply.",
    )
    most = max(call.input_tokens for call in meter.calls)
    expect(most <= 2500, f"in a game of 40 turns, one call was sent {most:,} tokens.")
    expect(
        "Turn 35." in str(last), "on turn 40 he was no longer sent turn 35. A turn is two messages."
    )


@exercise
def waste(wasted_share: Callable[[list[Charge]], float]) -> None:
    for seed in (4, 5):
        charges = Match(NAIVE, seed).play().charges
        share = total_usd(charge for charge in charges if charge.rejected) / total_usd(charges)
        answer = _number(wasted_share(charges))
        expect(
            isclose(answer, share, abs_tol=1e-4),
            f"on seed {seed} rejected replies took {share:.4f} of the dollars, and you return "
            f"{answer:.4f}. Late calls cost more than early ones, and output more than input.",
        )


@exercise
def forgiving(new_map: Callable[[], Belief]) -> None:
    belief = new_map()
    belief.observe(Event(1, HARRY, "attack", "Azkaban", NOTHING))
    belief.observe(Event(1, VOLDEMORT, "wait"))
    belief.observe(Event(2, HARRY, "search", "Hogwarts", TRACE, ACCURACY))
    expect(belief.chance(("Azkaban",)) == 0, "Azkaban gained weight though nothing had moved.")
    belief.observe(Event(2, VOLDEMORT, "relocate"))
    chances = {place: belief.chance((place,)) for place in PLACES}
    expect(
        chances["Azkaban"] > 0, "after a relocation, a place that was attacked is still at zero."
    )
    total = fsum(chances.values())
    expect(isclose(total, 1), f"after a relocation the weights sum to {total:.3f}.")
    expect(
        chances["Hogwarts"] > chances["Burrow"] > chances["Azkaban"],
        "the map lost what it knew: a place with a trace should still lead an unvisited one, and "
        "that should lead an attacked one.",
    )


@exercise
def decoy_rule(heuristic: Callable[[Threat], Move | None]) -> None:
    for seed in range(12):
        game = Game(seed)
        for actor, move in Match(NAIVE if seed % 2 else NO_MODEL, seed).play().game.moves:
            if actor == VOLDEMORT:
                threat = game.threat()
                decoys = [legal for legal in threat.legal if legal.action == "decoy"]
                wanted = decoys[0] if decoys and len(threat.lead) == 1 else obvious_move(threat)
                answer = heuristic(threat)
                expect(
                    answer == wanted,
                    f"with the lead {threat.lead} and {threat.uses_left['decoy']} decoys left, "
                    f"the answer is {wanted}, and yours is {answer}.",
                )
            game.play(actor, move)


_DECISIONS: list[tuple[dict[str, float], bool, str]] = [
    ({"attack": 1.05, "search": 1.0, "ally": 0.5}, True, "an attack narrowly leads"),
    ({"search": 1.0, "attack": 0.95, "ally": 0.5}, True, "an attack is a close second"),
    ({"search": 1.0, "ally": 0.98, "retreat": 0.0}, False, "two ways of looking are close"),
    ({"search": 1.0, "ally": 0.98, "attack": 0.3}, False, "the attack is a distant third"),
    ({"attack": 2.0, "search": 1.0, "ally": 0.5}, False, "the attack is far ahead"),
    ({"attack": 1.0}, False, "there is only one option"),
]


@exercise
def high_stakes(worth_asking: Callable[[Sequence[Option]], bool]) -> None:
    for scores, wanted, case in _DECISIONS:
        options = [Option(Move(action, "Azkaban"), 0.5, score) for action, score in scores.items()]
        expect(
            bool(worth_asking(options)) == wanted,
            f"your rule {'does not ask' if wanted else 'asks'} the model when {case}.",
        )


@exercise
def decoy_update(after_trace: Callable[[float, float, float], float]) -> None:
    for horcrux, decoy, accuracy in ((0.2, 0.0, 0.85), (0.2, 0.2, 1.0), (0.3, 0.5, 0.6)):
        dark = horcrux + decoy
        wanted = horcrux * accuracy / (dark * accuracy + (1 - dark) * (1 - accuracy))
        answer = _number(after_trace(horcrux, decoy, accuracy))
        expect(
            isclose(answer, wanted, abs_tol=1e-3),
            f"with {horcrux=}, {decoy=} and {accuracy=} the chance is {wanted:.3f}, and you return "
            f"{answer:.3f}. A decoy shows a trace as often as a Horcrux does.",
        )
