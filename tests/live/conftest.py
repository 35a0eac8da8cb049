import os

import pytest

from helpers.models.switch import KERNEL
from tests.live.bedrock_server import BedrockServer
from tests.live.chat_server import ChatServer


@pytest.fixture(autouse=True)
def fresh_kernel(monkeypatch):
    monkeypatch.setattr("strands.agent.agent.INITIAL_DELAY", 0)  # Retry without waiting.
    KERNEL.__init__()
    yield
    KERNEL.__init__()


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


@pytest.fixture
def server(restore_environment):
    with ChatServer() as server:
        os.environ.update(OLLAMA_HOST=server.url, OPENAI_BASE_URL=f"{server.url}/v1")
        yield server
