"""Turn a reply into the stream of events that the SDK expects of a model, and back."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

from strands.types.event_loop import Usage

from .request import Reply, ToolCall

Event = Any  # The SDK's StreamEvent, which providers fill in more freely than its type allows.


@dataclass
class ToolBlock:
    """A tool call as it was streamed. A server can leave out a part, or send broken JSON."""

    tool: str | None
    id: str | None
    input: str = ""


Block = str | ToolBlock


def blocks_of(reply: Reply, turn: int) -> list[Block]:
    """`turn` keeps tool call ids unique within a conversation, without making them random."""
    blocks: list[Block] = [reply.text] if reply.text else []
    for number, call in enumerate(reply.tool_calls):
        blocks.append(ToolBlock(call.name, f"call_{turn}_{number}", json.dumps(call.input)))
    return blocks


def to_events(
    blocks: Sequence[Block],
    usage: Usage | None,
    stop: str | None = None,
    reasoning: Sequence[Event] = (),
) -> Iterator[Event]:
    yield {"messageStart": {"role": "assistant"}}
    for thought in reasoning:
        for other in ("signature", "text"):  # The SDK reads only one of the two from a delta.
            part = {name: value for name, value in thought.items() if name != other}
            yield {"contentBlockDelta": {"delta": {"reasoningContent": part}}}
        yield {"contentBlockStop": {}}
    for block in blocks:
        if isinstance(block, str):
            yield {"contentBlockDelta": {"delta": {"text": block}}}
        else:
            use = {"name": block.tool, "toolUseId": block.id}
            yield {"contentBlockStart": {"start": {"toolUse": use}}}
            yield {"contentBlockDelta": {"delta": {"toolUse": {"input": block.input}}}}
        yield {"contentBlockStop": {}}
    calls_tools = any(isinstance(block, ToolBlock) for block in blocks)
    yield {"messageStop": {"stopReason": stop or ("tool_use" if calls_tools else "end_turn")}}
    if usage:
        yield {"metadata": {"usage": usage, "metrics": {"latencyMs": 0}}}


def to_blocks(events: Iterable[Event]) -> list[Block]:
    """The text and the tool calls, split and ordered as the SDK would, unfinished ones too."""
    blocks: list[Block] = []
    text, call = "", None
    for event in events:
        if "contentBlockDelta" in event:
            delta = event["contentBlockDelta"]["delta"]
            text += delta.get("text", "")
            if call and "toolUse" in delta:
                call.input += delta["toolUse"].get("input", "")
        elif use := event.get("contentBlockStart", {}).get("start", {}).get("toolUse"):
            call = ToolBlock(use.get("name"), use.get("toolUseId"))
        elif "contentBlockStop" in event:
            blocks += [block for block in (call, text) if block]
            text, call = "", None
    return blocks + [block for block in (call, text) if block]


def to_reply(events: Iterable[Event]) -> Reply:
    blocks = to_blocks(events)
    calls = [block for block in blocks if isinstance(block, ToolBlock)]
    return Reply(
        "".join(block for block in blocks if isinstance(block, str)),
        tuple(ToolCall(call.tool or "", _arguments(call.input)) for call in calls),
    )


def to_reasoning(events: Iterable[Event]) -> list[dict[str, Any]]:
    """Each block of reasoning: its text, and its signature if the provider signs it."""
    thoughts: list[dict[str, Any]] = [{}]
    for event in events:
        delta = event.get("contentBlockDelta", {}).get("delta", {})
        for part, value in delta.get("reasoningContent", {}).items():
            is_piece = isinstance(value, str) and part in thoughts[-1]
            thoughts[-1][part] = thoughts[-1][part] + value if is_piece else value
        if "contentBlockStop" in event and thoughts[-1]:
            thoughts.append({})
    return [thought for thought in thoughts if thought]


def to_usage(events: Sequence[Event]) -> Usage | None:
    """The provider's count, or None if it gave no whole one."""
    counts = (event["metadata"].get("usage") for event in reversed(events) if "metadata" in event)
    usage: Any = next(filter(None, counts), {})
    sent, written, total = map(usage.get, ("inputTokens", "outputTokens", "totalTokens"))
    if sent is not None and written is None and total:
        written = total - sent
    if sent is None or written is None or not (total := total or sent + written):
        return None
    return cast(Usage, {**usage, "outputTokens": written, "totalTokens": total})


def stop_reason(events: Sequence[Event]) -> str | None:
    stops = (event["messageStop"] for event in reversed(events) if "messageStop" in event)
    return next((stop["stopReason"] for stop in stops), None)


def _arguments(text: str) -> Any:
    try:
        return json.loads(text or "{}")
    except json.JSONDecodeError:  # A real model can break off, or just get JSON wrong.
        return {"unreadable": text}
