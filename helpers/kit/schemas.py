"""Have an OpenAI-compatible or Ollama server hold a reply to a JSON schema.

Plain Strands asks these servers for structured output by offering a tool, which a small model is
free to ignore. Its `Model.structured_output` does send the schema, but drops the token counts.
"""

import copy
import json
import re
from dataclasses import replace
from functools import partial
from typing import Any

from strands.models import Model
from strands.types.tools import ToolSpec
lazy from openai import pydantic_function_tool

from .events import blocks_of, stop_reason, to_events, to_reasoning, to_reply, to_usage
from .model import Events, Question, wrap
from .request import Reply, Request, ToolCall

_OPENAI, _OLLAMA = "strands.models.openai", "strands.models.ollama"
_OUTPUT_TOOL = "IMPORTANT: This StructuredOutputTool"  # How the SDK starts its description.
_FENCED = re.compile(r"```\w*\s*(\{.*?\})\s*```", re.DOTALL)


def constrained[AnyModel: Model](model: AnyModel) -> AnyModel:
    """The same model, held by its server to an agent's `structured_output_model`.

    On any model, an answer that is JSON in text or in a Markdown fence counts as given.
    """
    has_server = any(kind.__module__ in (_OPENAI, _OLLAMA) for kind in type(model).__mro__)
    if has_server and getattr(model, "billed_as", None):
        raise ValueError("Constrain a model first: metered(constrained(model)).")
    return wrap(model, partial(_constrain, model))


def ask(model: Model, question: Question) -> Events:
    """`question.put_to(model)`, except that `structured_output` keeps the server's token counts."""
    if not question.schema or _provider(model) not in (_OPENAI, _OLLAMA):
        return question.put_to(model)
    schema = question.schema.model_json_schema()
    if _provider(model) == _OPENAI:
        schema = dict(pydantic_function_tool(question.schema)["function"]["parameters"])
    system = question.request.system
    if _provider(model) == _OLLAMA:
        system = _with_schema(system, schema)
    held = _held_to(model, question.schema.__name__, schema, strict=True)
    plain = Question(question.agent, Request(system, question.request.messages))
    return question.answered_by(plain.put_to(held))


def _constrain(model: Model, question: Question) -> Events:
    tool = None if question.schema else _output_due(question.request)
    return _as_tool_call(model, question, tool) if tool else ask(model, question)


def _output_due(request: Request) -> ToolSpec | None:
    """The SDK's tool for structured output, if calling it is all that the model may do."""
    tools = [tool for tool in request.tools if request.forced_tool in (None, tool["name"])]
    is_due = len(tools) == 1 and tools[0]["description"].startswith(_OUTPUT_TOOL)
    return tools[0] if is_due else None


async def _as_tool_call(model: Model, question: Question, tool: ToolSpec) -> Events:
    request = question.request
    if _provider(model) in (_OPENAI, _OLLAMA):
        schema = tool["inputSchema"]["json"]
        model = _held_to(model, tool["name"], schema, strict=False)
        plain = Request(_with_schema(request.system, schema), request.messages)
        question = replace(question, request=plain, options={})
    events = []
    try:
        async for event in question.put_to(model):
            events.append(event)
    except Exception:
        for event in events:  # So that a meter can bill what had arrived.
            yield event
        raise
    reply = to_reply(events)
    if stop_reason(events) == "end_turn" and (fields := _json_object(reply.text)) is not None:
        call = Reply(tool_calls=reply.tool_calls or (ToolCall(tool["name"], fields),))
        blocks = blocks_of(call, request.replies_so_far)
        events = list(to_events(blocks, to_usage(events), reasoning=to_reasoning(events)))
    for event in events:
        yield event


def _json_object(text: str) -> dict[str, Any] | None:
    """The whole text, or its only fence. Of two fences, either might be the answer."""
    fences = _FENCED.findall(text)
    for candidate in [text, *fences * (len(fences) == 1)]:
        try:
            fields = json.loads(candidate)
        except json.JSONDecodeError:
            continue
        return fields if isinstance(fields, dict) else None
    return None


def _provider(model: Model) -> str:
    """By the method, because a subclass with its own, such as LiteLLM's, knows better."""
    return type(model).structured_output.__module__


def _with_schema(system: str, schema: Any) -> str:
    """A local server enforces the schema without showing it to the model."""
    return f"{system}\n\nReply with one JSON object of this schema: {json.dumps(schema)}".strip()


def _held_to(model: Model, name: str, schema: Any, strict: bool) -> Model:
    held: Any = copy.copy(model)  # Other agents share the original.
    if _provider(model) == _OLLAMA:
        place, added = "additional_args", {"format": schema}
    else:
        described = {"name": name, "schema": schema, "strict": strict}
        place = "params"
        added = {"response_format": {"type": "json_schema", "json_schema": described}}
    held.config = {**held.config, place: {**(held.config.get(place) or {}), **added}}
    return held  # type: ignore[no-any-return]
