"""What it takes to stop an Ollama server from cutting prompts in silence."""

import json

import httpx

OLDEST_VERSION = (0, 13)  # Older servers may ignore `truncate`.
DEFAULT_CONTEXT_TOKENS = 4096


def version(server: str) -> str | None:
    """None if something else answers there."""
    with httpx.Client(base_url=server, timeout=30) as client:
        response = client.get("/api/version")
    try:
        return str(response.json()["version"])
    except (ValueError, LookupError, TypeError):
        return None


def is_too_old(version: str) -> bool:
    """A build from source calls itself 0.0.0."""
    return (0, 0) < tuple(map(int, version.split(".")[:2])) < OLDEST_VERSION


def forbid_truncation(request: httpx.Request) -> httpx.Request:
    """Have Ollama refuse a prompt that it would cut. Its Python client lacks these two fields."""
    body = json.loads(request.content) | {"truncate": False, "shift": False}
    del request.headers["Content-Length"]
    return httpx.Request(
        request.method,
        request.url,
        headers=request.headers,
        json=body,
        extensions=request.extensions,
    )
