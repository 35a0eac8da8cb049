"""The little that each of the capstone's agents is sent, and how its reply is read."""

import re
from collections.abc import Iterable

from helpers.releases.checked import LONGEST_TEXT
from helpers.releases.evidence import Change

_EXCERPT = 300  # Characters of a body.
_ENTRY = re.compile(
    r"(?m)^[-*•|#\[(` ]{0,8}(?:\d{1,3}[.)] [*`\[ ]{0,5})?([0-9a-f]{7,64}(?:/\d+)?)[*`\]):]{0,5}"
    r" +(?:[-–—:|] +)?(.+?)[ |]*$(?:\n  (?!\W*(?:\d+\W+)?[0-9a-f]{7})(\S.*))?"
)


def titles_of(changes: Iterable[Change]) -> str:
    return "\n".join(_entry(change) for change in changes)


def details_of(changes: Iterable[Change]) -> str:
    """Each title with the start of its body, unless a rule has flagged the change already."""
    return "\n".join(_entry(c, "" if c.flagged else c.body[:_EXCERPT]) for c in changes)


def advice_of(changes: Iterable[Change]) -> str:
    return "\n".join(_entry(c, " ".join(c.steps) or c.body[:_EXCERPT]) for c in changes)


def digest_size(change: Change) -> int:
    """At least as many characters as the change takes in any of the three."""
    parts = (
        change.key,
        change.title[:LONGEST_TEXT],
        " ".join(change.steps)[:LONGEST_TEXT] or change.body[:_EXCERPT],
    )
    return sum(map(len, parts)) + len(" \n  \n")


def entries_in(text: str) -> list[tuple[str, str, str]]:
    """The id, line and indented detail of each entry. Whatever else a model wrote is ignored."""
    return _ENTRY.findall(text.replace("\r", ""))


def lines_in(reply: str) -> dict[str, str]:
    return {id: line.strip() for id, line, _ in entries_in(reply)}


def _entry(change: Change, detail: str = "") -> str:
    line = f"{change.key} {' '.join(change.title[:LONGEST_TEXT].split())}"
    return f"{line}\n  {' '.join(detail[:LONGEST_TEXT].split())}" if detail else line
