"""The model switch, the stand-in model and the meter."""

from helpers.models.budget import set_budget
from helpers.models.meter import Call, Meter
from helpers.models.request import Reply, Request, ToolCall, ToolResult
from helpers.models.sample import live_sample
from helpers.models.skills import skill
from helpers.models.switch import (
    STAND_IN,
    chosen_model,
    course_model,
    is_live,
    scripted,
    stand_in,
    use_model,
    using,
)

__all__ = [
    "STAND_IN",
    "Call",
    "Meter",
    "Reply",
    "Request",
    "ToolCall",
    "ToolResult",
    "chosen_model",
    "course_model",
    "is_live",
    "live_sample",
    "scripted",
    "set_budget",
    "skill",
    "stand_in",
    "use_model",
    "using",
]
