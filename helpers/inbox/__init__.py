"""A help desk: its inbox, specialists and supervisor."""

from helpers.inbox.tasks import NOBODY, SAMPLE, Task, read_inbox, sample_inbox
from helpers.inbox.team import DESCRIPTIONS, INSTRUCTIONS

__all__ = ["DESCRIPTIONS", "INSTRUCTIONS", "NOBODY", "SAMPLE", "Task", "read_inbox", "sample_inbox"]
