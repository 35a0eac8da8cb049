"""Record a real model's replies, and give them back with no model."""

import asyncio
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from strands.models import Model
from strands.types.exceptions import ContextWindowOverflowException, RetryableModelException
from strands.vended_plugins.cost_estimator import ModelPrice

from .billing import SONNET, Tariff, billed, dollars, metered, reply_limit
from .errors import ModelError, NotRecorded, RecordingError, Refused
from .events import Event, stop_reason, to_blocks, to_events, to_reasoning
from .meter import Call, note_problem
from .model import Events, KitModel, Question, events_in, wrap
from .recording_file import Recording, Take, request_key
from .request import usage_of

_TOO_LONG = "context_window_overflow"  # In `stop`, so that a replay trims its history as well.


class _Overtaken(RetryableModelException):
    should_backoff = False


def recorded[AnyModel: Model](model: AnyModel, path: str | Path) -> AnyModel:
    """The same model, metered, with its replies written to `path`.

    It is asked only what the file does not answer yet, so a second run pays for what is left.
    """
    model = metered(model)
    return wrap(model, partial(_record, model, Recording(path)))


def replayed(path: str | Path, *, delay: float = 0.0, price: ModelPrice | None = None) -> Replay:
    """A model that answers from a recording, for nothing. Any other request raises `NotRecorded`.

    With `price`, the bill is an estimate: the recorded tokens at that price.
    """
    return Replay(Recording(path), delay, price)


class Replay(KitModel):
    def __init__(self, recording: Recording, delay: float, price: ModelPrice | None) -> None:
        self.recording, self.delay, self.price = recording, delay, price
        recording.read()
        self.billed_as = lambda: recording.latest.model if recording.latest else "replay"

    def get_config(self) -> dict[str, Any]:
        """The recorded model's, so that code which fits prompts to the context does the same."""
        if (latest := self.recording.latest) is None:
            return {}
        model_id = latest.model.split(":", 1)[-1]
        return {"model_id": model_id, "context_window_limit": latest.context_tokens}

    def update_config(self, **model_config: Any) -> None:
        """The replies are already written."""

    def has(self, question: Question) -> bool:
        self.recording.read()
        return bool(self.recording.takes.get(request_key(question)))

    def answer(self, question: Question) -> Events:
        if not self.has(question):
            missing = NotRecorded(
                f"The recording {self.recording.path.name} does not have this request. A changed "
                "prompt, tool, agent name or input needs a new recording, or another model.",
                f"({question.asker} asked: {question.request.prompt[:80]!r})",
            )
            note_problem(missing)
            raise missing
        key = request_key(question)
        takes, n = self.recording.takes[key], self.recording.count_asking(key)
        take = takes.get(n) or takes[sorted(takes)[n % len(takes)]]
        return _play(take, question, self.delay, self.price)


async def _record(model: Model, recording: Recording, question: Question) -> Events:
    key = request_key(question)
    try:
        recording.check(cast(Any, model).billed_as())
    except RecordingError as error:
        note_problem(error)
        raise
    n = recording.count_asking(key)
    known = recording.takes[key].get(n)
    if known and not known.failure and not _may_finish_now(known, model):
        reply = _play(known, question)
    else:
        reply = _ask_and_write(model, recording, question, key, n)
    async with aclosing(reply):
        async for item in reply:
            yield item


def _may_finish_now(take: Take, model: Model) -> bool:
    return take.cut and (reply_limit(model) or 0) > take.output_tokens


async def _ask_and_write(
    model: Model, recording: Recording, question: Question, key: str, n: int
) -> Events:
    items: list[Event] = []
    calls: list[Call] = []

    def on_billed(call: Call) -> None:
        calls.append(call)
        question.on_billed(call)  # Another recording may be around this one.

    def take(**outcome: Any) -> Take:
        call, events = calls[-1], events_in(question, items)
        signed = [block for block in to_reasoning(events) if "signature" in block]
        return Take(
            key=key,
            n=n,
            agent=call.agent,
            model=call.model,
            context_tokens=model.context_window_limit,
            reasoning=signed,
            reply=to_blocks(events),
            input_tokens=call.input_tokens,
            output_tokens=call.output_tokens,
            usd=call.usd,
            estimated=call.estimated,
            cut=call.cut,
            **{"stop": stop_reason(events), **outcome},
        )

    try:
        async with aclosing(replace(question, on_billed=on_billed).put_to(model)) as reply:
            async for item in reply:
                items.append(item)
                yield item
    except BaseException as error:
        if isinstance(error, Refused | RetryableModelException) or not isinstance(error, Exception):
            recording.forget_asking(key, n)
        else:
            recording.append(take(**_outcome_of(error, question)))
        raise
    if not (question.schema or stop_reason(items)):  # Cancelled, so it is no answer.
        recording.forget_asking(key, n)
        return
    recording.append(mine := take())
    first = recording.takes[key][n]
    if first.reply == mine.reply:
        return
    # Another process asked the same, and wrote first. Whatever follows has to quote its reply.
    if question.schema:
        async for item in _replay_items(first, question):
            yield item
    else:
        recording.forget_asking(key, n)
        raise _Overtaken("Another process recorded this request first. Ask again for its reply.")


def _outcome_of(error: Exception, question: Question) -> dict[str, str]:
    if question.schema and isinstance(error, ValueError):
        return {"invalid": str(error)}
    failure = error.advice if isinstance(error, ModelError) else type(error).__name__
    is_too_long = isinstance(error, ContextWindowOverflowException)
    return {"failure": failure, "stop": _TOO_LONG} if is_too_long else {"failure": failure}


def _play(
    take: Take, question: Question, delay: float = 0, price: ModelPrice | None = None
) -> Events:
    basis = "no list price" if take.usd is None else "at the recorded prices"
    tariff = Tariff(
        take.model,
        f"{basis}, replayed, nothing spent",
        lambda usage: take.usd,
        replayed=True,
        estimated=take.estimated,
    )
    if price:
        priced_as = "Claude Sonnet" if price.model_id == SONNET else price.model_id
        basis = f"recorded replies, estimated at {priced_as} prices, nothing spent"
        tariff = replace(tariff, basis=basis, usd=partial(dollars, price=price))
    return billed(question, _replay_items(take, question, delay), tariff)


def _replay_items(take: Take, question: Question, delay: float = 0) -> Events:
    async def events() -> Events:
        await asyncio.sleep(delay)
        usage = usage_of(take.input_tokens, take.output_tokens)
        stop = "max_tokens" if take.cut else take.stop
        for event in to_events(take.reply, usage, stop, take.reasoning):
            yield event
        if take.stop == _TOO_LONG:
            raise ContextWindowOverflowException(take.failure)
        if take.failure:
            raise ModelError(f"This call failed when it was recorded. {take.failure}")
        if take.invalid:
            raise ValueError(take.invalid)

    return question.answered_by(events())
