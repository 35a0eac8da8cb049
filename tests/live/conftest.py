import os

import pytest

from helpers.models import budget, live, replay, switch
from tests.live.bedrock_server import BedrockServer


@pytest.fixture(autouse=True)
def fresh_kernel(monkeypatch):
    monkeypatch.setattr(live, "RETRY_WAITS", (0, 0, 0, 0))
    budget.DOLLARS.spent = budget.TOKENS.spent = 0.0
    switch.live_model.cache_clear()
    replay.rewind()
    yield
    budget.DOLLARS.spent = budget.TOKENS.spent = 0.0


@pytest.fixture
def bedrock(restore_environment):
    """The switch points at a loopback Bedrock, which says "Hello." until given another rule."""
    with BedrockServer(lambda request: "Hello.") as server:
        os.environ.update(server.env)
        yield server


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """One file for all the lessons, as an instructor would make it."""
    return tmp_path_factory.mktemp("recordings") / "atelier d'été.jsonl"
