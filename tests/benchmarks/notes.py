"""`strands-patterns notes` beside `git-cliff --offline`, whole process, on the stand-in.

    python -m tests.benchmarks.notes [FOLDER]

It needs git-cliff on the PATH, and Linux or macOS. Repositories built in FOLDER are used again.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.long_history import build_repository

ROUNDS = 5
NOTES = [shutil.which("strands-patterns", path=Path(sys.executable).parent), "notes"]
COMMANDS = {
    "notes": [*NOTES, ".", "from", "to"],
    "git-cliff": ["git-cliff", "--offline", "from..to"],
}


def measure(command, repository):
    """Wall seconds, CPU seconds and the peak megabytes of the largest process."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    env = {**os.environ, "COURSE_MODEL": "stand-in"}
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=repository, env=env, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{command} failed"
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


def compare(repository):
    rounds = [[measure(each, repository) for each in COMMANDS.values()] for _ in range(ROUNDS)]
    walls = []
    for name, runs in zip(COMMANDS, zip(*rounds, strict=True), strict=True):
        wall, cpu, megabytes = map(statistics.median, zip(*runs, strict=True))
        print(f"{repository.name:18} {name:10} {wall:6.2f} s {cpu:6.2f} s CPU {megabytes:5.0f} MB")
        walls.append(wall)
    print(f"{'':18} git-cliff takes {walls[1] / walls[0]:.2f} times as long")


def main(folder):
    for commits in (10, 1_000, 10_000):
        repository = folder / f"{commits}-commits"
        if not repository.exists():
            build_repository(repository, commits)
        compare(repository)


if __name__ == "__main__":
    if not shutil.which("git-cliff"):
        sys.exit("Install git-cliff first: pip install git-cliff")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch).absolute())
