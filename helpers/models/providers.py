"""Real models, through Strands' own providers. Nothing here runs until one is called.

Each client has a timeout and makes one attempt: retrying is done once, in the open, by `live`.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from strands.models import Model

from helpers.models import settings
from helpers.models.exchange import ModelError

CONNECT_SECONDS = 5
OPENAI_URL = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Connection:
    model: Model
    where: str  # For messages, so it holds no password.
    price_list: str | None = None
    cuts_prompts_at: int | None = None  # For a server that cannot be told to refuse instead.


def bedrock(config: dict[str, Any]) -> Connection:
    import boto3
    import botocore.config
    import botocore.session
    from strands.models import BedrockModel

    core = botocore.session.Session()
    # boto3 ignores AWS_REGION, and Strands would fall back on us-west-2 without saying so.
    region = os.environ.get("AWS_REGION") or core.get_config_variable("region")
    if not region:
        raise ModelError(
            "No AWS region is set. Set AWS_REGION to one that has the model, such as us-east-1, "
            "or run `aws configure`."
        )
    session = boto3.Session(botocore_session=core, region_name=region)
    if os.environ.get("AWS_EC2_METADATA_DISABLED", "").lower() != "false":
        # Away from EC2, asking the instance for its role only delays "no credentials".
        core.get_component("credential_provider").remove("iam-role")
    client_config = botocore.config.Config(
        connect_timeout=CONNECT_SECONDS,
        read_timeout=settings.TIMEOUT_SECONDS.get(),
        retries={"total_max_attempts": 1},
        max_pool_connections=50,
    )
    model = BedrockModel(boto_session=session, boto_client_config=client_config, **config)
    return Connection(model, f"Bedrock in {region}", "bedrock")


def ollama(config: dict[str, Any]) -> Connection:
    import httpx
    from ollama import Client
    from strands.models.ollama import OllamaModel

    from helpers.models import ollama_server

    url = Client()._client.base_url  # Ollama's own reading of OLLAMA_HOST.
    version = ollama_server.version(str(url))
    if version and ollama_server.is_too_old(version):
        raise ModelError(
            f"Ollama {version} cuts long prompts without saying so. "
            "Update it to {}.{} or later.".format(*ollama_server.OLDEST_VERSION)
        )
    options = {"num_ctx": int(settings.CONTEXT_TOKENS.get()), **config.get("options", {})}
    client_args = {
        "timeout": httpx.Timeout(settings.TIMEOUT_SECONDS.get(), connect=CONNECT_SECONDS),
        "auth": ollama_server.forbid_truncation,
        "headers": {"Connection": "close"},  # Strands makes a client a call, and closes none.
    }
    config = config | {"options": options}
    return Connection(
        OllamaModel(None, ollama_client_args=client_args, **config),
        f"Ollama at {url.netloc.decode()}",
    )


def openai(config: dict[str, Any]) -> Connection:
    from openai import Timeout
    from strands.models.openai import OpenAIModel

    from helpers.models import ollama_server

    url = os.environ.get("OPENAI_BASE_URL") or OPENAI_URL
    host = urlsplit(url).netloc.rpartition("@")[-1]
    is_openai = urlsplit(url).hostname == urlsplit(OPENAI_URL).hostname
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    if is_openai and not key:
        raise ModelError(
            "There is no OpenAI key. Set OPENAI_API_KEY, or set OPENAI_BASE_URL to a local server."
        )
    client_args = {
        "base_url": url,
        "api_key": key or "none",
        "timeout": Timeout(settings.TIMEOUT_SECONDS.get(), connect=CONNECT_SECONDS),
        "max_retries": 0,
    }
    # OpenAI's newer models refuse the old name for the limit; other servers ignore the new one.
    limit = {"max_completion_tokens" if is_openai else "max_tokens": config.pop("max_tokens")}
    sampling = {name: config.pop(name) for name in ("temperature", "top_p") if name in config}
    config["params"] = config.get("params", {}) | sampling | limit
    model = OpenAIModel(client_args=client_args, **config)
    if is_openai:
        return Connection(model, "OpenAI", "openai")
    is_ollama = ollama_server.version(url.rstrip("/").removesuffix("/v1"))
    context = int(os.environ.get("OLLAMA_CONTEXT_LENGTH") or ollama_server.DEFAULT_CONTEXT_TOKENS)
    return Connection(model, f"the server at {host}", None, context if is_ollama else None)


PROVIDERS: dict[str, Callable[[dict[str, Any]], Connection]] = {
    "bedrock": bedrock,
    "ollama": ollama,
    "openai": openai,
}
