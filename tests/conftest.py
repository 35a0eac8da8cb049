import os

import pytest
from hypothesis import settings

settings.register_profile("course", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("course")


@pytest.fixture(autouse=True)
def restore_environment():
    """`use_model` writes to the environment, which monkeypatch would not know about."""
    before = dict(os.environ)
    yield
    os.environ.clear()
    os.environ.update(before)
