"""Horcrux Hunt: the game, the designs that play it, and what they cost."""

# ruff: noqa: F401 (These are the names that the lessons use.)

from helpers.horcrux.beliefs import BeliefMap, Tracker
from helpers.horcrux.designs import (
    BEST,
    NAIVE,
    NO_MODEL,
    PUBLISHED,
    RUNGS,
    Charge,
    Design,
    list_usd,
)
from helpers.horcrux.game import (
    ACTIONS,
    CORRUPTED_ACCURACY,
    FOUND,
    HARRY,
    MOVES,
    PLACES,
    VOLDEMORT,
    WAIT,
    Event,
    Game,
    Move,
    Status,
    Threat,
)
from helpers.horcrux.match import Match
from helpers.horcrux.prompts import latest_news, read_move, rejection, system_prompt
from helpers.horcrux.results import Results, recorded_games, tournament
from helpers.horcrux.saves import resume, save
from helpers.horcrux.stand_in import Player
from helpers.horcrux.stores import Folder, report
from helpers.horcrux.strategies import (
    TACTICS,
    Option,
    default_move,
    is_close,
    obvious_move,
    voldemorts_move,
)
from helpers.models import Timing

# These need matplotlib or ipywidgets, so each is imported when it is first used.
lazy from helpers.horcrux.dashboard import Dashboard, tournaments
lazy from helpers.horcrux.pictures import draw_frontier, draw_waterfall, results_table
