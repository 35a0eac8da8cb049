"""What goes to a model and what comes back, in a form that is easy to read and to write."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from strands.types.content import ContentBlock, Message, Messages
from strands.types.event_loop import Usage
from strands.types.tools import ToolSpec

CHARACTERS_PER_TOKEN = 4  # The SDK's own estimate for text.


@dataclass(frozen=True)
class ToolCall:
    """A model's wish to run a tool. Structured output is a call to a tool named after the class."""

    name: str
    input: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"[calls {self.name} {json.dumps(self.input, ensure_ascii=False)}]"


@dataclass(frozen=True)
class ToolResult:
    """What an earlier tool call returned."""

    call: ToolCall
    text: str
    failed: bool


@dataclass(frozen=True)
class Reply:
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()

    @staticmethod
    def of(answer: Answer) -> Reply:
        if isinstance(answer, Reply):
            return answer
        return Reply(tool_calls=(answer,)) if isinstance(answer, ToolCall) else Reply(answer)

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.text, *map(str, self.tool_calls)]))


@dataclass(frozen=True)
class Request:
    """All that a model is sent in one call, and so all that a scripted one knows."""

    system: str
    messages: Messages
    tools: tuple[ToolSpec, ...] = ()
    forced_tool: str | None = None

    @property
    def prompt(self) -> str:
        """The latest text from the user's side."""
        return text_of(self.messages[self._turn_start]) if self.messages else ""

    @property
    def tool_results(self) -> list[ToolResult]:
        """What tools have returned since that prompt, oldest first."""
        blocks = [b for message in self.messages[self._turn_start :] for b in message["content"]]
        uses = [block["toolUse"] for block in blocks if "toolUse" in block]
        calls = {use["toolUseId"]: ToolCall(use["name"], use["input"]) for use in uses}
        results = [block["toolResult"] for block in blocks if "toolResult" in block]
        return [
            ToolResult(calls[result["toolUseId"]], _result_text(result), _failed(result))
            for result in results
            if result["toolUseId"] in calls
        ]

    @property
    def replies_so_far(self) -> int:
        return sum(message["role"] == "assistant" for message in self.messages)

    def tool(self, name: str) -> ToolSpec | None:
        return next((tool for tool in self.tools if tool["name"] == name), None)

    @property
    def _turn_start(self) -> int:
        for index in reversed(range(len(self.messages))):
            message = self.messages[index]
            if message["role"] == "user" and any("text" in block for block in message["content"]):
                return index
        return 0

    def __str__(self) -> str:
        parts = [f"system: {self.system}"] if self.system else []
        parts += map(_tool_text, self.tools)
        for message in self.messages:
            parts.append(f"{message['role']}: " + "\n".join(map(_block_text, message["content"])))
        return "\n\n".join(parts)


Answer = str | ToolCall | Reply
Rule = Callable[[Request], Answer]


def text_of(message: Message) -> str:
    return "\n".join(block["text"] for block in message["content"] if "text" in block)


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


def usage_of(sent: int, written: int) -> Usage:
    return Usage(inputTokens=sent, outputTokens=written, totalTokens=sent + written)


def estimate_usage(request: Request, reply: Reply) -> Usage:
    return usage_of(input_tokens(request), count_tokens(str(reply)))


def _tool_text(tool: ToolSpec) -> str:
    fields = tool["inputSchema"]["json"].get("properties", {})
    parameters = ", ".join(f"{name}: {spec.get('type', 'any')}" for name, spec in fields.items())
    return f"tool: {tool['name']}({parameters})\n{tool['description']}"


def _failed(result: Mapping[str, Any]) -> bool:
    return result.get("status") == "error"


def _result_text(result: Mapping[str, Any]) -> str:
    return "\n".join(
        item["text"] if "text" in item else json.dumps(item.get("json"), ensure_ascii=False)
        for item in result["content"]
    )


def _block_text(block: ContentBlock) -> str:
    if "toolUse" in block:
        return str(ToolCall(block["toolUse"]["name"], block["toolUse"]["input"]))
    if "toolResult" in block:
        return f"[tool result] {_result_text(block['toolResult'])}"
    return block.get("text", f"[{', '.join(block)}]")
