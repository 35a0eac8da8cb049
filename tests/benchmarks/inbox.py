"""Measure the help desk: python -m tests.benchmarks.inbox [routing review speed]

All but `speed` replay data/recordings/inbox.jsonl, and say so if it lacks replies. With
COURSE_RECORD_FROM=openai:SmolLM3-3B they ask that model for those, and can be stopped at any time.
"""

import argparse
import contextlib
import io
import tempfile
import time
from pathlib import Path

import pandas as pd

from helpers import inbox, kit
from helpers.inbox import TEAM, desk
from helpers.inbox.report import interval
from helpers.models import course_model, use_model
from tests.inbox.lesson_code import definitions_of

REVIEWED = 50


def share(name, hits):
    low, high = interval(sum(hits), len(hits))
    return f"{name}: {sum(hits)} of {len(hits)} ({low:.0%} to {high:.0%})"


def routing(tasks, model):
    lesson = definitions_of("07_supervisor", model)
    for router in (lesson.route_by_choice, lesson.route_by_tool):
        score = inbox.score_routes(inbox.route_all(tasks, router, TEAM, model))
        yield f"{router.__name__}: {score.to_dict()}"


def review(tasks, model):
    """Each task's own answer, and one that is bad for certain: that of another kind of task."""
    tasks = [task for task in tasks if task.labels[0] in TEAM][:REVIEWED]
    drafts = {}
    for task in sorted(tasks, key=lambda task: task.labels[0]):  # Alike prompts are read faster.
        specialist = desk.hire(task.labels[0], TEAM[task.labels[0]], model)
        drafts[task] = str(specialist(task.text)).strip()
    others = [
        next(other for other in tasks[n:] + tasks if not {*other.labels} & {*task.labels})
        for n, task in enumerate(tasks)
    ]
    for name, authors in {"own answers passed": tasks, "others' answers passed": others}.items():
        pairs = zip(tasks, authors, strict=True)
        yield share(name, [desk.review(a.text, drafts[b], model).passed for a, b in pairs])


def speed(tasks):
    """A whole inbox on the stand-in, and then again with nothing left to do."""
    for rows in (10, 500, 5000):
        with tempfile.TemporaryDirectory() as folder:
            path, seconds = Path(folder, "inbox.csv"), []
            texts = [f"{tasks[n % len(tasks)].text} ({n})" for n in range(rows)]
            pd.DataFrame({"task": texts}).to_csv(path, index=False)
            for _ in range(2):
                start = time.process_time()
                with contextlib.redirect_stdout(io.StringIO()):
                    inbox.answer_inbox(path, desk.supervise, TEAM)
                seconds.append(time.process_time() - start)
        yield f"{rows:,} rows: {seconds[0]:.2f} s of CPU, and {seconds[1]:.2f} s to run again"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (routing, review, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    names = parser.parse_args().parts
    use_model("recorded")
    held_out, model = inbox.read_inbox(inbox.HELD_OUT), course_model(recording="inbox")
    for name in names:
        if name == "speed":
            print(*speed(held_out), sep="\n")
            continue
        with kit.Meter() as meter:
            lines = list(parts[name](held_out, model))
        missing = sum(call.simulated for call in meter.calls)
        print(f"{name}: about {missing} replies are not recorded" if missing else "\n".join(lines))
