"""Meter, cap, script and record any Strands model. Copy this folder into a project of your own."""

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
lazy from .diagrams import draw_diagram as draw_diagram
lazy from .pictures import Picture as Picture
lazy from .pictures import draw_cost as draw_cost
lazy from .pictures import draw_timeline as draw_timeline
lazy from .pictures import picture as picture
lazy from .topology import draw_run as draw_run
lazy from .topology import draw_topology as draw_topology
lazy from .widgets import Panel as Panel
lazy from .widgets import explore as explore
lazy from .widgets import step_through as step_through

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
