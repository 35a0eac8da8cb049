"""What a lesson's set-up cell does to its kernel."""

import html
import logging
from typing import Any

import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import display

from helpers.models import Meter, chosen_model, course_model
from helpers.models.metered import MeteredModel


class CellBill:
    """Shows, under each cell that called a model, what the cell cost."""

    def __init__(self) -> None:
        self._meter: Meter | None = None

    def open(self, _info: Any) -> None:
        self._meter = Meter().__enter__()

    def close(self, _result: Any) -> None:
        meter, self._meter = self._meter, None
        if meter is None:
            return
        meter.__exit__()
        if meter.calls:
            bill = f"This cell: {meter!r}"
            # tex2jax_ignore stops Jupyter from reading dollar signs as mathematics.
            small = f'<small class="tex2jax_ignore mathjax_ignore">{html.escape(bill)}</small>'
            display({"text/plain": bill, "text/html": small}, raw=True)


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
    return course_model()
