"""Dollars for tokens, from the list prices that ship with the SDK's cost estimator."""

from functools import cache

from strands.agent.invocation_context import ModelUsage
from strands.types.event_loop import Usage
from strands.vended_plugins.cost_estimator import GenAIPricesEstimator, ModelCostEstimate

SONNET = "global.anthropic.claude-sonnet-4-6"


@cache
def estimator() -> GenAIPricesEstimator:
    return GenAIPricesEstimator()


def estimate(
    usage: Usage, provider: str | None = "bedrock", model_id: str = SONNET
) -> ModelCostEstimate:
    """`.cost_usd` and the `.price` behind it; both are None for a model with no list price."""
    record = ModelUsage(provider_name=provider, model_id=model_id, usage=usage)
    return estimator().estimate([record]).models[0]
