"""Every lesson gives a result, or a reason, when a learner changes it."""

import os
import subprocess
import sys

import pytest

from helpers.paths import NOTEBOOKS
from tests.lessons import LESSONS


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_an_edit_gets_a_result_or_a_reason(lesson, tmp_path):
    run = subprocess.run(
        [sys.executable, "-m", "tests.edits", lesson.name],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(NOTEBOOKS.parent), "IPYTHONDIR": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=1200,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert int(run.stdout.split()[-2]) > 0
