"""Checks for lesson 11."""

from collections.abc import Callable, Sequence
from math import isclose

from helpers.checks import exercise, expect
from helpers.horcrux import Move
from helpers.horcrux.solver import Option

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
        answer = after_trace(horcrux, decoy, accuracy)
        expect(
            isclose(answer, wanted, abs_tol=1e-3),
            f"with {horcrux=}, {decoy=} and {accuracy=} the chance is {wanted:.3f}, and you return "
            f"{answer:.3f}. A decoy shows a trace as often as a Horcrux does.",
        )
