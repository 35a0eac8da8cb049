"""The stand-in's token count: four characters to a token, the SDK's own estimate for text."""

import json

from strands.types.event_loop import Usage

from helpers.models.request import Reply, Request

CHARACTERS_PER_TOKEN = 4


def count_tokens(text: str) -> int:
    return -(-len(text) // CHARACTERS_PER_TOKEN)


def input_tokens(request: Request) -> int:
    """Count the system prompt, the tool descriptions and every message, each by itself."""
    blocks = [block for message in request.messages for block in message["content"]]
    return (
        count_tokens(request.system)
        + sum(count_tokens(json.dumps(tool, ensure_ascii=False)) for tool in request.tools)
        + sum(count_tokens(block["text"]) for block in blocks if "text" in block)
        + sum(
            count_tokens(json.dumps(block, ensure_ascii=False, default=str))
            for block in blocks
            if "toolUse" in block or "toolResult" in block
        )
    )


def estimate_usage(request: Request, reply: Reply) -> Usage:
    sent, written = input_tokens(request), count_tokens(str(reply))
    return Usage(inputTokens=sent, outputTokens=written, totalTokens=sent + written)
