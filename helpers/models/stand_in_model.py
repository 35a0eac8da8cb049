"""A Strands model that computes its replies by rule, so the SDK runs with no account."""

import asyncio
from collections.abc import AsyncGenerator
from typing import Any, TypeVar

from pydantic import BaseModel
from strands.models import Model
from strands.tools import convert_pydantic_to_tool_spec
from strands.types.content import Messages
from strands.types.streaming import StreamEvent
from strands.types.tools import ToolSpec

from helpers.models import skills
from helpers.models.events import to_events
from helpers.models.request import Reply, Request, Rule
from helpers.models.tokens import estimate_usage

STAND_IN = "stand-in"
CONTEXT_TOKENS = 200_000

Output = TypeVar("Output", bound=BaseModel)


def read_request(
    messages: Messages, tools: list[ToolSpec] | None, system: str | None, tool_choice: Any
) -> Request:
    """Gather the arguments of `Model.stream` that a provider would put on the wire."""
    forced = (tool_choice or {}).get("tool", {}).get("name")
    return Request(system or "", list(messages), tuple(tools or ()), forced)


def schema_request(schema: type[BaseModel], messages: Messages, system: str | None) -> Request:
    """The request behind `Model.structured_output`: one tool, which the model has to call."""
    tool = convert_pydantic_to_tool_spec(schema)
    return Request(system or "", list(messages), (tool,), tool["name"])


class StandIn(Model):
    """Answers each request with `rule`, after `delay` seconds."""

    def __init__(self, rule: Rule = skills.answer, delay: float = 0.0) -> None:
        self.rule = rule
        self.delay = delay
        self.config: dict[str, Any] = {"model_id": STAND_IN, "context_window_limit": CONTEXT_TOKENS}

    def get_config(self) -> dict[str, Any]:
        return self.config

    def update_config(self, **model_config: Any) -> None:
        self.config.update(model_config)

    async def stream(
        self,
        messages: Messages,
        tool_specs: list[ToolSpec] | None = None,
        system_prompt: str | None = None,
        **kwargs: Any,
    ) -> AsyncGenerator[StreamEvent, None]:
        # The other arguments carry the caller's state, which no real model would see either.
        request = read_request(messages, tool_specs, system_prompt, kwargs.get("tool_choice"))
        reply = await self._reply(request)
        for event in to_events(reply, estimate_usage(request, reply), request.replies_so_far):
            yield event

    async def structured_output(
        self,
        output_model: type[Output],
        prompt: Messages,
        system_prompt: str | None = None,
        **kwargs: Any,
    ) -> AsyncGenerator[dict[str, Any], None]:
        reply = await self._reply(schema_request(output_model, prompt, system_prompt))
        if reply.tool_calls:
            yield {"output": output_model.model_validate(reply.tool_calls[0].input)}
        else:
            yield {"output": output_model.model_validate_json(reply.text)}

    async def _reply(self, request: Request) -> Reply:
        if self.delay:
            await asyncio.sleep(self.delay)
        return Reply.of(self.rule(request))
