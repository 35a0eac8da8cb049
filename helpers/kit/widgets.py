"""Widgets that carry a still of themselves, for readers with no kernel."""

import html
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as widgets
import pandas as pd

from .meter import Meter
from .pictures import Picture

View = Picture | pd.DataFrame | str
_TEXT_STYLE = (
    "white-space:pre-wrap;line-height:1.35;margin:0;font-family:monospace;"
    "word-break:normal;overflow-wrap:anywhere"  # JupyterLab would break a line inside any word.
)


def as_html(view: pd.DataFrame | str) -> str:
    """Escaped, and hidden from MathJax, so that text stays text."""
    if isinstance(view, str):
        inner = f'<pre style="{_TEXT_STYLE}">{html.escape(view)}</pre>'
    else:
        inner = view.to_html(border=0)
    return f'<div class="jp-RenderedHTMLCommon tex2jax_ignore mathjax_ignore">{inner}</div>'


class Panel(widgets.VBox):  # type: ignore[misc]
    """Controls above a picture and some text. `show` redraws in place, so nothing flickers."""

    def __init__(self, controls: Sequence[widgets.Widget]) -> None:
        self.image = widgets.Image(layout={"max_width": "100%", "align_self": "flex-start"})
        self.text = widgets.HTML(layout={"max_height": "26em", "overflow": "auto"})
        self._plain = ""
        bar = widgets.Box(list(controls), layout={"flex_flow": "row wrap"})
        super().__init__([bar, self.image, self.text])

    def show(self, *views: View) -> None:
        """Show at most one picture, then any tables and text."""
        pictures = [view for view in views if isinstance(view, Picture)]
        others = [view for view in views if not isinstance(view, Picture)]
        self.image.value = pictures[0].png() if pictures else b""
        self.image.layout.display = None if pictures else "none"
        self.text.value = "".join(map(as_html, others))
        self._plain = "\n".join(repr(v) if isinstance(v, Picture) else str(v) for v in views)

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """JupyterLab picks the live widget from this bundle; GitHub picks the still."""
        bundle: dict[str, Any] = super()._repr_mimebundle_(**kwargs)
        bundle["text/plain"] = self._plain
        if self.image.value:
            bundle["image/png"] = bytes(self.image.value)
        return bundle

    def __repr__(self) -> str:
        return "<Panel>"


def explore(draw: Callable[..., View | Sequence[View]], **controls: Any) -> Panel:
    """Call `draw` with the controls' values, now and whenever one changes.

    A control is a widget, or what `ipywidgets.interact` takes for one: a list, a range as a
    tuple, a bool or a string.
    """
    inputs = {name: _control(name, given) for name, given in controls.items()}
    panel = Panel(list(inputs.values()))

    def redraw(_change: object = None) -> None:
        try:
            views = draw(**{name: control.value for name, control in inputs.items()})
        except Exception as error:
            # Jupyter sends a callback's error to a log that nobody has open.
            panel.show(f"{type(error).__name__}: {error}")
            raise
        panel.show(*([views] if isinstance(views, View) else views))

    for control in inputs.values():
        control.observe(redraw, "value")
    redraw()
    return panel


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


def _control(name: str, given: Any) -> widgets.Widget:
    is_widget = isinstance(given, widgets.Widget)
    control = given if is_widget else widgets.interactive.widget_from_abbrev(given)
    control.description = control.description or name.replace("_", " ")
    control.style.description_width = "initial"
    control.layout.margin = "2px 16px 2px 2px"
    if control.has_trait("continuous_update"):
        control.continuous_update = False
    if isinstance(control, widgets.Checkbox):
        control.indent = False
    if isinstance(control, widgets.Checkbox | widgets.Dropdown):
        control.layout.width = "auto"
    if isinstance(control, widgets.Text):
        control.layout.width = "90%"
    return control
