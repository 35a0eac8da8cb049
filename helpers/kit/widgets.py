"""Widgets that keep their own bill, and leave a still for readers with no kernel."""

import html
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import ipywidgets as widgets
from IPython.display import display
lazy from matplotlib.figure import Figure
lazy from pandas import DataFrame

from .meter import Meter

type View = Figure | DataFrame | str

_NO_MATHS = "tex2jax_ignore mathjax_ignore"
_TEXT_STYLE = (
    "white-space:pre-wrap;line-height:1.35;margin:0;font-family:monospace;"
    "word-break:normal;overflow-wrap:anywhere"  # JupyterLab would break a line inside any word.
)
_RUN_ME = "Run this cell to use its controls."
# Where a saved widget has lost its kernel, JupyterLab ignores the still and prints "model not
# found", in a node with no children. This hides that node, and _RUN_ME under a live panel.
_RUN_ME_HTML = (
    "<style>.jp-OutputArea-output.jupyter-widgets:not(:has(*)),"
    " .jp-OutputArea:has(.kit-panel) .jp-OutputArea-child:has(.kit-run-me)"
    f' {{display:none}}</style><small class="kit-run-me">{_RUN_ME}</small>'
)


class Panel(widgets.VBox):  # type: ignore[misc]
    """Controls above a picture, some text and a bill. `show` redraws in place, with no flicker.

    Do what a control asks for inside `with panel.metering():`. `meter` then holds all the calls
    that the panel has caused, and the meters around it hold none of them.
    """

    def __init__(self, controls: Sequence[widgets.Widget]) -> None:
        self.meter = Meter(apart=True)
        self.image = widgets.Image(layout={"max_width": "100%", "align_self": "flex-start"})
        self.text, self.bill = widgets.HTML(), widgets.HTML()
        self._plain_views: list[str] = []
        self._plain_bill: list[str] = []
        bar = widgets.Box(list(controls), layout={"flex_flow": "row wrap"})
        super().__init__([bar, self.image, self.text, self.bill])
        self.add_class("kit-panel")

    def show(self, *views: View) -> None:
        """Show at most one picture, then any tables and text. Each of those scrolls by itself."""
        shown: Sequence[Any] = views  # Told apart by their methods, so as to import no library.
        figures = [view for view in shown if hasattr(view, "savefig")]
        self.image.value = _png(figures[0]) if figures else b""
        self.image.layout.display = None if figures else "none"
        self.text.value = "".join(_html(view) for view in shown if not hasattr(view, "savefig"))
        self._plain_views = [repr(v) if hasattr(v, "savefig") else str(v) for v in views]

    @contextmanager
    def metering(self) -> Iterator[None]:
        """Add the block's calls to the bill, and show its problems until the next block's."""
        latest, failure = Meter(), ""
        try:
            with self.meter, latest:
                yield
            latest.claim_problems()
        except BaseException as error:
            latest.stop()  # After an interrupt, the SDK's threads would go on spending.
            failure = f"{type(error).__name__}: {error}"
            self.show(failure)  # Jupyter sends a callback's error to a log that nobody has open.
            raise
        finally:
            bill = [f"This widget so far: {self.meter!r}"] if self.meter.calls else []
            problems = sorted(str(each) for each in latest.problems if str(each) not in failure)
            self._plain_bill = bill + problems
            lines = [_line(text, "small") for text in bill] + [_line(t, "strong") for t in problems]
            self.bill.value = "".join(lines)

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """JupyterLab picks the live widget from this bundle; GitHub picks the still."""
        bundle: dict[str, Any] = super()._repr_mimebundle_(**kwargs)
        bundle["text/plain"] = "\n".join(self._plain_views + self._plain_bill)
        if self.image.value:
            bundle["image/png"] = bytes(self.image.value)
        return bundle

    def _ipython_display_(self) -> None:
        display(self._repr_mimebundle_(), raw=True)
        display({"text/plain": _RUN_ME, "text/html": _RUN_ME_HTML}, raw=True)

    def __repr__(self) -> str:
        return "<Panel>"


def _png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", metadata={"Software": None})
    return buffer.getvalue()


def _html(view: Any) -> str:
    """Escaped, and hidden from MathJax, so that text stays text."""
    if hasattr(view, "to_html"):
        inner = view.to_html(border=0)
    else:
        inner = f'<pre style="{_TEXT_STYLE}">{html.escape(str(view))}</pre>'
    scrolling = "max-height:24em;overflow:auto;margin-bottom:6px;border-top:1px solid #8884"
    return f'<div class="jp-RenderedHTMLCommon {_NO_MATHS}" style="{scrolling}">{inner}</div>'


def _line(text: str, tag: str) -> str:
    style = "display:block;line-height:1.5"
    return f'<{tag} class="{_NO_MATHS}" style="{style}">{html.escape(text)}</{tag}>'


def explore(draw: Callable[..., View | Sequence[View]], **controls: Any) -> Panel:
    """Call `draw` with the controls' values, now and whenever one changes.

    A control is a widget, or what `ipywidgets.interact` takes for one: a list, a range as a
    tuple, a bool or a string.
    """
    inputs = {name: _control(name, given) for name, given in controls.items()}
    panel = Panel(list(inputs.values()))

    def redraw(_change: object = None) -> None:
        with panel.metering():
            views = draw(**{name: control.value for name, control in inputs.items()})
            panel.show(*(views if isinstance(views, tuple | list) else [views]))

    for control in inputs.values():
        control.observe(redraw, "value")
    try:
        redraw()
    except BaseException:
        if panel.meter.calls:
            display(panel)  # No other bill holds these calls.
        raise
    return panel


def step_through(meter: Meter, start_at: str | None = None) -> Panel:
    """Show exactly what each call was sent and what it replied, from `start_at`'s first call."""
    calls = meter.calls
    first = next((n for n, call in enumerate(calls, 1) if call.agent == start_at), 1)
    absent = f"\nThe {start_at} made no call." if start_at and not meter.of(start_at) else ""

    def describe(call: int) -> list[str]:
        if not calls:
            return ["This meter recorded no calls."]
        shown = calls[call - 1]
        source = shown.model + ", replayed" * shown.replayed
        return [
            f"Call {call} of {len(calls)}: {shown.agent} ({source}){absent}",
            f"--- sent ({shown.input_tokens:,} tokens) ---\n{shown.request}",
            f"--- reply ({shown.output_tokens:,} tokens) ---\n{shown.error or shown.reply}",
        ]

    return explore(describe, call=widgets.IntSlider(first, min=1, max=max(len(calls), 1)))


def _control(name: str, given: Any) -> widgets.Widget:
    is_widget = isinstance(given, widgets.Widget)
    control = given if is_widget else widgets.interactive.widget_from_abbrev(given)
    if control is None:
        raise TypeError(f"{name}={given!r} is no control. Give a widget, list, tuple, bool or str.")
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
