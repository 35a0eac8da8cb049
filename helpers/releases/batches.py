"""Splitting a long range, so that no prompt outgrows the model's context."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from strands.models import Model

MOST_ITEMS = 150  # A line for each has to fit in one reply.
_SMALLEST_CONTEXT = 4_096  # Ollama's default, assumed of a model that states none.

Item = TypeVar("Item")


def room_in(model: Model) -> int:
    """Characters for one prompt's data: at two to a token, half of the context is left free."""
    return min(model.context_window_limit or _SMALLEST_CONTEXT, 60_000)


def in_batches(items: Iterable[Item], size: Callable[[Item], int], room: int) -> list[list[Item]]:
    """Every item once, in order. Only an item that is too big by itself overfills a batch."""
    batches: list[list[Item]] = []
    free = 0
    for item in items:
        needed = size(item)
        if not batches or needed > free or len(batches[-1]) == MOST_ITEMS:
            batches.append([])
            free = room
        batches[-1].append(item)
        free -= needed
    return batches
