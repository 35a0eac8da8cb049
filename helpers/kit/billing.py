"""`metered`: price each call of a model, hold it to the open meters' caps, and tell them of it."""

import asyncio
import json
import math
import time
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from strands.agent.invocation_context import ModelUsage
from strands.models import Model
from strands.models._provider_name import _model_key  # What the SDK itself prices a call by.
from strands.types.event_loop import Usage
from strands.vended_plugins.cost_estimator import GenAIPricesEstimator, ModelPrice

from . import caps
from .errors import Refused, Stopped
from .events import Event, stop_reason, to_reasoning, to_reply, to_usage
from .meter import Call, Flight, Meter
from .model import Events, Question, events_in, wrap
from .request import count_tokens, input_tokens, usage_of
from .schemas import ask

SONNET = "global.anthropic.claude-sonnet-4-6"
# A dollar cap takes a paid model with no list price to be as dear as Claude Opus 4.1.
ASSUMED_PRICE = ModelPrice(model_id="unknown", input_per_million=15, output_per_million=75)
HIDDEN_PROMPT_TOKENS = 1000  # Providers add their own instructions about tools.
ESTIMATE_MARGIN = 2  # On JSON and commit logs, characters / 4 is about half the true count.
_REPLY_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")


@cache
def list_price(
    model_id: str | None = SONNET, provider: str | None = "bedrock"
) -> ModelPrice | None:
    """From the prices that ship with the SDK's cost estimator."""
    usage = ModelUsage(provider_name=provider, model_id=model_id, usage=usage_of(0, 0))
    return GenAIPricesEstimator().estimate([usage]).models[0].price


def dollars(usage: Usage, price: ModelPrice | None) -> float | None:
    if price is None:
        return None
    used = ModelUsage(provider_name=price.provider_name, model_id=price.model_id, usage=usage)
    return _estimator(price).estimate([used]).total_usd


@cache
def _estimator(price: ModelPrice) -> GenAIPricesEstimator:
    return GenAIPricesEstimator(prices=[price])


def reply_limit(model: Model) -> int | None:
    """The most tokens that the model may write in one call, if that is known."""
    config = model.get_config()
    given = {**(config.get("params") or {}), **config} if isinstance(config, dict) else {}
    limit = next(filter(None, map(given.get, _REPLY_LIMITS)), None)
    return limit or model.model_info.limits.max_output_tokens


@dataclass(frozen=True)
class Tariff:
    """How a call is billed."""

    model: str
    basis: str
    usd: Callable[[Usage], float | None]
    # What a call counts against a cap. None leaves it uncapped.
    capped_usd: Callable[[Usage], float | None] | None = None
    caps_tokens: bool = False
    reply_limit: Callable[[], int | None] = lambda: None
    simulated: bool = False
    replayed: bool = False
    estimated: bool = False


def metered[AnyModel: Model](
    model: AnyModel,
    *,
    price: ModelPrice | None = None,
    local: bool = False,
    name: str | None = None,
    meter: Meter | None = None,
) -> AnyModel:
    """The same model, seen by meters.

    `price` stands in for the list price. `local` says that nobody charges for this model, so that
    no dollar cap applies. `name` is for the bill. `meter` sees every call, in a block or not.
    """
    if getattr(model, "billed_as", None):
        if price or local or name or meter:
            raise ValueError("This model is metered already. Pass the one inside it.")
        return model

    def tariff() -> Tariff:  # For each call, since `update_config` can change the model.
        provider, model_id = _model_key(model)
        known = price or (None if local else list_price(model_id, provider))
        return Tariff(
            name or ":".join(filter(None, [provider, model_id])) or type(model).__name__,
            "at the given prices" if price else "at list prices" if known else "no list price",
            partial(dollars, price=known),
            None if local and not known else partial(dollars, price=known or ASSUMED_PRICE),
            caps_tokens=not known,
            reply_limit=partial(reply_limit, model),
        )

    def answer(question: Question) -> Events:
        return billed(question, ask(model, question), tariff(), *filter(None, [meter]))

    return wrap(model, answer, lambda: tariff().model)


async def billed(question: Question, reply: Events, tariff: Tariff, *more: Meter) -> Events:
    """Pass `reply` on as it arrives, and account for the call however it ends."""
    with Flight(question.agent, *more) as flight:
        rates = _rates(flight, tariff)
        worst = _worst_usage(question, tariff) if rates else None
        most = {cap: rate(worst) if worst else math.inf for cap, rate in rates.items()}
        try:
            await flight.unless_stopped(partial(caps.reserve, most))
        except Refused as refusal:
            flight.note(refusal)
            raise
        items: list[Event] = []
        start, error, next_item = time.perf_counter(), None, partial(anext, reply, None)
        try:
            async with aclosing(reply):
                while (item := await flight.unless_stopped(next_item)) is not None:
                    items.append(item)
                    yield item
        except BaseException as raised:
            error = raised
            raise
        finally:
            events = events_in(question, items)
            usage, counted = _usage(question, events, error, tariff, worst)
            caps.settle(most, {cap: rate(counted) for cap, rate in rates.items()})
            is_bad_output = question.schema and isinstance(error, ValueError)
            if isinstance(error, Exception) and not (tariff.simulated or is_bad_output):
                flight.note(error)
            if isinstance(error, Stopped) or not isinstance(error, Refused):
                call = _call(question, tariff, events, usage, usage != counted, start, error)
                flight.record(call)
                question.on_billed(call)


def _rates(flight: Flight, tariff: Tariff) -> dict[caps.Cap, Callable[[Usage], Any]]:
    """Each cap that applies, with what some usage counts against it."""
    rates: dict[caps.Cap, Callable[[Usage], Any]] = {}
    for meter in flight.meters:
        if meter.dollar_cap and tariff.capped_usd:
            rates[meter.dollar_cap] = tariff.capped_usd
        if meter.token_cap and tariff.caps_tokens:
            rates[meter.token_cap] = lambda usage: usage["totalTokens"]
    return rates


def _worst_usage(question: Question, tariff: Tariff) -> Usage | None:
    """None if replies have no known limit. No tokenizer makes more tokens than there are bytes."""
    if (limit := tariff.reply_limit()) is None:
        return None
    request = question.request
    text = json.dumps([request.system, request.messages, request.tools], default=repr)
    return usage_of(len(text) + HIDDEN_PROMPT_TOKENS, limit)


def _was_paid_for(events: list[Event], error: BaseException | None) -> bool:
    """A provider charges for a call that it began to answer, and not for one that it refused."""
    if error is None or any("contentBlockDelta" in event for event in events):
        return True
    kind = type(error).__name__
    gave_up = isinstance(error, asyncio.CancelledError | GeneratorExit | Stopped)
    is_bad_output = isinstance(error, ValueError)
    return gave_up or is_bad_output or ("Timeout" in kind and "Connect" not in kind)


def _usage(
    question: Question,
    events: list[Event],
    error: BaseException | None,
    tariff: Tariff,
    worst: Usage | None,
) -> tuple[Usage, Usage]:
    """What goes on the bill, and what counts against a cap: more, if the first is an estimate."""
    if usage := to_usage(events):
        return usage, usage
    if tariff.simulated or not _was_paid_for(events, error):
        return usage_of(0, 0), usage_of(0, 0)
    thought = sum(count_tokens(block.get("text", "")) for block in to_reasoning(events))
    sent = input_tokens(question.request)
    written = count_tokens(str(to_reply(events))) + thought
    most_written = ESTIMATE_MARGIN * written
    if worst and question.schema and not stop_reason(events):  # We never saw the reply itself.
        most_written = worst["outputTokens"]
    return usage_of(sent, written), usage_of(ESTIMATE_MARGIN * sent, most_written)


def _call(
    question: Question,
    tariff: Tariff,
    events: list[Event],
    usage: Usage,
    is_estimate: bool,
    start: float,
    error: BaseException | None,
) -> Call:
    return Call(
        agent=question.asker,
        model=tariff.model,
        request=question.request,
        reply=to_reply(events),
        input_tokens=usage["totalTokens"] - usage["outputTokens"],
        output_tokens=usage["outputTokens"],
        usd=tariff.usd(usage),
        basis=tariff.basis,
        start=start,
        end=time.perf_counter(),
        error=f"{type(error).__name__}: {error}" if error else None,
        simulated=tariff.simulated,
        replayed=tariff.replayed,
        estimated=is_estimate or tariff.estimated,
        cut=stop_reason(events) == "max_tokens",
    )
