"""Turn a reply into the stream of events that the SDK expects of a model, and back."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from strands.types.event_loop import Usage
from strands.types.streaming import StreamEvent

from helpers.models.request import Reply, ToolCall


def to_events(reply: Reply, usage: Usage, turn: int) -> Iterator[StreamEvent]:
    """`turn` keeps tool call ids unique within a conversation, without making them random."""
    yield {"messageStart": {"role": "assistant"}}
    if reply.text:
        yield {"contentBlockDelta": {"delta": {"text": reply.text}}}
        yield {"contentBlockStop": {}}
    for number, call in enumerate(reply.tool_calls):
        use_id = f"call_{turn}_{number}"
        yield {
            "contentBlockStart": {"start": {"toolUse": {"name": call.name, "toolUseId": use_id}}}
        }
        yield {"contentBlockDelta": {"delta": {"toolUse": {"input": json.dumps(call.input)}}}}
        yield {"contentBlockStop": {}}
    yield {"messageStop": {"stopReason": "tool_use" if reply.tool_calls else "end_turn"}}
    yield {"metadata": {"usage": usage, "metrics": {"latencyMs": 0}}}


def to_reply(events: Iterable[StreamEvent]) -> Reply:
    text: list[str] = []
    calls: list[tuple[str, list[str]]] = []
    for event in events:
        if use := event.get("contentBlockStart", {}).get("start", {}).get("toolUse"):
            calls.append((use["name"], []))
        delta = event.get("contentBlockDelta", {}).get("delta", {})
        text.append(delta.get("text", ""))
        if "toolUse" in delta and calls:
            calls[-1][1].append(delta["toolUse"]["input"])
    return Reply("".join(text), tuple(ToolCall(name, _arguments(parts)) for name, parts in calls))


def to_usage(events: Iterable[StreamEvent]) -> Usage:
    usage = Usage(inputTokens=0, outputTokens=0, totalTokens=0)
    for event in events:
        usage = event.get("metadata", {}).get("usage", usage)
    return usage


def _arguments(parts: list[str]) -> Any:
    text = "".join(parts) or "{}"
    try:
        return json.loads(text)
    except json.JSONDecodeError:  # A real model can break off, or just get JSON wrong.
        return {"unreadable": text}
