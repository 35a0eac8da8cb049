"""A help desk: its inbox, its specialists and supervisor, and reports on them."""

from helpers.inbox.desk import FOR_NOBODY, TEAM, Team, hire, route_by_choice, supervise
from helpers.inbox.drawing import draw_confusion, draw_route
from helpers.inbox.report import confusion, route_all, score_routes
from helpers.inbox.results import answer_inbox
from helpers.inbox.stand_in import best_match
from helpers.inbox.tasks import HELD_OUT, TUNING, Task, read_inbox

__all__ = [
    "FOR_NOBODY",
    "HELD_OUT",
    "TEAM",
    "TUNING",
    "Task",
    "Team",
    "answer_inbox",
    "best_match",
    "confusion",
    "draw_confusion",
    "draw_route",
    "hire",
    "read_inbox",
    "route_all",
    "route_by_choice",
    "score_routes",
    "supervise",
]
