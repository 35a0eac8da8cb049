"""Real models, through Strands' own providers. Nothing here runs until one is chosen."""

import os
from functools import cache

from helpers.errors import CourseError
from helpers.models.metered import Backend

PROVIDERS = ("bedrock", "ollama", "openai")


def parse(choice: str) -> tuple[str, str]:
    provider, _, model_id = (part.strip() for part in choice.partition(":"))
    if provider.lower() not in PROVIDERS or not model_id:
        raise CourseError(
            f"{choice!r} is not a model the course knows. "
            "Use stand-in, bedrock:<id>, ollama:<name> or openai:<name>."
        )
    return provider.lower(), model_id


@cache
def connect(choice: str) -> Backend:
    provider, model_id = parse(choice)
    if provider == "bedrock":
        from strands.models import BedrockModel

        return Backend(choice, BedrockModel(model_id=model_id), provider, model_id)
    if provider == "ollama":
        from strands.models.ollama import OllamaModel

        model = OllamaModel(os.environ.get("OLLAMA_HOST"), model_id=model_id)
        return Backend(choice, model, provider, model_id)
    from strands.models.openai import OpenAIModel

    return Backend(choice, OpenAIModel(model_id=model_id), provider, model_id)
