"""The pictures and widgets that the lessons share."""

from helpers.display.bills import draw_cost, draw_timeline
from helpers.display.diagram import draw_diagram
from helpers.display.picture import Picture, picture
from helpers.display.stepper import step_through
from helpers.display.topology import draw_run, draw_topology
from helpers.display.widgets import Panel, explore

__all__ = [
    "Panel",
    "Picture",
    "draw_cost",
    "draw_diagram",
    "draw_run",
    "draw_timeline",
    "draw_topology",
    "explore",
    "picture",
    "step_through",
]
