"""What a learner can set in the environment. Each setting is read when it is needed."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from helpers.errors import CourseError

RECORDED, STAND_IN, REPLAY = "recorded", "stand-in", "replay"
PROVIDERS = ("bedrock", "ollama", "openai")
_MODEL = "COURSE_MODEL"


@dataclass(frozen=True)
class Setting:
    name: str
    default: float
    least: float

    def get(self) -> float:
        text = os.environ.get(self.name, "").strip()
        return self._checked(text) if text else self.default

    def set(self, value: float) -> None:
        os.environ[self.name] = str(self._checked(str(value)))

    def _checked(self, text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not self.least <= value < math.inf:
            raise CourseError(
                f"{self.name} is {text!r}. It must be a plain number, {self.least:g} or more, "
                f"such as {self.default:g}."
            )
        return value


BUDGET_USD = Setting("COURSE_BUDGET_USD", 1, least=0)
BUDGET_TOKENS = Setting("COURSE_BUDGET_TOKENS", 200_000, least=0)
MAX_TOKENS = Setting("COURSE_MAX_TOKENS", 4096, least=1)
CONTEXT_TOKENS = Setting("COURSE_CONTEXT_TOKENS", 16_384, least=256)
TIMEOUT_SECONDS = Setting("COURSE_TIMEOUT_SECONDS", 300, least=0.1)


def check_all() -> None:
    for setting in (BUDGET_USD, BUDGET_TOKENS, MAX_TOKENS, CONTEXT_TOKENS, TIMEOUT_SECONDS):
        setting.get()


def set_budget(usd: float | None = None, *, tokens: int | None = None) -> None:
    """Change this kernel's cap. What it has already spent still counts."""
    for setting, value in ((BUDGET_USD, usd), (BUDGET_TOKENS, tokens)):
        if value is not None:
            setting.set(value)


def chosen_model() -> str:
    return checked_choice(os.environ.get(_MODEL, ""))


def is_live() -> bool:
    """Whether the learner has chosen a model, or a recording, of their own."""
    return chosen_model() not in (RECORDED, STAND_IN)


def use_model(choice: str) -> None:
    """Move every `course_model()`, those that agents already hold too, to another model."""
    os.environ[_MODEL] = checked_choice(choice)


@contextmanager
def using(choice: str) -> Iterator[None]:
    """`use_model` for the length of a `with` block."""
    before = os.environ.get(_MODEL, "")
    use_model(choice)
    try:
        yield
    finally:
        os.environ[_MODEL] = before


def checked_choice(choice: str) -> str:
    if (word := choice.strip().lower()) in ("", RECORDED, STAND_IN):
        return word or RECORDED
    kind, _, name = (part.strip() for part in choice.partition(":"))
    if kind.lower() not in (*PROVIDERS, REPLAY) or not name:
        raise CourseError(
            f"{choice!r} is not a model the course knows. "
            "Use recorded, stand-in, bedrock:<id>, ollama:<name>, openai:<name> or replay:<file>."
        )
    return f"{kind.lower()}:{name}"
