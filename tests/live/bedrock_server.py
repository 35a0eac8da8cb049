"""Bedrock's ConverseStream on loopback. It answers by the stand-in's rules, from the wire alone."""

import json
import secrets
import struct
import zlib
from collections import deque
from urllib.parse import unquote

from helpers.errors import CourseError
from helpers.kit import SONNET, Reply, Request
from helpers.kit.request import CHARACTERS_PER_TOKEN, estimate_usage
from helpers.models import stand_in_reply
from tests.live.converse_rules import broken_rules
from tests.live.loopback import Server

EVENT_STREAM = "application/vnd.amazon.eventstream"
PIECE = 200  # Characters in each delta.


def frame(kind, payload, message_type="event"):
    """One message of AWS's binary event stream: lengths, headers and JSON, with two checksums."""
    names = {
        ":message-type": message_type,
        f":{message_type}-type": kind,
        ":content-type": "application/json",
    }
    headers = b"".join(
        struct.pack(f">B{len(name)}sBH", len(name), name.encode(), 7, len(value)) + value.encode()
        for name, value in names.items()
    )
    body = json.dumps(payload).encode()
    message = _with_checksum(struct.pack(">II", 16 + len(headers) + len(body), len(headers)))
    return _with_checksum(message + headers + body)


def _with_checksum(data):
    return data + struct.pack(">I", zlib.crc32(data))


def refuse(status, code, message):
    """A fault for `BedrockServer.faults`: an HTTP error in place of the stream."""
    error_type = {"x-amzn-ErrorType": code}
    return lambda handler, frames: handler.send_json(status, {"message": message}, **error_type)


def break_off(ending=b"", finish=False):
    """A fault: the stream stops after its first piece of text."""
    return lambda handler, frames: handler.send_chunks(
        EVENT_STREAM, filter(None, [*frames[:2], ending]), finish=finish
    )


class BedrockServer(Server):
    def __init__(self, rule=stand_in_reply):
        super().__init__()
        self.rule = rule
        self.faults = deque()  # Each takes the place of one reply.
        self.rejected = []
        self.billed = []
        self.signatures = []
        self.tokens_per_estimate = 1

    @property
    def env(self):
        return {
            "COURSE_MODEL": f"bedrock:{SONNET}",
            "AWS_REGION": "eu-west-1",
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": self.url,
        }

    def answer(self, handler, body):
        self.requests.append(body)
        self.signatures.append(handler.headers["Authorization"])
        if not unquote(handler.path).endswith("/converse-stream"):
            return refuse(404, "UnknownOperationException", handler.path)(handler, [])
        if broken := list(broken_rules(body)):
            self.rejected += broken
            return refuse(400, "ValidationException", broken[0])(handler, [])
        frames, usage = self._reply(body)
        if self.faults:
            return self.faults.popleft()(handler, frames)
        self.billed.append(usage)
        return handler.send_chunks(EVENT_STREAM, frames)

    def _reply(self, body):
        request = read_wire(body)
        try:
            reply = Reply.of(self.rule(request))
        except CourseError as no_rule:
            reply = Reply(str(no_rule))
        usage = estimate_usage(request, reply)
        stop, room = "tool_use" if reply.tool_calls else "end_turn", None
        if usage["outputTokens"] > (limit := body["inferenceConfig"]["maxTokens"]):
            stop, room, usage["outputTokens"] = "max_tokens", limit * CHARACTERS_PER_TOKEN, limit
        usage["inputTokens"] *= self.tokens_per_estimate
        usage["totalTokens"] = usage["inputTokens"] + usage["outputTokens"]
        events = [
            ("messageStart", {"role": "assistant"}),
            *_block_events(reply, room),
            ("messageStop", {"stopReason": stop}),
            ("metadata", {"usage": usage, "metrics": {"latencyMs": 1}}),
        ]
        return [frame(*event) for event in events], usage


def read_wire(body):
    config = body.get("toolConfig", {})
    tools = tuple(tool["toolSpec"] for tool in config.get("tools", ()))
    choice = config.get("toolChoice", {})
    forced = tools[0]["name"] if "any" in choice else choice.get("tool", {}).get("name")
    system = "\n".join(block["text"] for block in body.get("system", []))
    return Request(system, body["messages"], tools, forced)


def _block_events(reply, room):
    blocks = [(None, reply.text)] * bool(reply.text)
    blocks += [(call.name, json.dumps(call.input)) for call in reply.tool_calls]
    for number, (tool, text) in enumerate(blocks):
        index, text = {"contentBlockIndex": number}, text[:room]
        if tool:
            use = {"name": tool, "toolUseId": f"tooluse_{secrets.token_urlsafe(16)}"}
            yield "contentBlockStart", {**index, "start": {"toolUse": use}}
        for start in range(0, len(text), PIECE):
            piece = text[start : start + PIECE]
            delta = {"toolUse": {"input": piece}} if tool else {"text": piece}
            yield "contentBlockDelta", {**index, "delta": delta}
        yield "contentBlockStop", index
