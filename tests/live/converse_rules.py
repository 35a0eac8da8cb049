"""What Bedrock's Converse API demands of a request, beyond the types that botocore checks.

Names, ids and lengths come from botocore's model of the service. The rules about turns are those
that the service states in its ValidationException messages.
"""

import itertools
import re

import botocore.session

_SERVICE = botocore.session.Session().get_service_model("bedrock-runtime")


def broken_rules(body):
    messages = body.get("messages", [])
    yield from _turns(messages)
    yield from _tools(body)
    if any(not block.get("text", "x").strip() for block in body.get("system", [])):
        yield "The text field in a system block is blank."
    asked, seen = [], set()
    for number, message in enumerate(messages):
        where = f"messages.{number}"
        uses, results = (_parts(message, kind) for kind in ("toolUse", "toolResult"))
        yield from _content(message, where)
        if message["role"] == ("user" if uses else "assistant" if results else None):
            yield f"{where} has a tool block that its role cannot have."
        answered = [result["toolUseId"] for result in results]
        if len(answered) > len(asked):
            yield f"The toolResult blocks at {where} exceed the toolUse blocks of previous turn."
        elif sorted(answered) != sorted(asked):
            yield f"Expected toolResult blocks at {where} for the following Ids: {asked}."
        asked = [use["toolUseId"] for use in uses]
        for use in uses:
            yield from _fits("ToolName", use["name"])
            yield from _fits("ToolUseId", use["toolUseId"])
            if not isinstance(use["input"], dict):
                yield f"The toolUse input at {where} must be a JSON object."
            if use["toolUseId"] in seen:
                yield f"The toolUse blocks at {where} contain duplicate Ids."
            seen.add(use["toolUseId"])


def _turns(messages):
    roles = [message["role"] for message in messages]
    if roles[:1] != ["user"]:
        yield "A conversation must start with a user message."
    if roles[-1:] != ["user"]:
        yield "A conversation must end with a user message."
    if any(first == second for first, second in itertools.pairwise(roles)):
        yield "A conversation must alternate between user and assistant roles."


def _content(message, where):
    results = _parts(message, "toolResult")
    if not message["content"]:
        yield f"The content field at {where} is empty."
    if any(result.get("status") == "error" and not result["content"] for result in results):
        yield f"The toolResult at {where} cannot be empty when status value is error."
    blocks = message["content"] + [block for result in results for block in result["content"]]
    if any(not block.get("text", "x").strip() for block in blocks):
        yield f"The text field in a ContentBlock at {where} is blank."


def _tools(body):
    if "toolConfig" not in body:
        if any(_parts(m, "toolUse") or _parts(m, "toolResult") for m in body.get("messages", [])):
            yield "The toolConfig field must be defined when using toolUse and toolResult blocks."
        return
    specs = [tool["toolSpec"] for tool in body["toolConfig"]["tools"]]
    names = [spec["name"] for spec in specs]
    if len(set(names)) < len(names):
        yield "A tool is defined twice in toolConfig."
    for spec in specs:
        yield from _fits("ToolName", spec["name"])
        if spec["inputSchema"]["json"].get("type") != "object":
            yield f"The inputSchema of {spec['name']} must have the type object."
    forced = body["toolConfig"].get("toolChoice", {}).get("tool")
    if forced and forced["name"] not in names:
        yield f"The toolChoice {forced['name']} is not in toolConfig."


def _fits(shape, value):
    limits = _SERVICE.shape_for(shape).metadata
    if len(value) > limits["max"] or not re.fullmatch(limits["pattern"], value):
        yield f"Value {value!r} failed to satisfy the constraints on {shape}: {limits}."


def _parts(message, kind):
    return [block[kind] for block in message["content"] if kind in block]
