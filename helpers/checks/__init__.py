"""The exercises' checks, one module a lesson. A check tests behaviour, not wording."""

import functools
from collections.abc import Callable
from typing import ParamSpec

from helpers.models import STAND_IN, using

Answer = ParamSpec("Answer")


class NotYet(Exception):
    """What is wrong with the learner's answer."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise NotYet(otherwise)


def exercise(check: Callable[Answer, None]) -> Callable[Answer, None]:
    """Make `check` free to run, and make it print its verdict rather than stop Run All."""

    @functools.wraps(check)
    def report(*args: Answer.args, **kwargs: Answer.kwargs) -> None:
        try:
            with using(STAND_IN):
                check(*args, **kwargs)
        except NotYet as problem:
            print(f"Not yet: {problem}")
        except Exception as error:
            print(f"Not yet: checking your answer raised {type(error).__name__}: {error}")
        else:
            print("Correct.")

    return report
