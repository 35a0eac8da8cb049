import time
from types import SimpleNamespace

import pytest


@pytest.fixture
def no_sleeps(monkeypatch):
    """Spare the tests the workflow tool's jitter and polling."""
    from helpers.releases.workflow_tool import tool_module

    monkeypatch.setattr(tool_module, "time", SimpleNamespace(time=time.time, sleep=lambda _: None))
