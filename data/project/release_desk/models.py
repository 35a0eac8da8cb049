"""The two models: one that costs nothing, and Amazon Bedrock."""

import json

from strands.models import BedrockModel, Model

from release_desk import kit
from release_desk.graph import BREAKING, JOBS

MAX_REPLY_TOKENS = 2048
PROCESS_CAP_USD = 5.00


def list_commits(request: kit.Request) -> str:
    """In place of a language model: the commits that it was sent, as they are."""
    release, _ = json.JSONDecoder().raw_decode(request.prompt, request.prompt.index("{"))
    commits = release["commits"]
    if request.system == JOBS["upgrade"]:
        commits = filter(BREAKING.search, commits)
    return "\n".join(f"- {commit}" for commit in commits)


def offline(delay: float = 0.0) -> Model:
    """Its bills are estimates at Claude Sonnet's prices. Nothing is spent."""
    return kit.scripted(list_commits, delay=delay)


def bedrock(region: str, model_id: str) -> Model:
    """Each run has a cap, but runs are many, so the process has one too."""
    if kit.list_price(model_id) is None:
        raise ValueError(f"No price is known for {model_id}. Pass price= in models.py.")
    model = BedrockModel(model_id=model_id, region_name=region, max_tokens=MAX_REPLY_TOKENS)
    return kit.metered(model, meter=kit.Meter(PROCESS_CAP_USD))
