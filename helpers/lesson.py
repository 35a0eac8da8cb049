"""What a lesson's set-up cell does to its kernel."""

import html
import logging
from typing import Any

import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import display

from helpers.models import (
    Meter,
    budget,
    chosen_model,
    course_model,
    interrupts,
    is_live,
    prices,
    replay,
    settings,
)
from helpers.models.metered import MeteredModel
from helpers.models.providers import PROVIDERS


class CellBill:
    """Shows under each cell what its model calls cost, and any failure that a pattern hid."""

    def __init__(self) -> None:
        self._meter: Meter | None = None

    def open(self, _info: Any) -> None:
        replay.rewind()
        interrupts.watch()
        self._meter = Meter().__enter__()

    def close(self, result: Any) -> None:
        meter, self._meter = self._meter, None
        if meter is None:
            return
        meter.__exit__()
        if meter.calls:
            _show(f"This cell: {meter!r}", "small")
        if any(call.cut and not call.replayed for call in meter.calls):
            _show(f"For longer replies, raise {settings.MAX_TOKENS.name}.", "small")
        already_shown = str(getattr(result, "error_in_exec", ""))
        for problem in meter.problems:
            if str(problem) not in already_shown:
                _show(f"A model call in this cell failed. {problem}", "strong")


def _show(text: str, tag: str) -> None:
    # tex2jax_ignore stops Jupyter from reading dollar signs as mathematics.
    markup = f'<{tag} class="tex2jax_ignore mathjax_ignore">{html.escape(text)}</{tag}>'
    display({"text/plain": text, "text/html": markup}, raw=True)


_cell_bill = CellBill()


def start_lesson() -> MeteredModel:
    """Turn on the bill under each cell, say which model is chosen, and return that model."""
    if shell := get_ipython():
        shell.events.register("pre_run_cell", _cell_bill.open)  # Registering twice does nothing.
        shell.events.register("post_run_cell", _cell_bill.close)
    # The SDK logs the failures that lessons cause on purpose; the lessons show them in full.
    for name in ("strands", "strands_tools"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    pd.set_option("display.max_colwidth", 120, "display.html.use_mathjax", False)
    print(f"Model: {chosen_model()}")
    settings.check_all()
    prices.estimator()  # Loaded now, or the first call would look slow in a timeline.
    if is_live():
        print("The text describes the stand-in's run. Where this one differs, trust the outputs.")
    if chosen_model().partition(":")[0] in PROVIDERS:
        print(f"Cap: {budget.DOLLARS}; {budget.TOKENS}")
    model = course_model()
    model.get_config()  # A recording that cannot be read should fail here.
    return model
