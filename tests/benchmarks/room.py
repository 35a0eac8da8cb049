"""Run lesson 01 in many kernels at once: python -m tests.benchmarks.room [LEARNERS]

They share one folder, one home and one temporary folder, which is the worst a room can do.
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import psutil

from tests.lessons import LESSONS, code_cells, execute, printed, read

LESSON = next(lesson for lesson in LESSONS if lesson.name.startswith("01"))


def outputs(notebook):
    return [printed(cell) for cell in code_cells(notebook)]


def megabytes(process):
    """A kernel and its children, with shared pages shared out where the system reports that."""
    try:
        family = [p.memory_full_info() for p in (process, *process.children(recursive=True))]
    except psutil.Error:  # It has just ended.
        return 0
    return sum(getattr(memory, "pss", memory.rss) for memory in family) / 1e6


def run_room(learners, folder):
    """Return how many learners saw the stored outputs, one's peak memory, and the room's."""
    env = {"COURSE_MODEL": "recorded", "HOME": str(folder), "USERPROFILE": str(folder)}
    one = room = 0
    with ThreadPoolExecutor(learners) as pool:
        runs = [pool.submit(execute, read(LESSON), env, 900, folder) for _ in range(learners)]
        while wait(runs, timeout=0.5).not_done:
            sizes = [megabytes(kernel) for kernel in psutil.Process().children()]
            one, room = max([one, *sizes]), max(room, sum(sizes))
    return sum(outputs(run.result()) == outputs(read(LESSON)) for run in runs), one, room


if __name__ == "__main__":
    learners = int(sys.argv[1]) if sys.argv[1:] else 20
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as shared:
        right, one, room = run_room(learners, Path(shared))
        left = sorted(p.name for p in Path(shared).iterdir() if not p.name.startswith("."))
    print(f"{right} of {learners} saw the stored outputs, in {time.perf_counter() - start:.0f} s.")
    print(f"Peak memory: {one:.0f} MB for one learner, {room:.0f} MB for the room.")
    print(f"Left in the shared folder: {left or 'nothing'}")
    sys.exit(right != learners or bool(left))
