"""A game's model calls, in dollars and in estimated seconds."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from helpers.kit import SONNET, list_price

HAIKU = "global.anthropic.claude-haiku-4-5-20251001-v1:0"


class Charge(NamedTuple):
    """One model call."""

    turn: int
    agent: str
    input_tokens: int
    output_tokens: int
    replayed: int  # The input tokens that are earlier messages.
    rejected: bool


class Price(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float
    cache_read: float
    cache_write: float


@cache
def price_of(model_id: str = SONNET) -> Price:
    listed = list_price(model_id)
    assert listed, f"{model_id} has no list price"
    return Price(
        listed.input_per_million,
        listed.output_per_million,
        listed.cache_read_per_million or listed.input_per_million,
        listed.cache_write_per_million or listed.input_per_million,
    )


def usd(charges: Iterable[Charge], model_id: str = SONNET) -> float:
    price, sent, written = price_of(model_id), 0, 0
    for charge in charges:
        sent += charge.input_tokens
        written += charge.output_tokens
    return (sent * price.input + written * price.output) / 1e6


def cached_usd(charges: Sequence[Charge], minimum: int = 1024) -> float:
    """The bill if each prompt of `minimum` tokens or more is cached for the agent's next call."""
    price, total = price_of(), 0.0
    in_cache: dict[str, int] = {}
    for charge in charges:
        read = in_cache.pop(charge.agent, 0) if charge.replayed else 0
        if charge.input_tokens >= minimum:
            total += read * price.cache_read + (charge.input_tokens - read) * price.cache_write
            in_cache[charge.agent] = charge.input_tokens
        else:
            total += charge.input_tokens * price.input
        total += charge.output_tokens * price.output
    return total / 1e6
