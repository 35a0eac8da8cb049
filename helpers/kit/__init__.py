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
