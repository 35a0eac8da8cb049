"""What a range of commits shows, by rule: the changes that users will notice, and the flags."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from helpers.releases import wording
from helpers.releases.entries import Match, match_news, tells
from helpers.releases.git import Commit
from helpers.releases.identifiers import advisories_in, references_in
from helpers.releases.merges import FORK_MERGE, REVERT, merged_changes
from helpers.releases.project_files import News, ships
from helpers.releases.wording import LABEL, OTHER, entry_breaks, entry_secures

PRIVATE_FORK = "Merged from a private fork, which is how GitHub publishes an advisory's fix."

_FOR_USERS = {"feat", "feature", "fix", "bugfix", "perf", "security"}
_NOT_FOR_USERS = {"ci", "doc", "docs", "test", "tests", "tst", "style", "lint", "deps-dev"}
_TYPES = {*_FOR_USERS, "chore", "refactor", "build"}
_BULLET = re.compile(r"^[*-] (?=(?:feat|fix|perf)(?:\(.*\))?!?[:：])", re.MULTILINE)
_GATHERS = re.compile(r"(?i)(?:chore\S* .{0,30}?|weekly )?\b(?:merge|sync|batch|various|misc)\b")
_FRAMING = re.compile(r"(?i)^\W*breaking(?: change)?\W*:[*_ ]*| \(#\d+\)\.?$")  # Of an entry.
_BOT = re.compile(r"dependabot|renovate|pyup|snyk|pre-commit.ci|\(deps|\nBumps ")
_BUMP = re.compile(
    r"(?:bump|update|upgrade)s? .{,150}(?:(?<![#\d])\d|group|dependencies)|autoupdate"
)


@dataclass(frozen=True, slots=True)
class Change:
    """One line of the notes."""

    commit: Commit  # A pull request comes as one commit, as if it had been squashed.
    title: str
    section: str
    breaking: str = ""  # The words that say so, with a line for each thing that breaks.
    security: str = ""
    advisories: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    body: str = ""  # In the author's own words.
    part: int = 0  # Counts the lines of a commit that has several.

    @property
    def id(self) -> str:
        return self.commit.id

    @property
    def key(self) -> str:
        """A name that no other change has."""
        return f"{self.id}/{self.part}" if self.part else self.id

    @property
    def steps(self) -> list[str]:
        """What the evidence says of each thing that breaks, if that is more than the title."""
        said = f"{self.commit.subject} {self.title}"
        return [step for step in self.breaking.splitlines() if step not in said]

    @property
    def words(self) -> str:
        """Everything that its authors wrote of it."""
        return f"{self.title}\n{self.commit.words}\n{self.body}"

    @property
    def flagged(self) -> bool:
        return bool(self.breaking or self.security)


@dataclass(frozen=True)
class Evidence:
    changes: list[Change]
    left_out: dict[str, str]  # The reason for each other commit, by id.
    doubts: Sequence[Change] = ()  # Left out, although their words would have raised a flag.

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
    merged, left_out = merged_changes(commits)
    read = [_read(each, part) for commit in merged for part, each in enumerate(_parts(commit))]
    reasons = {change.key: _reason(change) for change in read}
    matches = list(match_news(read, reasons))
    # Its silence tells something only if most of it could be matched to the history.
    unmatched = sum(not match.changes for match in matches)
    if 3 * unmatched <= len(matches) and any(n.final for c in merged for n in c.news):
        named = {change.key for match in matches for change in match.changes}
        silent = (c.key for c in read if not (c.key in named or reasons[c.key] or _is_notable(c)))
        reasons |= dict.fromkeys(silent, "not in the changelog")
    parts = Counter(change.id for change in read)
    listed = list(_lines(read, reasons, matches, parts))
    if commits and (last := commits[-1]).major and not any(c.breaking for c in listed):
        words = f"{last.major} is a new major version, but no change says what breaks"
        listed.append(Change(Commit(last.id, words), words, OTHER, words, part=parts[last.id]))
    ids, keys = {change.id for change in listed}, {change.key for change in listed}
    left_out |= {change.id: reasons[change.key] for change in read}
    doubts = [change for change in read if change.flagged and change.key not in keys]
    return Evidence(listed, {id: why for id, why in left_out.items() if id not in ids}, doubts)


def _lines(
    read: list[Change], reasons: dict[str, str], matches: list[Match], parts: Counter[str]
) -> Iterator[Change]:
    """An entry stands under its change's title if that tells it, and else in its own words."""
    counts = Counter(change.key for match in matches for change in match.changes)
    told, untold = defaultdict[str, list[News]](list), defaultdict[str, list[News]](list)
    for entry, author, changes in matches:
        titled = [c for c in changes if tells(c, entry, reasons[c.key], counts[c.key])]
        for change in titled or (changes or [author])[:1]:
            (told if titled else untold)[change.key].append(entry)
    for change in read:
        news, more, is_named = told[change.key], untold[change.key], counts[change.key] > 0
        # A flag that a message raised stays under that message's title.
        keeps_title = news or (change.flagged and not FORK_MERGE.match(change.title))
        if is_named and more and not keeps_title:
            yield _read(change.commit, change.part, [more.pop(0)], titled=False)
        elif news or not reasons[change.key] or (is_named and change.flagged):
            yield _read(change.commit, change.part, news) if news else change
        for entry in more:
            yield _read(Commit(change.id, ""), parts[change.id], [entry], titled=False)
            parts[change.id] += 1


def _parts(commit: Commit) -> list[Commit]:
    """The commit, or its features and fixes, if it says only that it gathers them."""
    gathers = _GATHERS.match(commit.subject)
    head, *bullets = _BULLET.split(wording.own_words(commit.message) if gathers else "")
    if not bullets or commit.requires or wording.MAY_FLAG.search(head.lower()):
        return [commit]
    rest = replace(commit, merged_as=f"{commit.subject} {commit.merged_as}")
    messages = (bullet.partition("\n") for bullet in bullets)
    return [replace(rest, subject=subject, body=body) for subject, _, body in messages]


def _read(commit: Commit, part: int, news: Sequence[News] = (), titled: bool = True) -> Change:
    """A changelog is written for users, so its words take the place of the message's."""
    body = "" if _is_bump(commit) else wording.own_words(commit.body)  # Another project's notes.
    subject, title = wording.bare(commit.subject), _title(commit.subject)
    if (texts := "\n\n".join(entry.text for entry in news)) and not titled:
        title = _title(wording.sentences(texts)[0].removesuffix(": 1."))
    breaks = [_FRAMING.sub("", n.text) or title for n in news if entry_breaks(n.heading, n.text)]
    secures = " ".join(n.text or title for n in news if entry_secures(n.heading, n.text))
    message, weakness, named = f"{subject}\n\n{body}", "", tuple[str, ...]()
    if wording.MAY_FLAG.search(f"{message} {texts}".lower()):
        breaks = breaks or wording.marked_breaking(message)
        if REVERT.match(subject):  # It tells what is going away.
            message = ""
        breaks = breaks or wording.withdrawal(message)
        weakness, named = wording.weakness(f"{message}\n\n{texts}")
    advisories = tuple(dict.fromkeys(named + advisories_in(commit.merged_as)))
    if commit.requires:
        breaks = [*breaks, commit.requires]
    from_fork = FORK_MERGE.match(commit.merged_as or subject)
    headings = (phrase for entry in news for phrase in (entry.heading, entry.text))
    return Change(
        commit if titled else replace(commit, subject=title, body=commit.message, news=(*news,)),
        title,
        wording.section_of(subject * titled, title.partition(": ")[2], *headings, subject),
        "\n".join(dict.fromkeys(breaks)),
        secures or weakness or (PRIVATE_FORK if from_fork else subject * bool(advisories)),
        advisories,
        references_in(f"{commit.merged_as}\n{commit.subject}\n{body}") or references_in(texts),
        f"{texts}\n\n{body}".strip(),
        part,
    )


def _title(subject: str) -> str:
    label = LABEL.match(subject)
    if label and (label["type"].lower() in _TYPES or label["bang"]):
        subject = f"{label['scope']}: {label['title']}" if label["scope"] else label["title"]
    return wording.NUMBERS.sub("", subject) or "(no message)"


def _reason(change: Change) -> str:
    """Why a change is no news to users, or "" if it may be."""
    commit, subject = change.commit, wording.bare(change.commit.subject)
    label = LABEL.match(subject)
    kind, scope = (label["type"].lower(), label["scope"]) if label else ("", "")
    if commit.requires or FORK_MERGE.match(commit.merged_as or subject):
        return ""
    if wording.MERGE.match(subject) or (commit.merge and commit.news and not commit.files):
        return "merge"
    if wording.RELEASE.fullmatch(subject):
        return "release"
    if change.breaking and wording.marked_breaking(f"{subject}\n\n{change.body}"):
        return ""
    # A project may state what it supports, or fix an advisory, without touching its code.
    claims = "support" in change.breaking or (change.advisories and advisories_in(subject))
    if _is_bump(commit) and not claims:
        return "dependency bump"
    for_users = claims or (kind in _FOR_USERS and scope not in _NOT_FOR_USERS)
    manifests = not change.flagged and kind not in ("build", "chore")
    if kind in _NOT_FOR_USERS or not (for_users or ships(commit.files, manifests)):
        return "tests, docs or tooling"
    is_a_chore = wording.HOUSEKEEPING.fullmatch(label["title"] if label else subject)
    return "housekeeping" if is_a_chore and not change.flagged else ""


def _is_notable(change: Change) -> bool:
    """Whether to list it although a finished changelog does not. Maintainers can forget."""
    commit = change.commit
    is_news = commit.subject.startswith(("feat", "fix:", "fix(")) and ships(commit.files)
    return change.flagged or (is_news and not wording.CHORE.search(change.title))


def _is_bump(commit: Commit) -> bool:
    signs = f"{commit.author} {commit.merged_as} {commit.subject}\n{commit.body[:6]}"
    is_update = _BUMP.search(commit.subject.lower())
    return bool(is_update and (_BOT.search(signs) or not ships(commit.files)))
