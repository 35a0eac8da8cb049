"""What a lesson's set-up cell does to its kernel."""

import html
import logging
from typing import Any

import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import display
from strands.types.exceptions import ContextWindowOverflowException, MaxTokensReachedException

from helpers import kit
from helpers.models import guards, settings
from helpers.models.rules import rule_books
from helpers.models.switch import KERNEL, CourseModel, course_model

FAILED = "A model call in this cell failed."
_SELF_EXPLAINING = (MaxTokensReachedException, ContextWindowOverflowException)


class CellBill:
    """Shows under each cell what its model calls cost, and any failure that a pattern hid."""

    def __init__(self) -> None:
        self._meter: kit.Meter | None = None

    def open(self, _info: Any) -> None:
        KERNEL.new_cell()
        if self._meter:  # A cell that awaits is closed in another task than it was opened in.
            self._meter.__exit__()
        self._meter = kit.Meter().__enter__()
        guards.stop_on_interrupt(self._meter)

    def close(self, result: Any) -> None:
        if (meter := self._meter) is None:
            return
        meter.__exit__()
        if meter.calls:
            _show(f"This cell: {meter!r}", "small")
        if any(call.cut and not call.replayed for call in meter.calls):
            _show(f"For longer replies, raise {settings.MAX_TOKENS.name}.", "strong")
        already_shown = str(getattr(result, "error_in_exec", ""))
        failures = {call.error for call in meter.calls if not call.simulated}
        for problem in sorted(meter.problems, key=str):
            has_failed = f"{type(problem).__name__}: {problem}" in failures
            if str(problem) not in already_shown:
                _show(f"{FAILED} {problem}" if has_failed else str(problem), "strong")


def _show(text: str, tag: str) -> None:
    # tex2jax_ignore stops Jupyter from reading dollar signs as mathematics.
    markup = f'<{tag} class="tex2jax_ignore mathjax_ignore">{html.escape(text)}</{tag}>'
    display({"text/plain": text, "text/html": markup}, raw=True)


def _show_without_traceback(shell: Any, *error: Any, tb_offset: int | None = None) -> None:
    shell.showtraceback(error, exception_only=True)


_cell_bill = CellBill()


def start_lesson(recording: str | None = None) -> CourseModel:
    """Turn on the bill under each cell, say which model is chosen, and return that model.

    Until the learner chooses one, it replays the file `recording` in data/recordings.
    """
    if shell := get_ipython():
        shell.events.register("pre_run_cell", _cell_bill.open)  # Registering twice does nothing.
        shell.events.register("post_run_cell", _cell_bill.close)
        shell.set_custom_exc(_SELF_EXPLAINING, _show_without_traceback)
        guards.refuse_unchosen_models()
    # The SDK logs the failures that lessons cause on purpose; the lessons show them in full.
    for name in ("strands", "strands_tools"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    pd.set_option("display.max_colwidth", 120, "display.html.use_mathjax", False)
    settings.check_all()
    list(rule_books())  # Loaded now, or the first call would look slow in a timeline.
    model, choice = course_model(recording=recording), settings.chosen_model()
    if choice == settings.RECORDED:
        choice = (
            f"recorded replies of {model.get_config()['model_id']}" if recording else "stand-in"
        )
    print(f"Model: {choice}")
    if settings.is_live():
        print("The text describes the stored run. Where this one differs, trust the outputs.")
    if choice.startswith(settings.PROVIDERS):
        print("Cap:", "; ".join(map(str, KERNEL.caps())))
    if choice.startswith(settings.REPLAY):
        model.chosen()  # A recording that cannot be read should fail here.
    return model
