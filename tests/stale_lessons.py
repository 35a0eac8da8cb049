"""Say which lessons the installed Strands no longer bears out: python -m tests.stale_lessons"""

import re
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from xml.etree import ElementTree

from tests.lessons import LESSONS


def failures_by_lesson(junit):
    """Map each lesson's number to its failed cells and SDK tests."""
    failed = {}
    for case in ElementTree.fromstring(junit).iter("testcase"):
        if case.find("failure") is not None or case.find("error") is not None:
            where = f"{case.get('classname')}.{case.get('name')}"
            number = re.search(r"(?:notebooks\.|test_lesson_)(\d\d)", where)
            failed.setdefault(number[1] if number else None, []).append(case.get("name"))
    return failed


def report(failed):
    rows = ["| Lesson | State |", "|---|---|"]
    for lesson in LESSONS:
        names = failed.get(lesson.name[:2])
        rows.append(f"| {lesson.stem} | {'**stale**: ' + ', '.join(names) if names else 'holds'} |")
    if None in failed:
        rows.append(f"| other | **failed**: {', '.join(failed[None])} |")
    return "\n".join(rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        junit = Path(scratch, "junit.xml")
        options = ["-q", "-n", "2", "--continue-on-collection-errors", f"--junitxml={junit}"]
        command = [sys.executable, "-m", "pytest", *options, "notebooks", "tests/sdk"]
        status = subprocess.run(command, stdout=sys.stderr, check=False).returncode
        print(*(f"{p} {version(p)}" for p in ("strands-agents", "strands-agents-tools")), sep=", ")
        print("", report(failures_by_lesson(junit.read_bytes())), sep="\n")
    sys.exit(status)
