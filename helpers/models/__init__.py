"""The course's own wiring of the kit: the model switch, the spending cap and the stand-in."""

from helpers.kit import Meter, Request, scripted
from helpers.models.clock import Timing
from helpers.models.doctor import doctor
from helpers.models.rules import Rules, skill, stand_in, stand_in_reply
from helpers.models.settings import STAND_IN, chosen_model, is_live, set_budget, use_model, using
from helpers.models.switch import course_model, live_sample

__all__ = [
    "STAND_IN",
    "Meter",
    "Request",
    "Rules",
    "Timing",
    "chosen_model",
    "course_model",
    "doctor",
    "is_live",
    "live_sample",
    "scripted",
    "set_budget",
    "skill",
    "stand_in",
    "stand_in_reply",
    "use_model",
    "using",
]
