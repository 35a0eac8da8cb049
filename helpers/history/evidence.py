"""What the commits of a range show, by rule: the changes that users will notice, and the flags."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from helpers.history import audience, wording
from helpers.history.identifiers import advisories_in, references_in
from helpers.history.records import Commit
from helpers.history.reverts import cancelled

FEATURES, FIXES, OTHER = "Features", "Fixes", "Other changes"

_FEATURE = re.compile(r"(?:feat(?:ure)?|enh|add|allow|support|implement|introduce|new)(?:s|e?d)?\b")
_FIX = re.compile(
    r"(?:(?:bug|hot)?fix|bug|correct|handle|prevent|avoid|stop|resolve|repair|don't|do not)"
    r"(?:e?s|e?d)?\b"
)
_TYPES = {"feat", "feature", "fix", "bugfix", "perf", "chore", "refactor", "build", "security"}
_MERGE = re.compile(r"Merged? (?:pull request|branch|commit|remote|tag|in |PR |[0-9a-f]{7,} into)")
_TRAILING_NUMBERS = re.compile(r"(?: ?\(#\d+\))+$")


@dataclass(frozen=True, slots=True)
class Change:
    commit: Commit
    title: str
    section: str
    breaking: str = ""  # The words that say so.
    security: str = ""
    advisories: tuple[str, ...] = ()
    references: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return self.commit.id


@dataclass(frozen=True)
class Evidence:
    changes: list[Change]
    left_out: dict[str, str]  # The reason for each other commit, by id.

    @property
    def breaking(self) -> list[Change]:
        return [change for change in self.changes if change.breaking]

    @property
    def security(self) -> list[Change]:
        return [change for change in self.changes if change.security]

    @property
    def advisories(self) -> list[str]:
        return list(dict.fromkeys(each for change in self.changes for each in change.advisories))


def examine(commits: Sequence[Commit]) -> Evidence:
    """Sort every commit into a change or a reason to leave it out. `commits` is oldest first."""
    left_out = cancelled(commits)
    changes: dict[str, Change] = {}
    latest: dict[str, str] = {}  # Title to id.
    for commit in commits:
        if commit.id in left_out:
            continue
        change = _read(commit)
        if isinstance(change, str):
            left_out[commit.id] = change
        elif not commit.merge:
            changes[commit.id], latest[change.title] = change, commit.id
        elif twin := _twin(change, changes, latest):
            changes[twin.id] = _joined(twin, change)
            left_out[commit.id] = f"merges {twin.id}"
        elif change.breaking or change.security or _speaks_for_branch(change, left_out):
            changes[commit.id] = change
        else:
            left_out[commit.id] = "merge"
    return Evidence(list(changes.values()), left_out)


def _read(commit: Commit) -> Change | str:
    """The change that a commit makes for users, or the reason why it makes none."""
    subject, body = commit.subject, audience.own_words(commit.body)
    if commit.merge and body and _MERGE.match(subject):
        subject, _, body = body.partition("\n")  # The pull request's title.
    inner = replace(commit, subject=subject, body=body) if commit.merge else commit
    if audience.is_bump(inner):
        if not wording.breaking_marker(subject, ""):
            return "dependency bump"
        body = ""
    if audience.is_forward_port(commit):
        return "released on another branch"

    breaking = wording.breaking_marker(subject, body)
    security = wording.security_marker(commit.subject) or wording.security_marker(subject)
    ships = not audience.ships_nothing(inner)
    advisories = advisories_in(f"{commit.subject}\n{subject}\n{body}")
    if advisories and not security and (not ships or wording.only_mentions(f"{subject}\n{body}")):
        advisories = ()
    if ships:
        breaking = breaking or wording.breaking_prose(subject, body)
        security = security or wording.security_prose(subject, body) or " ".join(advisories)
    if not (breaking or security):
        if audience.is_release(inner):
            return "release"
        if not ships:
            return "tests, docs or tooling"
        if audience.is_housekeeping(inner):
            return "housekeeping"
    references = references_in(f"{commit.subject}\n{subject}\n{body}")
    title = _title(subject)
    return Change(
        commit, title, _section(subject, title), breaking, security, advisories, references
    )


def _title(subject: str) -> str:
    label = wording.CONVENTIONAL.match(subject)
    if label and (label["type"].lower() in _TYPES or label["bang"]):
        subject = f"{label['scope']}: {label['title']}" if label["scope"] else label["title"]
    return _TRAILING_NUMBERS.sub("", subject) or "(no message)"


def _section(subject: str, title: str) -> str:
    for words in (subject.lower(), title.lower().partition(": ")[2]):
        if _FIX.match(words):
            return FIXES
        if _FEATURE.match(words):
            return FEATURES
    return OTHER


def _twin(merge: Change, changes: dict[str, Change], latest: dict[str, str]) -> Change | None:
    """The change that a merge only repeats."""
    brought = merge.commit.brings
    id = brought[0] if len(brought) == 1 else latest.get(merge.title)
    return changes.get(id) if id and (not brought or id in brought) else None


def _joined(change: Change, merge: Change) -> Change:
    return replace(
        change,
        breaking=change.breaking or merge.breaking,
        security=change.security or merge.security,
        advisories=tuple(dict.fromkeys(change.advisories + merge.advisories)),
        references=tuple(dict.fromkeys(change.references + merge.references)),
    )


def _speaks_for_branch(merge: Change, left_out: dict[str, str]) -> bool:
    """Whether a merge has a title of its own for a branch that changes something for users."""
    return not _MERGE.match(merge.title) and any(id not in left_out for id in merge.commit.brings)
