"""The numbers a learner can set in the environment. Each is read when it is needed."""

import math
import os
from dataclasses import dataclass

from helpers.errors import CourseError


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
