"""A figure that shows itself without pyplot, and pictures of a meter. Needs matplotlib."""

import io
import textwrap
from typing import Any, cast

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from .meter import Call, Meter

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, YELLOW = "#56B4E9", "#CC79A7", "#F0E442"
INK, GREY, PALE = "#222222", "#8A8A8A", "#EEEEEE"


class PictureAxes(Axes):
    """The look of a Picture. It is set here, as rcParams would restyle every other figure too."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.set_prop_cycle(color=[BLUE, ORANGE, GREEN, RED, SKY, PURPLE])
        self.spines[["top", "right"]].set_visible(False)

    def set_title(self, label: str, *args: Any, **options: Any) -> Text:
        size = options.pop("fontsize", 11)
        return super().set_title(label, *args, **{"loc": "left", "size": size, **options})

    def legend(self, *args: Any, **options: Any) -> Any:
        return super().legend(*args, **{"frameon": False, **options})


class Picture(Figure):
    """A figure with a description, which is its alt text. Its white ground suits both themes."""

    description = ""

    def add_axes(self, *args: Any, **options: Any) -> Any:
        return super().add_axes(*args, **_with_look(options))

    def add_subplot(self, *args: Any, **options: Any) -> Any:
        return super().add_subplot(*args, **_with_look(options))

    def legend(self, *args: Any, **options: Any) -> Any:
        return super().legend(*args, **{"frameon": False, **options})

    def draw(self, renderer: Any) -> None:
        keep_as_text(self)
        super().draw(renderer)

    def png(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", metadata={"Software": None})
        return buffer.getvalue()

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data = {"image/png": self.png(), "text/plain": repr(self)}
        return data, {"image/png": {"alt": self.description}}

    def __repr__(self) -> str:
        return f"<Picture: {self.description}>"


def _with_look(options: dict[str, Any]) -> dict[str, Any]:
    is_plain = options.keys().isdisjoint({"projection", "polar"})
    return {"axes_class": PictureAxes, **options} if is_plain else options


def keep_as_text(drawing: Artist) -> None:
    """matplotlib would typeset whatever stands between two dollar signs."""
    for text in drawing.findobj(Text):
        text.set_parse_math(False)


def picture(description: str, width: float = 8, height: float = 3, **options: Any) -> Picture:
    """A blank picture, in inches. `layout=None` with fixed margins draws in half the time."""
    figure = Picture(figsize=(width, height), dpi=100, **{"layout": "constrained", **options})
    figure.description = description
    return figure


def canvas(
    ax: Axes | None, description: str, height: float, **options: Any
) -> tuple[Picture, Axes]:
    """The axes to draw on and their figure: a new Picture, or whatever figure the caller made."""
    ax = ax or picture(description, height=height, **options).subplots()
    return cast(Picture, ax.get_figure(root=True)), ax


def agents_in(meter: Meter) -> list[str]:
    return list(dict.fromkeys(call.agent for call in meter.calls))


def failures_in(meter: Meter) -> str:
    """The errors of the agents whose last call failed."""
    last_calls = {call.agent: call for call in meter.calls}.values()
    return "; ".join(f"{call.agent}: {call.error}" for call in last_calls if call.error)


def fitted(text: str, inches: float = 8) -> str:
    """Wrapped to three lines at most."""
    return textwrap.fill(text, max(int(13.5 * inches), 20), max_lines=3, placeholder=" ...")


def _source(call: Call) -> str:
    if call.simulated:
        return call.model
    return f"{call.model}, {'replayed' if call.replayed else 'live'}"


def _with_failures(label: str, meter: Meter) -> str:
    failures = failures_in(meter)
    return f"{label}\n{fitted(f'Failed: {failures}', inches=6)}" if failures else label


def draw_timeline(meter: Meter, ax: Axes | None = None) -> Picture:
    """A bar for each model call, in a lane for each agent. Failed calls are red and hatched."""
    height = 1.1 + 0.35 * len(agents_in(meter)) + 0.4 * bool(failures_in(meter))
    figure, ax = canvas(ax, "timeline of model calls", height)
    draw_lanes(meter, ax)
    ax.set_xlabel(_with_failures(ax.get_xlabel(), meter))
    keep_as_text(ax)
    return figure


def draw_lanes(meter: Meter, ax: Axes) -> None:
    calls, agents = meter.calls, agents_in(meter)
    zero = calls[0].start if calls else 0.0
    span = max((call.end - zero for call in calls), default=1.0)
    for call in calls:
        lane, left = agents.index(call.agent), call.start - zero
        width = max(call.end - call.start, span / 150)  # An instant call still shows.
        colour, hatch = (RED, "//") if call.error else (BLUE, None)
        ax.barh(lane, width, 0.6, left, color=colour, hatch=hatch, edgecolor="white", linewidth=0.5)
    ax.set_yticks(range(len(agents)), agents)
    ax.set_ylim(max(len(agents), 1) - 0.5, -0.5)
    sources = {_source(c) + ": simulated delays" * (c.simulated or c.replayed) for c in calls}
    ax.set_xlabel(f"seconds since the first call ({'; '.join(sorted(sources)) or 'none made'})")


def draw_cost(meter: Meter, ax: Axes | None = None) -> Picture:
    """Each agent's input and output tokens, with its dollars at the end of the bar."""
    bill = meter.by_agent().loc[agents_in(meter)]
    height = 1.4 + 0.35 * len(bill) + 0.4 * bool(failures_in(meter))
    figure, ax = canvas(ax, "tokens and cost by agent", height)
    ax.barh(bill.index, bill.input_tokens, 0.6, color=BLUE, label="input")
    bars = ax.barh(
        bill.index, bill.output_tokens, 0.6, bill.input_tokens, color=ORANGE, label="output"
    )
    dollars = bill.usd.map("${:.4f}".format, na_action="ignore").astype(object)
    ax.bar_label(bars, dollars.fillna("no list price").tolist(), padding=4)
    sources = "; ".join(sorted({f"{_source(call)}: {call.basis}" for call in meter.calls}))
    ax.set_xlabel(_with_failures(fitted(f"tokens ({sources or 'no calls'})", inches=6), meter))
    ax.set_xlim(0, 1.16 * max([1, *(bill.input_tokens + bill.output_tokens)]))
    ax.invert_yaxis()
    ax.legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    keep_as_text(ax)
    return figure
