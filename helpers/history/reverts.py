"""Which commits of a range cancel each other."""

import re
from collections import defaultdict
from collections.abc import Sequence

from helpers.history.records import Commit

_BY_HASH = re.compile(
    r"^[ *]*(?:this )?reverts? (?:commits? )?((?:[0-9a-f]{7,64}\b(?:,? and |, | )?)+)"
    r"|^refs: ((?:[0-9a-f]{7,64}\b(?:, )?)+)",
    re.IGNORECASE | re.MULTILINE,
)
_BY_SUBJECT = re.compile(r"(?:revert(?:\(.*?\))?:? +)(?:[\"“'](.+)[\"”']|(.+))", re.IGNORECASE)
_BY_NUMBER = re.compile(
    r"^(?:this )?reverts?:? (?:pr |pull request )?(?:[\w.-]+/[\w.-]+)?(#\d+)(?:\.?$| \()",
    re.IGNORECASE | re.MULTILINE,
)
_NUMBER = re.compile(r" *\((#\d+)\)$|^Merge pull request (#\d+)")
_PARTLY = re.compile(r"\bpartial(?:ly)? revert|\breverts? (?:a )?parts? of", re.IGNORECASE)


def cancelled(commits: Sequence[Commit]) -> dict[str, str]:
    """The ids that leave no trace in the release, each with the reason.

    A revert of something older than the range is a change like any other, and a revert that is
    itself reverted cancels nothing.
    """
    targets = _targets(commits)
    reasons: dict[str, str] = {}
    for commit in reversed(commits):
        if commit.id in targets and commit.id not in reasons:
            reasons[commit.id] = f"reverts {targets[commit.id][0]}"
            reasons.update(dict.fromkeys(targets[commit.id], f"reverted by {commit.id}"))
    return reasons


def _targets(commits: Sequence[Commit]) -> dict[str, list[str]]:
    """For each revert, the earlier commits of the range that it undoes."""
    by_prefix: dict[str, list[Commit]] = defaultdict(list)
    by_name: dict[str, Commit] = {}  # The latest with that subject or pull request number.
    targets = {}
    for commit in commits:
        if "revert" in commit.message.lower() and not _PARTLY.search(commit.message):
            undone = _undone(commit, by_prefix, by_name)
            if undone:
                targets[commit.id] = [id for each in undone for id in (each.id, *each.brings)]
        by_prefix[commit.id[:7]].append(commit)
        by_name[commit.subject] = commit
        if "#" in commit.subject and (number := _NUMBER.search(commit.subject)):
            by_name[number[1] or number[2]] = by_name[_NUMBER.sub("", commit.subject)] = commit
    return targets


def _undone(
    commit: Commit, by_prefix: dict[str, list[Commit]], by_name: dict[str, Commit]
) -> list[Commit]:
    quoted = _BY_SUBJECT.match(_NUMBER.sub("", commit.subject))
    # A squashed branch that reverted one of its own steps is still a change.
    if commit.merge or not re.search(
        r"\brevert|\breappl|\bundo|\bback|\broll", commit.subject.lower()
    ):
        if commit.merge or "\n* " in f"\n{commit.body}":
            return []
    hashes = [
        each
        for match in _BY_HASH.finditer(commit.message)
        if match[1] or quoted
        for each in re.findall(r"[0-9a-f]{7,}", match[0].lower())
    ]
    found = [
        earlier
        for each in hashes
        for earlier in by_prefix.get(each[:7], ())
        if each.startswith(earlier.id) or earlier.id.startswith(each)
    ]
    if found:
        return found
    # A rebase or a cherry-pick changes the hash that the message quotes, but not the subject.
    names = [*_BY_NUMBER.findall(commit.message), quoted and (quoted[1] or quoted[2])]
    return [by_name[name] for name in names if name in by_name][:1]
