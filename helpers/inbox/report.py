"""Run a design over an inbox, and then score it against the labels."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

import pandas as pd

from helpers.errors import CourseError
from helpers.inbox.supervisor import Outcome, review
from helpers.inbox.tasks import NOBODY, Task
from helpers.kit import Meter

GRADES = ["right", "wrong", "unanswered"]


def run_inbox(tasks: Sequence[Task], handle: Callable[[str], Outcome]) -> pd.DataFrame:
    """A row for each task. `handle` is given the task's text alone."""
    if not tasks:
        raise CourseError("There are no tasks to run.")
    rows = []
    for task in tasks:
        with Meter() as meter:
            outcome = handle(task.text)
        accepted = outcome.accepted
        answered_by = accepted.specialist if accepted else NOBODY
        rows.append(
            {
                "task": task.text,
                "labels": task.labels,
                "first_choice": outcome.attempts[0].specialist if outcome.attempts else NOBODY,
                "answered_by": answered_by,
                "grade": grade(answered_by, task.labels),
                "confidence": accepted.confidence if accepted else None,
                "attempts": outcome.attempts,
                **_bill(meter),
            }
        )
    return pd.DataFrame(rows).astype({"confidence": float})


def grade(chosen: str, labels: Sequence[str]) -> str:
    """Turning away a task that fits nobody is right. A task with no label has no grade."""
    if not labels:
        return ""
    if chosen.lower() in labels:
        return "right"
    return "unanswered" if chosen == NOBODY else "wrong"


def scorecard(results: pd.DataFrame) -> pd.DataFrame:
    """The labelled tasks by grade: as the supervisor first routed them, and as they ended."""
    stages = {
        "first choice": Counter(map(grade, results["first_choice"], results["labels"])),
        "after review": Counter(results["grade"]),
    }
    counts = [[stage[name] for name in GRADES] for stage in stages.values()]
    card = pd.DataFrame(counts, index=list(stages), columns=GRADES)
    return card.assign(accuracy=(card["right"] / card.sum(axis="columns")).round(2))


def confusion(results: pd.DataFrame) -> pd.DataFrame:
    """Tasks by label and by who answered. Of a task's several labels, the one chosen counts."""
    labelled = results[results["labels"].map(bool)]
    chosen = labelled["answered_by"].str.lower().tolist()
    wanted = [c if c in ls else ls[0] for c, ls in zip(chosen, labelled["labels"], strict=True)]
    names = [*sorted({*wanted, *chosen} - {NOBODY}), NOBODY]
    counts = pd.DataFrame(0, pd.Index(names, name="label"), pd.Index(names, name="answered by"))
    for cell, count in Counter(zip(wanted, chosen, strict=True)).items():
        counts.loc[cell] = count
    return counts


def by_specialist(results: pd.DataFrame, meter: Meter) -> pd.DataFrame:
    """Every agent's share of the bill, and for specialists how often an attempt failed."""
    attempts = [attempt for attempts in results["attempts"] for attempt in attempts]
    tried = pd.Series(Counter(a.specialist for a in attempts), dtype="Int64")
    rejected = Counter(a.specialist for a in attempts if not a.review.passed)
    bill = meter.by_agent()
    table = pd.DataFrame(
        {
            "attempts": tried,
            "rejection_rate": pd.Series({n: rejected[n] / tried[n] for n in tried.index}),
            "calls": bill["calls"],
            "tokens": bill["input_tokens"] + bill["output_tokens"],
            "usd": bill["usd"],
        }
    )
    return table.sort_index().round({"rejection_rate": 2, "usd": 4})


def sweep(never: pd.DataFrame, always: pd.DataFrame, thresholds: Iterable[float]) -> pd.DataFrame:
    """Accuracy and cost at each threshold, from a run with no second opinions and one with all.

    A threshold only decides which of its two rows a task gets, so no model is called again.
    """
    rows = {}
    for threshold in thresholds:
        unsure = (never["answered_by"] != NOBODY) & (never["confidence"].fillna(0) < threshold)
        mixed = pd.concat([always[unsure], never[~unsure]])
        rows[threshold] = {
            "unsure": int(unsure.sum()),
            "accuracy": scorecard(mixed)["accuracy"]["after review"],
            "usd_per_100": 100 * mixed["usd"].mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("threshold")


def compare(
    designs: Mapping[str, Callable[[str], str | None]], tasks: Sequence[Task]
) -> pd.DataFrame:
    """Each design's bill, and how many of its answers pass one more review, which is not billed.

    `casts` counts the different sets of agents that the tasks called on.
    """
    rows = {}
    for name, answer in designs.items():
        bills, casts, passed = [], set(), 0
        for task in tasks:
            with Meter() as meter:
                text = answer(task.text)
            bills.append(_bill(meter))
            casts.add(frozenset(call.agent for call in meter.calls))
            passed += bool(text and review(task.text, text).passed)
        mean = pd.DataFrame(bills).mean()
        rows[name] = {
            "calls_per_task": round(mean["calls"], 1),
            "tokens_per_task": round(mean["tokens"]),
            "usd_per_100": round(100 * mean["usd"], 2),
            "casts": len(casts),
            "passed_review": f"{passed} of {len(tasks)}",
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def _bill(meter: Meter) -> dict[str, float]:
    return {"calls": len(meter.calls), "tokens": meter.tokens, "usd": meter.usd_or_nan}
