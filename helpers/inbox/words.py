"""All that the stand-in knows of meaning: two texts are alike if they share key words."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

# fmt: off
COMMON = frozenset({
    "a", "about", "after", "again", "all", "also", "am", "an", "and", "any", "anyone", "are", "as",
    "at", "be", "been", "before", "between", "but", "by", "can", "could", "do", "does", "each",
    "for", "from", "get", "give", "go", "good", "had", "has", "have", "hello", "help", "hi", "how",
    "if", "in", "into", "is", "it", "its", "just", "like", "make", "many", "me", "more", "most",
    "much", "my", "need", "new", "no", "not", "now", "of", "on", "one", "only", "or", "our", "out",
    "over", "please", "put", "same", "should", "so", "some", "such", "than", "thanks", "that",
    "the", "their", "them", "then", "there", "these", "they", "this", "to", "up", "us", "use",
    "was", "we", "were", "what", "when", "where", "whether", "which", "who", "why", "will", "with",
    "without", "would", "you", "your",
})
# fmt: on
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|e|y|(?<!s)s)$")


@lru_cache(maxsize=1024)
def key_words(text: str) -> Mapping[str, str]:
    """Each key word under its stem, in order, so that "planning" and "plans" are one word."""
    words: dict[str, str] = {}
    for word in re.findall(r"[^\W\d_]{2,}", text.lower()):
        if word not in COMMON:
            words.setdefault(re.sub(r"(\w)\1$", r"\1", _ENDING.sub("", word)), word)
    return words


def shared_words(text: str, other: str) -> list[str]:
    """The key words of `text` that `other` has too."""
    theirs = key_words(other)
    return [word for stem, word in key_words(text).items() if stem in theirs]


def rank(task: str, menu: Mapping[str, str]) -> dict[str, float]:
    """The entries whose description shares words with the task, best first, ties in menu order.

    A word is worth one point, divided among the descriptions that have it.
    """
    shared = {name: shared_words(task, description) for name, description in menu.items()}
    owners = Counter(word for words in shared.values() for word in words)
    scores = {name: sum(1 / owners[w] for w in words) for name, words in shared.items() if words}
    return dict(sorted(scores.items(), key=lambda entry: -entry[1]))


def best_match(task: str, menu: Mapping[str, str]) -> str | None:
    return next(iter(rank(task, menu)), None)


def sentences(text: str) -> list[str]:
    return [part for part in re.split(r"(?<=[.!?])\s+(?=[A-Z])", text.strip()) if part]
