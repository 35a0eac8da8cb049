"""Chance without state: the same words give the same roll in every process."""

from hashlib import blake2b


def roll(words: str) -> float:
    """A number from 0 up to 1."""
    return int.from_bytes(blake2b(words.encode(), digest_size=6).digest()) / 2**48
