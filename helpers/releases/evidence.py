"""What the commits of a range show, by rule: the changes that users will notice, and the flags."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from helpers.releases import audience, breaking, security
from helpers.releases.git import Commit
from helpers.releases.identifiers import advisories_in, references_in
from helpers.releases.messages import LABEL, own_words, undecorated
from helpers.releases.reverts import cancelled, unwrapped

FEATURES, FIXES, OTHER = "Features", "Fixes", "Other changes"

_FEATURE = re.compile(r"(?:feat(?:ure)?|enh|add|allow|support|implement|introduce|new)(?:s|e?d)?\b")
_FIX = re.compile(
    r"(?:(?:bug|hot)?fix|bug|correct|handle|prevent|avoid|stop|resolve|repair|don't|do not)"
    r"(?:e?s|e?d)?\b"
)
_TYPES = {"feat", "feature", "fix", "bugfix", "perf", "chore", "refactor", "build", "security"}
_MERGE = re.compile(r"Merged? (?:pull request|branch|commit|remote|tag|in |PR |[0-9a-f]{7,} into)")
_STARTS_WITH_TITLE = re.compile(r"(?!# |\* |Conflicts:|See merge request).")
_TRAILING_NUMBERS = re.compile(r"(?: \(#\d+\)){1,4}$")
_CLAIM = re.compile(r"(?:\w+: )?(?:(?:drop|remove)\w* .*support|fix\w* .*(?:CVE|GHSA)-)", re.I)


@dataclass(frozen=True, slots=True)
class Change:
    commit: Commit
    title: str
    section: str
    breaking: str = ""  # The words that say so.
    security: str = ""
    advisories: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    body: str = ""  # In the author's own words.

    @property
    def id(self) -> str:
        return self.commit.id

    @property
    def advice(self) -> str:
        """What the commit says of its breaking change, if that is more than its title."""
        return "" if self.breaking in self.commit.subject + self.title else self.breaking

    @property
    def flagged(self) -> bool:
        return bool(self.breaking or self.security)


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
    reverted = set(left_out)
    changes: dict[str, Change] = {}
    latest: dict[str, str] = {}  # The id of the latest commit with each title.
    for commit in commits:
        found = left_out.get(commit.id) or _read(commit)
        if isinstance(found, Change) and commit.merge:
            branch = commit.brings or ([latest[found.title]] if found.title in latest else [])
            found = (
                "reverted"
                if branch and reverted.issuperset(branch)
                else _merge(found, branch, changes)
            )
        if isinstance(found, Change):
            changes[commit.id] = found
        else:
            left_out[commit.id] = found
        if not commit.merge:
            latest[found.title if isinstance(found, Change) else _title(commit.subject)] = commit.id
    for repeat in _repeats(list(changes.values())):
        left_out[changes.pop(repeat.id).id] = "release"
    return Evidence(list(changes.values()), left_out)


def _read(commit: Commit) -> Change | str:
    """The change that a commit makes for users, or the reason why it makes none."""
    subject, body = commit.subject, commit.body
    if commit.merge and _MERGE.match(subject) and _STARTS_WITH_TITLE.match(own_words(body)):
        subject, _, body = own_words(body).partition("\n")  # The pull request's title.
    written, subject = subject, undecorated(subject)
    if audience.is_bump(subject, body, commit.author):
        if not breaking.marker(subject, ""):
            return "dependency bump"
        body = ""
    body = own_words(body)
    breaks, secures, advisories = _flags(commit, subject, body)
    if not (breaks or secures):
        label = LABEL.match(subject)
        if audience.is_release(subject):
            return "release"
        if not audience.ships(label, commit.files):
            return "tests, docs or tooling"
        if audience.is_housekeeping(label):
            return "housekeeping"
    headline = f"{commit.subject}\n{written}" if commit.merge else written
    title, references = _title(written), references_in(f"{headline}\n{body}")
    section = _section(subject, title)
    return Change(commit, title, section, breaks, secures, advisories, references, body)


def _flags(commit: Commit, subject: str, body: str) -> tuple[str, str, tuple[str, ...]]:
    """The words that make it breaking, those that make it a security fix, and the advisories."""
    if audience.is_forward_port(commit.subject):
        return "", "", ()
    original, undone = unwrapped(subject)
    if undone:  # Its subject tells what is going away.
        return breaking.marker(subject, body), "", ()
    label = LABEL.match(original)
    breaks = breaking.marker(original, body)
    if security.is_fork_merge(commit.subject):
        named = advisories_in(commit.message)
        return breaks, security.prose(original, body) or security.PRIVATE_FORK, named
    if not (audience.ships(label, commit.files) or audience.is_release(original)):
        # A project may state what it supports, or name an advisory, without touching its code.
        if audience.is_labelled_supporting(label) or not _CLAIM.match(original):
            return breaks, "", ()
        body = ""
    withdrawn = breaking.prose(original, body, strict=audience.is_housekeeping(label))
    secures, named = security.prose(original, body), security.advisories(original, body)
    if (withdrawn or secures) and audience.changes_only_packaging(label, commit.files):
        # What is deprecated or vulnerable there is a build tool's, and no concern of users.
        withdrawn, secures = withdrawn if breaking.is_about_support(withdrawn) else "", ""
    news = audience.news_kind(commit.files)
    if news == "breaking" or (news == "removal" and "deprecat" not in original.lower()):
        withdrawn = withdrawn or original
    return breaks or withdrawn, secures or (original if named or news == "security" else ""), named


def _title(subject: str) -> str:
    label = LABEL.match(subject)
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


def _merge(merge: Change, branch: Sequence[str], changes: dict[str, Change]) -> Change | str:
    """Keep a merge that says something new. One that repeats a change adds to that change."""
    merged = [changes[each] for each in branch if each in changes]
    twins = merged if len(branch) == 1 else [each for each in merged if each.title == merge.title]
    if twins:
        twin = twins[0]
        changes[twin.id] = replace(
            twin,
            breaking=twin.breaking or merge.breaking,
            security=twin.security or merge.security,
            advisories=tuple(dict.fromkeys(twin.advisories + merge.advisories)),
            references=tuple(dict.fromkeys(twin.references + merge.references)),
        )
        return "merge"
    has_title = not _MERGE.match(merge.title) and not audience.is_forward_port(merge.commit.subject)
    return merge if merge.flagged or (has_title and (merged or not branch)) else "merge"


def _repeats(changes: list[Change]) -> list[Change]:
    """The release commits whose pasted changelog raises no flag that other commits lack."""
    flagged = [change for change in changes if change.flagged]
    releases = {
        change.id: change
        for change in flagged
        if audience.is_release(undecorated(change.commit.subject))
    }
    others = Evidence([change for change in flagged if change.id not in releases], {})
    breaks, secures, named = others.breaking, others.security, set(others.advisories)
    return [
        change
        for change in releases.values()
        if (breaks or not change.breaking)
        and (secures or not change.security)
        and named.issuperset(change.advisories)
    ]
