"""The wrapper through which every model call in the course passes."""

import inspect
import time
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from typing import Any

from strands import Agent
from strands.models import Model
from strands.types.content import Messages
from strands.types.streaming import StreamEvent
from strands.types.tools import ToolSpec

from helpers.errors import CourseError
from helpers.models import prices
from helpers.models.events import to_usage
from helpers.models.exchange import Answerer, Exchange
from helpers.models.meter import Call, open_meters
from helpers.models.stand_in_model import Output, StandIn, read_request, schema_request
from helpers.models.tokens import estimate_usage

UNNAMED = "agent"
_SDK_DEFAULT_NAME = "Strands Agents"


@dataclass(frozen=True)
class Backend:
    """A stand-in, billed as if it were Claude Sonnet."""

    name: str
    model: StandIn

    def get_config(self) -> Any:
        return self.model.get_config()

    def update_config(self, **model_config: Any) -> None:
        self.model.update_config(**model_config)

    async def answer(self, exchange: Exchange) -> None:
        exchange.model, exchange.simulated, exchange.usd = self.name, True, 0.0
        await exchange.put_to(self.model, exchange.request.messages)
        if exchange.schema:
            exchange.usage = estimate_usage(exchange.request, exchange.reply)
        else:
            exchange.usage = to_usage(exchange.events)
        exchange.usd = prices.estimate(exchange.usage).cost_usd


class MeteredModel(Model):
    """Passes each call to the backend of the moment, and tells the open meters about it."""

    def __init__(self, backend: Callable[[], Answerer]) -> None:
        self._backend = backend

    @property
    def _supports_structured_output(self) -> bool:  # type: ignore[override]
        """Lets the SDK hand Bedrock the schema, for models that cannot be made to call a tool."""
        return getattr(self._backend(), "provider", None) == "bedrock"

    def get_config(self) -> Any:
        return self._backend().get_config()

    def update_config(self, **model_config: Any) -> None:
        self._backend().update_config(**model_config)

    async def stream(
        self,
        messages: Messages,
        tool_specs: list[ToolSpec] | None = None,
        system_prompt: str | None = None,
        **kwargs: Any,
    ) -> AsyncGenerator[StreamEvent, None]:
        request = read_request(messages, tool_specs, system_prompt, kwargs.get("tool_choice"))
        exchange = Exchange(_calling_agent(), request, kwargs)
        await self._answer(exchange)
        for event in exchange.events:
            yield event

    async def structured_output(
        self,
        output_model: type[Output],
        prompt: Messages,
        system_prompt: str | None = None,
        **kwargs: Any,
    ) -> AsyncGenerator[dict[str, Any], None]:
        request = schema_request(output_model, prompt, system_prompt)
        exchange = Exchange(_calling_agent(), request, kwargs, output_model)
        await self._answer(exchange)
        yield {"output": exchange.output}

    async def _answer(self, exchange: Exchange) -> None:
        """Record the call however it ends."""
        meters, start, error = open_meters(), time.perf_counter(), None
        try:
            await self._backend().answer(exchange)
        except BaseException as raised:
            error = f"{type(raised).__name__}: {raised}"
            if isinstance(raised, CourseError) and not exchange.simulated:
                for meter in meters:
                    meter.note_problem(raised)
            raise
        finally:
            if exchange.model and not exchange.refused:
                call = _as_call(exchange, start, error)
                for meter in meters:
                    meter.record(call)


def _as_call(exchange: Exchange, start: float, error: str | None) -> Call:
    usage = exchange.usage
    return Call(
        agent=exchange.agent,
        model=exchange.model,
        request=exchange.request,
        reply=exchange.reply,
        input_tokens=usage["totalTokens"] - usage["outputTokens"],  # Cached tokens too.
        output_tokens=usage["outputTokens"],
        usd=exchange.usd,
        start=start,
        end=time.perf_counter(),
        simulated=exchange.simulated,
        error=error,
        replayed=exchange.replayed,
        estimated=exchange.estimated,
        cut=exchange.cut,
    )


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
