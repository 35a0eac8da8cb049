"""What a learner takes away. Copy this folder into any project, under any name."""

from .graphs import CodeNode, NoReply, join_branches, reply_of, task_of, verdict_of, why_stopped
from .resume import resumable

__all__ = [
    "CodeNode",
    "NoReply",
    "join_branches",
    "reply_of",
    "resumable",
    "task_of",
    "verdict_of",
    "why_stopped",
]
