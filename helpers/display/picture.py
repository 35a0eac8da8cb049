"""The course's colours, and a figure that shows itself in a cell or a widget without pyplot."""

import io
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, YELLOW = "#56B4E9", "#CC79A7", "#F0E442"
INK, GREY, PALE = "#222222", "#8A8A8A", "#EEEEEE"

mpl.rcParams.update(
    {
        "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, SKY, PURPLE]),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 11,
        "font.size": 10,
        "legend.frameon": False,
        "text.parse_math": False,  # A dollar sign is money here.
    }
)


class Picture(Figure):
    """A figure with a description, which is its alt text. Its white ground suits both themes."""

    description = ""

    def png(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", metadata={"Software": None})
        return buffer.getvalue()

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data = {"image/png": self.png(), "text/plain": repr(self)}
        return data, {"image/png": {"alt": self.description}}

    def __repr__(self) -> str:
        return f"<Picture: {self.description}>"


def picture(description: str, width: float = 8, height: float = 3, **options: Any) -> Picture:
    """A blank picture, in inches. `layout=None` with fixed margins draws in half the time."""
    figure = Picture(figsize=(width, height), dpi=100, **{"layout": "constrained", **options})
    figure.description = description
    return figure


def canvas(
    ax: Axes | None, description: str, height: float, **options: Any
) -> tuple[Picture, Axes]:
    """The axes to draw on and their picture: the caller's, or new ones."""
    ax = ax or picture(description, height=height, **options).subplots()
    figure = ax.get_figure(root=True)
    assert isinstance(figure, Picture), "make the axes with helpers.display.picture()"
    return figure, ax
