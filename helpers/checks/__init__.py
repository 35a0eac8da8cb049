"""The exercises' checks, a module for each part of the course. They test behaviour, not wording."""

import functools
import traceback
from collections.abc import Callable

from helpers.models import STAND_IN, using


class NotYet(Exception):
    """What is wrong with the learner's answer."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise NotYet(otherwise)


def exercise[**Answer](check: Callable[Answer, None]) -> Callable[Answer, None]:
    """Make `check` free to run, and make it print its verdict rather than stop Run All."""

    @functools.wraps(check)
    def report(*args: Answer.args, **kwargs: Answer.kwargs) -> None:
        try:
            with using(STAND_IN):
                check(*args, **kwargs)
        except NotYet as problem:
            print(f"Not yet: {problem}")
        except Exception as error:
            print(f"Not yet: {_in_plain_words(error)}")
        else:
            print("Correct.")

    return report


def _in_plain_words(error: BaseException) -> str:
    """What went wrong, and on which of the learner's own lines."""
    error = getattr(error, "original_exception", error)
    if isinstance(error, KeyError):
        cause = f"it looked for {error}, which is not there"
    else:
        cause = str(error).partition("\n")[0].rstrip(".") or "it gave no reason"
    frames = traceback.walk_tb(error.__traceback__)
    in_cells = [
        (frame, line) for frame, line in frames if frame.f_globals.get("__name__") == "__main__"
    ]
    if not in_cells:
        return f"your answer could not be used: {cause}."
    place = traceback.StackSummary.extract(iter(in_cells))[-1]
    return f"`{place.name}` stopped at `{place.line}`: {cause}."
