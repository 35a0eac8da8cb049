"""Strands' own providers, set up to be safe. Building one sends nothing.

Each client has a timeout and makes one attempt, so that the agent's retries are the only ones.
"""

import ipaddress
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from strands.models import Model
lazy import boto3
lazy import botocore.config
lazy import botocore.session
lazy import httpx
lazy from ollama import Client
lazy from openai import DefaultAsyncHttpxClient, Timeout
lazy from strands.models import BedrockModel
lazy from strands.models.ollama import OllamaModel
lazy from strands.models.openai import OpenAIModel

from helpers.models import settings
from helpers.models.diagnosis import BadReply, CallRefused

CONNECT_SECONDS = 5
OPENAI_URL = "https://api.openai.com/v1"
OLDEST_OLLAMA = (0, 13)  # Older servers may ignore `truncate`.
OLLAMA_CONTEXT_TOKENS = 4096
NO_FINISH = "no finish reason"


@dataclass(frozen=True)
class Connection:
    model: Model
    where: str  # For messages, so it holds no password.
    is_local: bool = False  # So nobody charges for it.
    # Asks the server, once: above how many tokens would it cut a prompt without saying so?
    cuts_prompts_at: Callable[[], int | None] = lambda: None


def bedrock(config: dict[str, Any]) -> Connection:

    core = botocore.session.Session()
    # boto3 ignores AWS_REGION, and Strands would fall back on us-west-2 without saying so.
    region = os.environ.get("AWS_REGION") or core.get_config_variable("region")
    if not region:
        raise CallRefused(
            "No AWS region is set. Set AWS_REGION to one that has the model, such as us-east-1, "
            "or run `aws configure`."
        )
    session = boto3.Session(botocore_session=core, region_name=region)
    if os.environ.get("AWS_EC2_METADATA_DISABLED", "").lower() != "false":
        # Away from EC2, asking the instance for its role only delays "no credentials".
        core.get_component("credential_provider").remove("iam-role")
    url = os.environ.get("AWS_ENDPOINT_URL_BEDROCK_RUNTIME") or os.environ.get("AWS_ENDPOINT_URL")
    client_config = botocore.config.Config(
        connect_timeout=CONNECT_SECONDS,
        read_timeout=settings.TIMEOUT_SECONDS.get(),
        retries={"total_max_attempts": 1},
        max_pool_connections=50,
        proxies={} if url and is_local(url) else None,
    )
    model = BedrockModel(boto_session=session, boto_client_config=client_config, **config)
    return Connection(model, f"Bedrock in {region}")


def ollama(config: dict[str, Any]) -> Connection:

    class CheckedOllama(OllamaModel):
        def format_chunk(self, event: dict[str, Any]) -> Any:
            if event["chunk_type"] == "metadata" and not event["data"].done:
                raise BadReply(NO_FINISH)
            if event["chunk_type"] == "message_stop" and event["data"] is None:
                raise BadReply(NO_FINISH)
            return super().format_chunk(event)

    url = str(Client()._client.base_url)  # Ollama's own reading of OLLAMA_HOST.

    def prepare(request: httpx.Request) -> httpx.Request:
        """Have Ollama refuse a prompt that it would cut. Its client lacks these two fields."""
        body = json.loads(request.content) | {"truncate": False, "shift": False}
        withheld = ["content-length", *["authorization"] * (not keeps_secrets(url))]
        headers = {name: value for name, value in request.headers.items() if name not in withheld}
        return httpx.Request(
            request.method, request.url, headers=headers, json=body, extensions=request.extensions
        )

    @cache
    def refuse_an_old_server() -> None:
        version = ollama_version(url)  # A build from source calls itself 0.0.0.
        if version and (0, 0) < tuple(map(int, version.split(".")[:2])) < OLDEST_OLLAMA:
            raise CallRefused(
                f"Ollama {version} cuts long prompts without saying so. "
                "Update it to {}.{} or later.".format(*OLDEST_OLLAMA)
            )

    client_args = {
        "timeout": httpx.Timeout(settings.TIMEOUT_SECONDS.get(), connect=CONNECT_SECONDS),
        "auth": prepare,
        "headers": {"Connection": "close"},  # Strands makes a client a call, and closes none.
        "trust_env": not is_local(url),
        "event_hooks": {"response": [_refuse("text/html")]},
    }
    options = {"num_ctx": int(settings.CONTEXT_TOKENS.get()), **config.get("options", {})}
    config["options"] = options
    model = CheckedOllama(None, ollama_client_args=client_args, **config)
    is_free = is_local(url) and not config["model_id"].endswith("cloud")
    return Connection(model, f"Ollama at {_host(url)}", is_free, refuse_an_old_server)


def openai(config: dict[str, Any]) -> Connection:

    url = os.environ.get("OPENAI_BASE_URL") or OPENAI_URL
    is_openai = urlsplit(url).hostname == urlsplit(OPENAI_URL).hostname
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    if is_openai and not key:
        raise CallRefused(
            "There is no OpenAI key. Set OPENAI_API_KEY, or set OPENAI_BASE_URL to a local server."
        )

    class CheckedOpenAI(OpenAIModel):
        def _resolve_client_args(self) -> dict[str, Any]:
            """Strands closes the client after each call, so each needs a new one."""
            hooks = {"response": [_refuse("text/html", "application/json")]}
            client = DefaultAsyncHttpxClient(trust_env=not is_local(url), event_hooks=hooks)
            return self.client_args | {"http_client": client}

        def format_chunk(self, event: dict[str, Any], **kwargs: Any) -> Any:
            if event["chunk_type"] == "message_stop" and event["data"] == "end_turn":
                raise BadReply(NO_FINISH)  # The protocol says "stop"; this is Strands' default.
            return super().format_chunk(event, **kwargs)

    @cache
    def ollamas_context() -> int | None:
        """Ollama's own /v1 endpoint cannot be told not to cut."""
        if is_openai or not ollama_version(url.rstrip("/").removesuffix("/v1")):
            return None
        return int(os.environ.get("OLLAMA_CONTEXT_LENGTH") or OLLAMA_CONTEXT_TOKENS)

    client_args = {
        "base_url": url,
        "api_key": key if key and keeps_secrets(url) else "none",
        "timeout": Timeout(settings.TIMEOUT_SECONDS.get(), connect=CONNECT_SECONDS),
        "max_retries": 0,
    }
    # OpenAI's newer models refuse the old name for the limit; other servers ignore the new one.
    limit = {"max_completion_tokens" if is_openai else "max_tokens": config.pop("max_tokens")}
    sampling = {name: config.pop(name) for name in ("temperature", "top_p") if name in config}
    config["params"] = config.get("params", {}) | sampling | limit
    model = CheckedOpenAI(client_args=client_args, **config)
    where = "OpenAI" if is_openai else f"the server at {_host(url)}"
    return Connection(model, where, is_local(url), ollamas_context)


BUILDERS = {"bedrock": bedrock, "ollama": ollama, "openai": openai}


def is_local(url: str) -> bool:
    """Whether the server is on this machine or its own network."""
    host = urlsplit(url).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".localhost", ".internal", ".lan"))


def keeps_secrets(url: str) -> bool:
    """Whether a key sent there is hidden from the network."""
    parts = urlsplit(url)
    try:
        return parts.scheme == "https" or ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        return parts.hostname == "localhost"


def ollama_version(url: str) -> str | None:
    """None if something else answers there."""

    with httpx.Client(base_url=url, timeout=30, trust_env=not is_local(url)) as client:
        response = client.get("/api/version")
    try:
        return str(response.json()["version"])
    except ValueError, LookupError, TypeError:
        return None


def _refuse(*content_types: str) -> Callable[[Any], Any]:
    """A response hook, for what the clients would read as a stream with nothing in it."""

    async def check(response: Any) -> None:
        kind = response.headers.get("content-type", "")
        if response.status_code == 200 and kind.startswith(content_types):
            body = (await response.aread()).decode(errors="replace")
            if not body.startswith("data:"):
                raise BadReply(f"not a model's reply: {body}")

    return check


def _host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[-1]
