"""Turn a reply into the stream of events that the SDK expects of a model, and back."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from strands.types.event_loop import StopReason, Usage
from strands.types.streaming import StreamEvent

from helpers.models.request import Reply, ToolCall


@dataclass
class ToolBlock:
    """A tool call as it was streamed: `input` is text that may not be valid JSON."""

    tool: str
    id: str
    input: str = ""


Block = str | ToolBlock


def to_events(reply: Reply, usage: Usage, turn: int) -> Iterator[StreamEvent]:
    """`turn` keeps tool call ids unique within a conversation, without making them random."""
    blocks: list[Block] = [reply.text] if reply.text else []
    for number, call in enumerate(reply.tool_calls):
        blocks.append(ToolBlock(call.name, f"call_{turn}_{number}", json.dumps(call.input)))
    return stream_blocks(blocks, usage)


def stream_blocks(
    blocks: Sequence[Block], usage: Usage, stop: StopReason | None = None
) -> Iterator[StreamEvent]:
    yield {"messageStart": {"role": "assistant"}}
    for block in blocks:
        if isinstance(block, str):
            yield {"contentBlockDelta": {"delta": {"text": block}}}
        else:
            yield {
                "contentBlockStart": {
                    "start": {"toolUse": {"name": block.tool, "toolUseId": block.id}}
                }
            }
            yield {"contentBlockDelta": {"delta": {"toolUse": {"input": block.input}}}}
        yield {"contentBlockStop": {}}
    calls_tools = any(isinstance(block, ToolBlock) for block in blocks)
    yield {"messageStop": {"stopReason": stop or ("tool_use" if calls_tools else "end_turn")}}
    yield {"metadata": {"usage": usage, "metrics": {"latencyMs": 0}}}


def to_blocks(events: Iterable[StreamEvent]) -> list[Block]:
    """The text and the tool calls, split and ordered as the SDK would, unfinished ones too."""
    blocks: list[Block] = []
    text, call = "", None
    for event in (*events, StreamEvent(contentBlockStop={})):
        if use := event.get("contentBlockStart", {}).get("start", {}).get("toolUse"):
            call = ToolBlock(use["name"], use["toolUseId"])
        delta = event.get("contentBlockDelta", {}).get("delta", {})
        text += delta.get("text", "")
        if call and "toolUse" in delta:
            call.input += delta["toolUse"]["input"]
        if "contentBlockStop" in event:
            blocks += [block for block in (call, text) if block]
            text, call = "", None
    return blocks


def to_reply(events: Iterable[StreamEvent]) -> Reply:
    blocks = to_blocks(events)
    return Reply(
        "".join(block for block in blocks if isinstance(block, str)),
        tuple(ToolCall(b.tool, _arguments(b.input)) for b in blocks if isinstance(b, ToolBlock)),
    )


def to_usage(events: Iterable[StreamEvent]) -> Usage:
    usage = Usage(inputTokens=0, outputTokens=0, totalTokens=0)
    for event in events:
        usage = event.get("metadata", {}).get("usage", usage)
    return usage


def stop_reason(events: Iterable[StreamEvent]) -> StopReason | None:
    return next((e["messageStop"]["stopReason"] for e in events if "messageStop" in e), None)


def _arguments(text: str) -> Any:
    try:
        return json.loads(text or "{}")
    except json.JSONDecodeError:  # A real model can break off, or just get JSON wrong.
        return {"unreadable": text}
