"""Mend the two faults that ordinary runs leave in a conversation, and that Bedrock refuses.

A run that was stopped, by a limit or the cap, leaves a user's turn that the next prompt follows.
An agent's empty reply becomes a blank tool result for the next agent.
"""

from itertools import groupby
from typing import Any

from strands.types.content import Message, Messages

BLANK = "[blank text]"  # What the SDK itself sends for a blank turn of the assistant's.


def well_formed(messages: Messages) -> Messages:
    return [
        Message(role=role, content=_filled([b for turn in turns for b in turn["content"]]))
        for role, turns in groupby(messages, key=lambda message: message["role"])
    ]


def _filled(blocks: list[Any]) -> list[Any]:
    kept = [block for block in blocks if "text" not in block or block["text"].strip()]
    return [_with_filled_result(block) for block in kept] or [{"text": BLANK}]


def _with_filled_result(block: Any) -> Any:
    result = block.get("toolResult")
    return {"toolResult": result | {"content": _filled(result["content"])}} if result else block
