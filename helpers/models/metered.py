"""The wrapper through which every model call in the course passes."""

import inspect
import time
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from strands import Agent
from strands.models import Model
from strands.types.content import Messages
from strands.types.streaming import StreamEvent
from strands.types.tools import ToolSpec

from helpers.models import prices
from helpers.models.events import to_events, to_reply, to_usage
from helpers.models.meter import Call, open_meters
from helpers.models.request import Reply, Request
from helpers.models.stand_in_model import Output, StandIn, read_request, schema_request
from helpers.models.tokens import estimate_usage

UNNAMED = "agent"
_SDK_DEFAULT_NAME = "Strands Agents"


@dataclass(frozen=True)
class Backend:
    """A model, the name the learner chose it by, and its entry in the price list."""

    name: str
    model: Model
    provider: str | None = "bedrock"
    model_id: str = prices.SONNET


class MeteredModel(Model):
    """Passes each call to the backend of the moment, and tells the open meters about it."""

    def __init__(self, backend: Callable[[], Backend]) -> None:
        self._backend = backend

    def get_config(self) -> Any:
        return self._backend().model.get_config()

    def update_config(self, **model_config: Any) -> None:
        self._backend().model.update_config(**model_config)

    async def stream(
        self,
        messages: Messages,
        tool_specs: list[ToolSpec] | None = None,
        system_prompt: str | None = None,
        **kwargs: Any,
    ) -> AsyncGenerator[StreamEvent, None]:
        backend = self._backend()
        request = read_request(messages, tool_specs, system_prompt, kwargs.get("tool_choice"))
        with _metering(backend, request) as events:
            async for event in backend.model.stream(messages, tool_specs, system_prompt, **kwargs):
                events.append(event)
                yield event

    async def structured_output(
        self,
        output_model: type[Output],
        prompt: Messages,
        system_prompt: str | None = None,
        **kwargs: Any,
    ) -> AsyncGenerator[dict[str, Any], None]:
        backend = self._backend()
        request = schema_request(output_model, prompt, system_prompt)
        with _metering(backend, request) as events:
            outputs = backend.model.structured_output(output_model, prompt, system_prompt, **kwargs)
            last = [event async for event in outputs][-1]
            # Most providers report no usage on this path.
            reply = Reply(last["output"].model_dump_json())
            events.extend(to_events(reply, estimate_usage(request, reply), turn=0))
        yield last


@contextmanager
def _metering(backend: Backend, request: Request) -> Iterator[list[StreamEvent]]:
    """Yield a list for the call's events, and record the call however it ends."""
    meters, agent, start = open_meters(), _calling_agent(), time.perf_counter()
    events: list[StreamEvent] = []
    error = None
    try:
        yield events
    except BaseException as raised:
        error = f"{type(raised).__name__}: {raised}"
        raise
    finally:
        usage = to_usage(events)
        call = Call(
            agent=agent,
            model=backend.name,
            request=request,
            reply=to_reply(events),
            input_tokens=usage["totalTokens"] - usage["outputTokens"],  # Cached tokens too.
            output_tokens=usage["outputTokens"],
            usd=prices.estimate(usage, backend.provider, backend.model_id).cost_usd,
            start=start,
            end=time.perf_counter(),
            simulated=isinstance(backend.model, StandIn),
            error=error,
        )
        for meter in meters:
            meter.record(call)


def _calling_agent() -> str:
    """The name of the nearest agent up the stack.

    The SDK does not tell a model who is calling. `invocation_state["agent"]` looks as if it did,
    but the parallel nodes of a Graph share that dict and overwrite each other's entry.
    """
    frame = inspect.currentframe()
    while frame:
        if isinstance(agent := frame.f_locals.get("agent"), Agent):
            in_sdk = frame.f_globals["__name__"].startswith("strands.")
            if in_sdk:
                return UNNAMED if agent.name == _SDK_DEFAULT_NAME else agent.name
        frame = frame.f_back
    return UNNAMED
