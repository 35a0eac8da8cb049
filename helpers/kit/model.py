"""One model call as an object, and a way to put code around the calls of any Strands model."""

import inspect
from abc import abstractmethod
from collections.abc import AsyncGenerator, AsyncIterable, Callable
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import cache
from typing import Any, cast

from pydantic import BaseModel
from strands import Agent
from strands.models import Model
from strands.tools import convert_pydantic_to_tool_spec
from strands.types.content import Messages
from strands.types.tools import ToolSpec

from .events import Event, ToolBlock, stop_reason, to_blocks
from .meter import Call
from .request import Request

UNNAMED = "agent"
_SDK_DEFAULT_NAME = "Strands Agents"

Events = AsyncGenerator[Event]


@dataclass(frozen=True)
class Question:
    """The arguments of `Model.stream`, or with `schema`, of `Model.structured_output`."""

    agent: Agent | None
    request: Request
    options: dict[str, Any] = field(default_factory=dict)
    schema: type[BaseModel] | None = None
    on_billed: Callable[[Call], None] = lambda call: None

    @property
    def asker(self) -> str:
        return name_of(self.agent)

    async def put_to(self, model: Model) -> Events:
        """What the model yields. Closing this closes the model's own stream."""
        messages, system = self.request.messages, self.request.system or None
        items: AsyncIterable[Event]
        if isinstance(model, KitModel):
            items = model.answer(self)
        elif self.schema:
            items = model.structured_output(self.schema, messages, system, **self.options)
        else:
            items = model.stream(messages, list(self.request.tools) or None, system, **self.options)
        try:
            async for item in items:
                yield item
        finally:
            if inspect.isasyncgen(items):
                await items.aclose()

    async def answered_by(self, events: Events) -> Events:
        """A stream's events, in the form that the caller expects."""
        seen = []
        async with aclosing(events):
            async for event in events:
                seen.append(event)
                yield {"event": event} if self.schema else event
        if self.schema:
            yield {"output": _parsed(self.schema, seen)}


class KitModel(Model):
    """A model whose two ways of being called both come to `answer`."""

    # Gives the name on the bill. None for a model that meters do not see.
    billed_as: Callable[[], str] | None = None

    @abstractmethod
    def answer(self, question: Question) -> Events: ...

    def stream(
        self,
        messages: Messages,
        tool_specs: list[ToolSpec] | None = None,
        system_prompt: str | None = None,
        **kwargs: Any,
    ) -> Events:
        forced = (kwargs.get("tool_choice") or {}).get("tool", {}).get("name")
        request = Request(system_prompt or "", list(messages), tuple(tool_specs or ()), forced)
        return self.answer(Question(calling_agent(), request, kwargs))

    def structured_output(
        self,
        output_model: type[BaseModel],
        prompt: Messages,
        system_prompt: str | None = None,
        **kwargs: Any,
    ) -> Events:
        tool = convert_pydantic_to_tool_spec(output_model)
        request = Request(system_prompt or "", list(prompt), (tool,), tool["name"])
        return self.answer(Question(calling_agent(), request, kwargs, output_model))


class _Wrapper(KitModel):
    __slots__ = ("_around", "_inner", "billed_as")
    _around: Callable[[Question], Events]
    _inner: Model

    def answer(self, question: Question) -> Events:
        return self._around(question)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_inner"), name)


def wrap[AnyModel: Model](
    model: AnyModel,
    around: Callable[[Question], Events],
    billed_as: Callable[[], str] | None = None,
) -> AnyModel:
    """`model` with its calls sent to `around`. The model itself is not changed.

    The SDK finds a model's provider, and so its price, by its class. A wrapper is therefore a
    subclass of the model's own class, and shares its attributes.
    """
    if not isinstance(model, Model):
        raise TypeError(f"Pass a Strands model, such as BedrockModel(...), and not {model!r}.")
    wrapper: Any = object.__new__(_wrapper_class(cast(type, type(model))))
    wrapper.__dict__, wrapper._inner, wrapper._around = vars(model), model, around
    wrapper.billed_as = billed_as or getattr(model, "billed_as", None)
    return cast(AnyModel, wrapper)


@cache
def _wrapper_class(kind: type) -> type:
    return kind if issubclass(kind, _Wrapper) else type(kind.__name__, (_Wrapper, kind), {})


def calling_agent() -> Agent | None:
    """The nearest agent up the stack.

    The SDK does not tell a model who is calling. `invocation_state["agent"]` looks as if it did,
    but the parallel nodes of a Graph share that dict and overwrite each other's entry. Middleware
    is told, but has to be added to each agent.
    """
    frame = inspect.currentframe()
    while frame:
        in_sdk = frame.f_globals.get("__name__", "").startswith("strands.")
        if in_sdk and isinstance(agent := frame.f_locals.get("agent"), Agent):
            return agent
        frame = frame.f_back
    return None


def name_of(agent: Agent | None) -> str:
    return UNNAMED if agent is None or agent.name == _SDK_DEFAULT_NAME else agent.name


def events_in(question: Question, items: list[Event]) -> list[Event]:
    """The stream behind what a model yielded. Some `structured_output`s show only their result."""
    if not question.schema:
        return items
    if events := [item["event"] for item in items if "event" in item]:
        return events
    outputs = [item["output"].model_dump_json() for item in items if item.get("output")]
    return [{"contentBlockDelta": {"delta": {"text": text}}} for text in outputs]


def _parsed(schema: type[BaseModel], events: list[Event]) -> BaseModel:
    if stop_reason(events) == "max_tokens":
        raise ValueError(f"No valid {schema.__name__}: the reply reached the token limit.")
    blocks = to_blocks(events)
    calls = [block.input for block in blocks if isinstance(block, ToolBlock)]
    text = calls[-1] if calls else "".join(map(str, blocks))
    return schema.model_validate_json(text, by_name=True)
