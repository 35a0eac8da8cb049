"""A call to a real model: never a broken reply taken for a good one, and never a bare error."""

import sys
import threading
import uuid
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from strands.models import Model
from strands.types.content import Message, Messages
from strands.types.exceptions import ContextWindowOverflowException

from helpers.kit import constrained
from helpers.kit.billing import ESTIMATE_MARGIN
from helpers.kit.events import Event, stop_reason, to_usage
from helpers.kit.model import Events, Question, events_in, wrap
from helpers.kit.request import input_tokens
from helpers.models import diagnosis
from helpers.models.diagnosis import BadReply, CallFailed, PassingFault, PromptTooLong
from helpers.models.providers import NO_FINISH, Connection

BLANK = "[blank text]"  # What the SDK itself sends for a blank turn of the assistant's.
_REMEDIES = {PassingFault: "wait", PromptTooLong: "drop old messages"}  # The SDK says nothing.


class _EitherSignal(threading.Event):
    """Set by us, or by the agent's own signal."""

    def __init__(self, agents: threading.Event | None) -> None:
        super().__init__()
        self._agents = agents

    def is_set(self) -> bool:
        return super().is_set() or bool(self._agents and self._agents.is_set())


def checked(choice: str, connection: Connection, plain: bool = False) -> Model:
    model = connection.model if plain else constrained(connection.model)
    return wrap(connection.model, partial(_call, choice, connection, model))


async def _call(choice: str, connection: Connection, model: Model, question: Question) -> Events:
    # Bedrock is read by a thread, which would go on buying tokens for a cancelled call.
    cancel = _EitherSignal(question.options.get("cancel_signal"))
    options = question.options | {"cancel_signal": cancel}
    if choice.startswith("ollama:"):
        options.pop("tool_choice", None)  # It would warn, then ignore it.
    request = replace(question.request, messages=well_formed(question.request.messages))
    items: list[Event] = []
    try:
        limit = connection.cuts_prompts_at()
        if limit and ESTIMATE_MARGIN * input_tokens(request) > limit:
            raise ContextWindowOverflowException("The server would cut it, so it was not sent.")
        async with aclosing(
            replace(question, request=request, options=options).put_to(model)
        ) as reply:
            async for item in reply:
                items.append(item := _mended(item))
                yield item
        if not cancel.is_set():
            _check_ending(stop_reason(events_in(question, items)))
    except CallFailed:
        raise
    except Exception as error:
        events = events_in(question, items)
        if question.schema and isinstance(error, ValueError) and stop_reason(events):
            raise  # The model answered, but not with an instance of the schema.
        failure = diagnosis.explain(_fault(error, events), choice, connection.where, error)
        if question.agent and (remedy := _REMEDIES.get(type(failure))):
            cause = failure.advice.partition(". ")[0]
            sys.stderr.write(f"{cause}. {question.asker} may {remedy} and try again.\n")
        raise failure from error
    finally:
        cancel.set()


def _fault(error: Exception, events: list[Event]) -> diagnosis.Fault:
    fault = diagnosis.diagnose(error)
    has_begun = any("contentBlockDelta" in event for event in events)
    was_lost = has_begun and fault in (diagnosis.UNKNOWN, diagnosis.UNREACHABLE)
    return diagnosis.BROKE_OFF if was_lost else fault


def _check_ending(stop: str | None) -> None:
    """The SDK would hand each of these to the caller as an answer."""
    if stop is None:
        raise BadReply(NO_FINISH)
    if stop.startswith("malformed"):
        raise BadReply(stop)
    if stop in ("content_filtered", "guardrail_intervened", "refusal"):
        raise BadReply(f"stopped by {stop}")


def _mended(event: Event) -> Event:
    if "metadata" in event:  # The SDK cannot add a null to its count.
        return {"metadata": event["metadata"] | {"usage": to_usage([event]) or {}}}
    if stop_reason([event]) == "model_context_window_exceeded":
        return {"messageStop": {"stopReason": "max_tokens"}}
    use = event.get("contentBlockStart", {}).get("start", {}).get("toolUse")
    if use and not use.get("toolUseId"):  # The SDK would drop the call.
        use["toolUseId"] = f"call_{uuid.uuid4().hex}"
    return event


def well_formed(messages: Messages) -> Messages:
    """Mend the two faults that ordinary runs leave in a conversation, and that Bedrock refuses.

    A run that was stopped leaves a user's turn that the next prompt follows. An agent's empty
    reply becomes a blank tool result for the next agent.
    """
    return [
        Message(role=role, content=_filled([b for turn in turns for b in turn["content"]]))
        for role, turns in groupby(messages, key=lambda message: message["role"])
    ]


def _filled(blocks: list[Any]) -> list[Any]:
    kept = [block for block in blocks if "text" not in block or block["text"].strip()]
    return [_with_filled_result(block) for block in kept] or [{"text": BLANK}]


def _with_filled_result(block: Any) -> Any:
    result = block.get("toolResult")
    return {"toolResult": result | {"content": _filled(result["content"])}} if result else block
