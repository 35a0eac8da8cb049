"""The one setting that decides which model the lessons run on."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from helpers.errors import CourseError
from helpers.models import skills
from helpers.models.exchange import Answerer
from helpers.models.live import Live
from helpers.models.metered import Backend, MeteredModel
from helpers.models.providers import PROVIDERS
from helpers.models.replay import Recorder, Replay
from helpers.models.request import Answer, Rule
from helpers.models.stand_in_model import STAND_IN, StandIn

__all__ = [
    "STAND_IN",
    "chosen_model",
    "course_model",
    "is_live",
    "scripted",
    "stand_in",
    "use_model",
    "using",
]

_SETTING = "COURSE_MODEL"
REPLAY = "replay"

live_model = cache(Live)


def chosen_model() -> str:
    return _checked(os.environ.get(_SETTING, ""))


def is_live() -> bool:
    return chosen_model() != STAND_IN


def use_model(choice: str) -> None:
    """Move every `course_model()`, those that agents already hold too, to another model."""
    os.environ[_SETTING] = _checked(choice)


@contextmanager
def using(choice: str) -> Iterator[None]:
    """`use_model` for the length of a `with` block."""
    before = os.environ.get(_SETTING, STAND_IN)
    use_model(choice)
    try:
        yield
    finally:
        os.environ[_SETTING] = before


def course_model(delay: float = 0.0) -> MeteredModel:
    """Whichever model is chosen at the time of each call. `delay` slows no real model."""
    offline = Backend(STAND_IN, StandIn(delay=delay))
    return MeteredModel(lambda: chosen_backend(delay) or offline)


def chosen_backend(delay: float = 0.0) -> Answerer | None:
    """None for the stand-in."""
    choice = chosen_model()
    kind, _, file = choice.partition(":")
    if kind == STAND_IN:
        return None
    if kind == REPLAY:
        return Replay(file, delay)
    record_to = os.environ.get("COURSE_RECORD", "").strip()
    return Recorder(live_model(choice), record_to) if record_to else live_model(choice)


def stand_in(rule: Rule = skills.answer, delay: float = 0.0) -> MeteredModel:
    """The stand-in, whatever the switch says."""
    backend = Backend(STAND_IN, StandIn(rule, delay))
    return MeteredModel(lambda: backend)


def scripted(*replies: Answer | Rule | Exception, delay: float = 0.0) -> MeteredModel:
    """A stand-in that gives these replies in turn, whatever the switch says.

    A reply is text, a `ToolCall`, a `Reply` with both, an exception to raise, or a function from
    the `Request` to a reply. Each new conversation starts from the first.
    """
    return stand_in(skills.follow(replies), delay)


def _checked(choice: str) -> str:
    if choice.strip().lower() in ("", STAND_IN):
        return STAND_IN
    kind, _, name = (part.strip() for part in choice.partition(":"))
    if kind.lower() not in (*PROVIDERS, REPLAY) or not name:
        raise CourseError(
            f"{choice!r} is not a model the course knows. "
            "Use stand-in, bedrock:<id>, ollama:<name>, openai:<name> or replay:<file>."
        )
    return f"{kind.lower()}:{name}"
