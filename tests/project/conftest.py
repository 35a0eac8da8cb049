import sys

import pytest

from helpers.cli import main

LESSON = "15_your_own_project"


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A new project, which the tests can import."""
    folder = tmp_path_factory.mktemp("projects") / "mon bureau é"
    assert main(["new", str(folder)]) == 0
    sys.path.append(str(folder))
    yield folder
    sys.path.remove(str(folder))
