"""Time each lesson, widget and command: python -m tests.benchmarks.course

Arguments such as `02 07` choose lessons. A lesson is timed as a learner waits for it: from the
start of a fresh kernel to the end of the last cell.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from nbformat.v4 import new_code_cell, new_notebook

from tests.benchmarks.notes import build_repository
from tests.lab_server import COMMAND, lab
from tests.lessons import LESSONS, execute, printed, read

RUNS = 3  # Of each command. A lesson, which takes longer, runs once.
IMPORTS_ONLY = "import strands, pandas, matplotlib.pyplot, ipywidgets"
TIME_WIDGETS = """
import json, time
finished = time.time()
from tests.in_kernel import fire_widgets
print(json.dumps([finished, fire_widgets()]))
"""


def time_notebook(notebook):
    """Return the notebook's seconds, and (label, seconds) for each move of each control."""
    notebook.cells.append(new_code_cell(TIME_WIDGETS))
    start = time.time()
    execute(notebook, env={"COURSE_MODEL": "recorded", "PYTHONPATH": str(Path.cwd())})
    last = notebook.cells[-1]
    finished, moves = json.loads(next(x for x in printed(last).splitlines() if x.startswith("[")))
    return finished - start, moves


def time_lessons(lessons):
    seconds = {"imports only": time_notebook(new_notebook(cells=[new_code_cell(IMPORTS_ONLY)]))[0]}
    redraws = []
    for lesson in lessons:
        seconds[lesson.stem], moves = time_notebook(read(lesson))
        redraws += [(lesson.stem, control, 1000 * taken) for control, taken in moves]
    widgets = pd.DataFrame(redraws, columns=["lesson", "control", "ms"])
    slowest = widgets.groupby(["lesson", "control"]).ms.agg(median_ms="median", slowest_ms="max")
    return pd.Series(seconds, name="seconds").to_frame(), slowest


def time_command(*arguments):
    def once():
        start = time.perf_counter()
        subprocess.run([*COMMAND, *map(str, arguments)], check=True, capture_output=True)
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(RUNS))


def time_commands(scratch):
    repo = scratch / "repo"
    build_repository(repo, 100)
    seconds = {
        "--help": time_command("--help"),
        "init": time_command("init", scratch / "lessons"),
        "doctor": time_command("doctor"),
        "notes, 100 commits": time_command("notes", repo, "from", "to"),
    }
    for pattern in ("workflow", "graph", "swarm"):
        arguments = ("notes", repo, "from", "to", "--pattern", pattern)
        seconds[f"notes --pattern {pattern}"] = time_command(*arguments)
    seconds["ladder --games 20"] = time_command("ladder", "--games", 20, "--seed", 0)
    start = time.perf_counter()
    with lab(scratch / "lessons", scratch):
        seconds["lab, until it serves"] = time.perf_counter() - start
    return pd.Series(seconds, name="seconds").to_frame()


if __name__ == "__main__":
    chosen = [lesson for lesson in LESSONS if lesson.name.startswith(tuple(sys.argv[1:]) or "")]
    lessons, widgets = time_lessons(chosen)
    print(lessons.round(2).to_string(), widgets.round().to_string(), sep="\n\n", flush=True)
    if not sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            print("", time_commands(Path(scratch)).round(2).to_string(), sep="\n")
