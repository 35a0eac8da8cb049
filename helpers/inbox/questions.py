"""Questions that have one right number, and how often a design finds it."""

import csv
import math
import re
from collections.abc import Callable, Mapping

import pandas as pd

from helpers.inbox.report import Z_95, score_routes
from helpers.kit import Meter
from helpers.paths import DATA

QUESTIONS = DATA / "questions.csv"
UNREADABLE = "unreadable"
_NUMBER = r"-?\d+(?:,\d{3})*(?:\.\d+)?"


def read_questions() -> dict[str, str]:
    """Each question, with its answer as `number_in` would give it."""
    with QUESTIONS.open(encoding="utf-8", newline="") as file:
        return {row["question"]: row["answer"] for row in csv.DictReader(file)}


def number_in(reply: str) -> str:
    """The number after the last "Answer:", or else the last number, so "$1,900.00" is "1900"."""
    numbers = re.findall(rf"Answer:\W*?({_NUMBER})", reply) or re.findall(_NUMBER, reply)
    return f"{float(numbers[-1].replace(',', '')):.15g}" if numbers else UNREADABLE


def ask_all(questions: Mapping[str, str], design: Callable[[str], str]) -> pd.DataFrame:
    """A row for each question. The design is given the question alone.

    `said` has the number that each of its model calls gave, in order.
    """
    rows = []
    for question, answer in questions.items():
        with Meter() as meter:
            given = design(question)
        rows.append(
            {
                "answer": answer,
                "said": [UNREADABLE if c.cut else number_in(c.reply.text) for c in meter.calls],
                "given": given,
                "right": given == answer,
                "tokens": meter.tokens,
                "usd": meter.usd_or_nan,
                "simulated": any(call.simulated for call in meter.calls),
            }
        )
    return pd.DataFrame(rows, pd.Index(list(questions), name="question"))


def score_designs(runs: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The share right with its 95% interval, and the bill, of tables that `ask_all` made."""
    return pd.DataFrame(map(score_routes, runs.values()), list(runs))


def difference(run: pd.DataFrame, baseline: pd.DataFrame) -> pd.Series:
    """The questions that only one of two runs got right, and the gain with its 95% interval.

    The interval is Agresti and Min's for pairs. It adds half a question of each of the four kinds.
    """
    won = int((run["right"] & ~baseline["right"]).sum())
    lost = int((~run["right"] & baseline["right"]).sum())
    pairs = len(run) + 2
    spread = Z_95 * math.sqrt(won + lost + 1 - (won - lost) ** 2 / pairs)
    figures = {
        "won": won,
        "lost": lost,
        "gain": round((won - lost) / len(run), 2),
        "low": round(max((won - lost - spread) / pairs, -1), 2),
        "high": round(min((won - lost + spread) / pairs, 1), 2),
    }
    return pd.Series(figures, dtype=object)
