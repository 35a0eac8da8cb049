"""Step through a run, one model call at a time."""

import ipywidgets as widgets

from helpers.display.widgets import Panel, explore
from helpers.kit import Meter


def step_through(meter: Meter, start_at: str | None = None) -> Panel:
    """Show exactly what each call was sent and what it replied, from `start_at`'s first call."""
    calls = meter.calls

    def describe(call: int) -> str:
        if not calls:
            return "This meter recorded no calls."
        shown = calls[call - 1]
        return (
            f"Call {call} of {len(calls)}: {shown.agent}\n\n"
            f"--- sent ({shown.input_tokens:,} tokens) ---\n{shown.request}\n\n"
            f"--- reply ({shown.output_tokens:,} tokens) ---\n{shown.error or shown.reply}"
        )

    first = next((n for n, call in enumerate(calls, 1) if call.agent == start_at), 1)
    return explore(describe, call=widgets.IntSlider(first, min=1, max=max(len(calls), 1)))
