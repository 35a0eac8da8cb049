"""How a bulk cell, which stays on the stand-in, offers a small run on the real model."""

from collections.abc import Callable
from typing import TypeVar

from helpers.models.meter import Meter, hidden_from_open_meters
from helpers.models.switch import STAND_IN, is_live, using

Result = TypeVar("Result")


def live_sample(what: str, run: Callable[[], Result], spend: bool = False) -> Result | None:
    """Say what `run()` would cost. Only with `spend`, run it on the chosen model and return it.

    The estimate is a rehearsal on the stand-in, so `run` has to build its agents afresh.
    """
    with using(STAND_IN), hidden_from_open_meters(), Meter() as rehearsal:
        run()
    print(f"Estimate for {what}: {rehearsal!r}.")
    print("A real model may write more and take more turns.")
    if spend and is_live():
        return run()
    missing = ["choose a real model with use_model(...)"] * (not is_live())
    missing += ["set spend=True"] * (not spend)
    print(f"Not run live. To run it, {' and '.join(missing)}.")
    return None
