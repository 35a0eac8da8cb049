"""No test needs an account, a network or money."""

import os

import pytest

from release_desk import models
from release_desk.desk import Desk


@pytest.fixture(autouse=True)
def no_aws_account(monkeypatch):
    """An agent that you build without a model would otherwise call Bedrock on your account."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)


@pytest.fixture
def desk(tmp_path):
    return Desk(models.offline(), tmp_path)
