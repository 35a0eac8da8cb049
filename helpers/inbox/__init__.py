"""A help desk: its inbox, its specialists and supervisor, and reports on them."""

from helpers.inbox.desk import TEAM, Team, hire, supervise
from helpers.inbox.drawing import draw_confusion, draw_route
from helpers.inbox.questions import ask_all, difference, number_in, read_questions, score_designs
from helpers.inbox.report import confusion, route_all, score_routes
from helpers.inbox.results import answer_inbox
from helpers.inbox.stand_in import best_match
from helpers.inbox.tasks import HELD_OUT, TUNING, Task, read_inbox

__all__ = [
    "HELD_OUT",
    "TEAM",
    "TUNING",
    "Task",
    "Team",
    "answer_inbox",
    "ask_all",
    "best_match",
    "confusion",
    "difference",
    "draw_confusion",
    "draw_route",
    "hire",
    "number_in",
    "read_inbox",
    "read_questions",
    "route_all",
    "score_designs",
    "score_routes",
    "supervise",
]
