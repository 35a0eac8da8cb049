"""One model call from start to end: what was asked, and what has come back so far."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from pydantic import BaseModel
from strands.models import Model
from strands.types.content import Messages
from strands.types.event_loop import Usage
from strands.types.exceptions import EventLoopException
from strands.types.streaming import StreamEvent

from helpers.errors import CourseError
from helpers.models.events import to_reply, to_usage
from helpers.models.request import Reply, Request


class ModelError(CourseError, EventLoopException):
    """A call to a real model, or to its recording, failed or was refused.

    The second base class stops the SDK from wrapping it when it is raised after a tool call.
    """

    def __init__(self, advice: str, detail: str = "") -> None:
        Exception.__init__(self, f"{advice}\n{detail}".strip())
        self.advice = advice
        self.original_exception, self.request_state = self, {}


@dataclass
class Exchange:
    """A backend fills this in as it goes, so that a call that breaks off is still accounted for."""

    agent: str
    request: Request
    options: dict[str, Any]
    schema: type[BaseModel] | None = None  # Set for `Model.structured_output`.

    model: str = ""
    events: list[StreamEvent] = field(default_factory=list)
    output: BaseModel | None = None
    usage: Usage = field(default_factory=lambda: to_usage([]))
    usd: float | None = None
    simulated: bool = False
    replayed: bool = False
    estimated: bool = False  # A real model reported no usage.
    cut: bool = False  # The reply reached the token limit.
    refused: bool = False  # Nothing was sent.

    @property
    def reply(self) -> Reply:
        return Reply(self.output.model_dump_json()) if self.output else to_reply(self.events)

    async def put_to(self, model: Model, messages: Messages) -> None:
        system = self.request.system or None
        if self.schema is None:
            tools = list(self.request.tools) or None
            async for event in model.stream(messages, tools, system, **self.options):
                self.events.append(event)
            return
        async for item in model.structured_output(self.schema, messages, system, **self.options):
            if "event" in item:  # Only Bedrock passes its stream on.
                self.events.append(item["event"])  # type: ignore[arg-type]
            self.output = item.get("output")


class Answerer(Protocol):
    """What the switch points at: the stand-in, a real model or a recording."""

    def get_config(self) -> Any: ...

    def update_config(self, **model_config: Any) -> None: ...

    async def answer(self, exchange: Exchange) -> None: ...
