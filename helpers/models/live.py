"""A call to a real model: within the cap, retried in the open, and failing with a cure."""

import asyncio
import json
import os
import random
import sys
import threading
from typing import Any

from strands.types.event_loop import Usage

from helpers.models import budget, diagnosis, prices, settings
from helpers.models.events import stop_reason, stream_blocks, to_blocks, to_usage
from helpers.models.exchange import Exchange, ModelError
from helpers.models.interrupts import unless_interrupted
from helpers.models.providers import PROVIDERS, Connection
from helpers.models.tokens import estimate_usage, input_tokens
from helpers.models.well_formed import well_formed

RETRY_WAITS: tuple[float, ...] = (2, 8, 20, 30)  # Seconds. Quotas are by the minute.
HIDDEN_PROMPT_TOKENS = 1000  # Providers add their own instructions about tools.
ESTIMATE_MARGIN = 2  # On JSON and commit logs, characters / 4 is about half the true count.
NOTHING_LEFT = "[The reply reached the token limit before any text was complete.]"

_jitter = random.SystemRandom()  # A lesson's seed must neither steer it nor be disturbed by it.


class Live:
    """The reply reaches the agent whole, so that it is judged and paid for before it is used."""

    def __init__(self, choice: str) -> None:
        self.choice = choice
        self.provider, _, self.model_id = choice.partition(":")
        self._config: dict[str, Any] = {}
        self._connected: tuple[object, Connection] | None = None
        self._lock = threading.Lock()

    def get_config(self) -> dict[str, Any]:
        """Connects to nothing: if an agent cannot be built, the workflow tool turns to Bedrock."""
        config = {"model_id": self.model_id, "max_tokens": int(settings.MAX_TOKENS.get())}
        if self.provider == "ollama" or os.environ.get(settings.CONTEXT_TOKENS.name):
            config["context_window_limit"] = int(settings.CONTEXT_TOKENS.get())
        return config | self._config

    def update_config(self, **model_config: Any) -> None:
        if "model_id" in model_config:
            raise ModelError("Change the model with use_model(...), so that the bill follows it.")
        self._config |= model_config

    def where(self) -> str:
        return self._connect().where

    def account(self) -> budget.Account:
        priced = self._price(to_usage([]), self._connect()) is not None
        return budget.DOLLARS if priced else budget.TOKENS

    async def answer(self, exchange: Exchange) -> None:
        exchange.model, exchange.refused = self.choice, True
        await unless_interrupted(self._answer(exchange))

    async def _answer(self, exchange: Exchange) -> None:
        connection, account = self._connect(), self.account()
        limit = connection.cuts_prompts_at
        if limit and ESTIMATE_MARGIN * input_tokens(exchange.request) > limit:
            raise diagnosis.explain(diagnosis.TOO_LONG, self.choice, connection.where, None)
        most = self._charge(self._most_usage(exchange), connection)
        await account.reserve(most)
        exchange.refused = False
        try:
            await self._call_with_retries(exchange, connection)
        finally:
            exchange.usd = self._price(exchange.usage, connection)
            margin = ESTIMATE_MARGIN if exchange.estimated else 1
            account.settle(most, margin * self._charge(exchange.usage, connection))
        if exchange.cut and not exchange.schema:
            # The SDK would raise. Keep the text, and run no tool on half of its input.
            texts = [block for block in to_blocks(exchange.events) if isinstance(block, str)]
            exchange.events = list(stream_blocks(texts or [NOTHING_LEFT], exchange.usage))

    async def _call_with_retries(self, exchange: Exchange, connection: Connection) -> None:
        waits = list(RETRY_WAITS)
        while True:
            try:
                return await self._call(exchange, connection)
            except ModelError:
                raise
            except Exception as error:
                if exchange.schema and _is_bad_output(error):
                    _account_for(exchange, unread_tokens=self.get_config()["max_tokens"])
                    raise ValueError(f"No valid {exchange.schema.__name__}: {error}") from error
                fault = diagnosis.diagnose(error)
                # Ollama's provider announces a message before it has even connected.
                begun = any("contentBlockDelta" in event for event in exchange.events)
                if begun or fault is diagnosis.TIMED_OUT:
                    _account_for(exchange)
                    fault = fault if fault is diagnosis.TIMED_OUT else diagnosis.BROKE_OFF
                if not (fault.passes and waits):
                    self._connected = None  # The cure may be a new file of credentials.
                    raise diagnosis.explain(fault, self.choice, connection.where, error) from error
            exchange.events.clear()
            wait = waits.pop(0) * _jitter.uniform(1, 1.25)  # So that a room does not retry as one.
            retry = f"retry {len(RETRY_WAITS) - len(waits)} of {len(RETRY_WAITS)}"
            cause = fault.cause.format(model=self.model_id)
            sys.stderr.write(f"{cause} {exchange.agent}: {retry} in {wait:.0f} s.\n")
            await asyncio.sleep(wait)

    async def _call(self, exchange: Exchange, connection: Connection) -> None:
        if self.provider == "ollama":
            exchange.options.pop("tool_choice", None)  # It would warn, then ignore it.
        # Bedrock is read by a thread, which would go on buying tokens for a cancelled call.
        exchange.options["cancel_signal"] = stop = threading.Event()
        try:
            await exchange.put_to(connection.model, well_formed(exchange.request.messages))
        except asyncio.CancelledError:
            _account_for(exchange)
            raise
        finally:
            stop.set()
        _account_for(exchange)
        if not exchange.schema and not stop_reason(exchange.events):
            raise diagnosis.explain(diagnosis.BROKE_OFF, self.choice, connection.where, None)

    def _connect(self) -> Connection:
        """Connect again whenever a setting has changed."""
        config = self.get_config()
        with self._lock:
            key, connected = (dict(os.environ), dict(config)), self._connected
            if not connected or connected[0] != key:
                try:
                    connected = self._connected = key, PROVIDERS[self.provider](config)
                except ModelError:
                    raise
                except Exception as error:
                    fault = diagnosis.diagnose(error)
                    raise diagnosis.explain(fault, self.choice, "", error) from error
            return connected[1]

    def _most_usage(self, exchange: Exchange) -> Usage:
        """No tokenizer makes more tokens than there are bytes."""
        request = exchange.request
        text = json.dumps([request.system, request.messages, request.tools], default=repr)
        sent, written = len(text) + HIDDEN_PROMPT_TOKENS, self.get_config()["max_tokens"]
        return Usage(inputTokens=sent, outputTokens=written, totalTokens=sent + written)

    def _price(self, usage: Usage, connection: Connection) -> float | None:
        if connection.price_list is None:
            return None
        return prices.estimate(usage, connection.price_list, self.model_id).cost_usd

    def _charge(self, usage: Usage, connection: Connection) -> float:
        usd = self._price(usage, connection)
        return usage["totalTokens"] if usd is None else usd


def _account_for(exchange: Exchange, unread_tokens: int = 0) -> None:
    """Take the provider's count, or estimate one. `unread_tokens` stands for a discarded reply."""
    exchange.cut = stop_reason(exchange.events) in ("max_tokens", "model_context_window_exceeded")
    exchange.usage = to_usage(exchange.events)
    if not exchange.usage["totalTokens"]:
        exchange.estimated = True
        exchange.usage = estimate_usage(exchange.request, exchange.reply)
        exchange.usage["outputTokens"] += unread_tokens
        exchange.usage["totalTokens"] += unread_tokens


def _is_bad_output(error: Exception) -> bool:
    """Whether the model answered, but not with an instance of the schema."""
    unfinished = type(error).__name__.endswith("FinishReasonError")  # OpenAI's, for a cut reply.
    return unfinished or isinstance(error, ValueError)
