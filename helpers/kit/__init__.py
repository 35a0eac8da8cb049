"""Meter, cap, script and record any Strands model. Copy this folder into a project of your own."""

from importlib import import_module
from typing import TYPE_CHECKING

from .billing import SONNET, dollars, list_price, metered
from .errors import CapReached, ModelError, NotRecorded, RecordingError, Stopped
from .graphs import CodeNode, NoReply, join_branches, reply_of, task_of, verdict_of, why_stopped
from .meter import Call, Meter
from .recordings import recorded, replayed
from .request import Answer, Reply, Request, Rule, ToolCall, ToolResult, count_tokens
from .resume import resumable
from .schemas import constrained
from .scripts import scripted

# These need matplotlib or ipywidgets, so each is imported when it is first used.
_DRAWING = {
    "Panel": "widgets",
    "Picture": "pictures",
    "draw_cost": "pictures",
    "draw_diagram": "diagrams",
    "draw_run": "topology",
    "draw_timeline": "pictures",
    "draw_topology": "topology",
    "explore": "widgets",
    "picture": "pictures",
    "step_through": "widgets",
}

if TYPE_CHECKING:
    from .diagrams import draw_diagram as draw_diagram
    from .pictures import Picture as Picture
    from .pictures import draw_cost as draw_cost
    from .pictures import draw_timeline as draw_timeline
    from .pictures import picture as picture
    from .topology import draw_run as draw_run
    from .topology import draw_topology as draw_topology
    from .widgets import Panel as Panel
    from .widgets import explore as explore
    from .widgets import step_through as step_through
else:

    def __getattr__(name: str) -> object:
        if name not in _DRAWING:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_DRAWING[name]}", __name__), name)

    def __dir__() -> list[str]:
        return [*globals(), *_DRAWING]


__all__ = [
    "SONNET",
    "Answer",
    "Call",
    "CapReached",
    "CodeNode",
    "Meter",
    "ModelError",
    "NoReply",
    "NotRecorded",
    "RecordingError",
    "Reply",
    "Request",
    "Rule",
    "Stopped",
    "ToolCall",
    "ToolResult",
    "constrained",
    "count_tokens",
    "dollars",
    "join_branches",
    "list_price",
    "metered",
    "recorded",
    "replayed",
    "reply_of",
    "resumable",
    "scripted",
    "task_of",
    "verdict_of",
    "why_stopped",
]
