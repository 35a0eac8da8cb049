"""A help desk: its inbox, specialists and supervisor. Importing it teaches the stand-in."""

from helpers.inbox import group_skills as group_skills
from helpers.inbox import skills as skills
from helpers.inbox.tasks import NOBODY, SAMPLE, Task, read_inbox, sample_inbox
from helpers.inbox.team import DESCRIPTIONS, INSTRUCTIONS

__all__ = ["DESCRIPTIONS", "INSTRUCTIONS", "NOBODY", "SAMPLE", "Task", "read_inbox", "sample_inbox"]
