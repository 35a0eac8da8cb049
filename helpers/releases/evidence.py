"""What a range of commits shows, by rule: the changes that users will notice, and the flags."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse

from helpers.releases import wording
from helpers.releases.git import Commit
from helpers.releases.identifiers import HASH, advisories_in, references_in
from helpers.releases.merges import FORK_MERGE, merged_changes, unwrapped
from helpers.releases.project_files import CHANGELOG, MANIFEST, News, is_supporting
from helpers.releases.wording import LABEL, OTHER

PRIVATE_FORK = "Merged from a private fork, which is how GitHub publishes an advisory's fix."
BUMP, RELEASE, SUPPORTING = "dependency bump", "release", "tests, docs or tooling"

_FOR_USERS = {"feat", "feature", "fix", "bugfix", "perf", "security"}
_NOT_FOR_USERS = {"ci", "doc", "docs", "test", "tests", "tst", "style", "lint", "deps-dev"}
_TYPES = {*_FOR_USERS, "chore", "refactor", "build"}
_BULLET = re.compile(r"^[*-] (?=(?:feat|fix|perf)(?:\(.*\))?!?[:：])", re.MULTILINE)
_GATHERS = re.compile(r"(?i)(?:chore\S* .{0,30}?|weekly )?\b(?:merge|sync|batch|various|misc)\b")
_NUMBERS = re.compile(r"(?: \(#\d+\)){1,4}$")
_FRAMING = re.compile(r"(?i)^\W*breaking(?: change)?\W*:[*_ ]*| \(#\d+\)\.?$")  # Of an entry.
_BOT = re.compile(r"dependabot|renovate|pyup|snyk|greenkeeper|depfu|steward|pre-commit.ci")
_BUMP = re.compile(
    r"\b(?:bump|update|upgrade)s? .{0,150}(?:\d|group|dependencies)|autoupdate|lock file"
)
_WORD = re.compile(
    r"\d+(?:\.\d+)+|\b(?!(?:the|and|for|with|when|that|fix|add|now|from)(?:ed)?\b)[a-z]{3,}"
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
    # Changes that were left out, although their words would have raised a flag.
    doubts: list[Change] = field(default_factory=list)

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
    read = [change for commit in merged for change in _parts(commit)]
    reasons = {change.key: _reason(change) for change in read}
    news, unmatched = _match_news(read, reasons)
    # Its silence tells something only if most of it could be matched to the history.
    finished = 2 * len(unmatched) < len(news) and any(n.final for c in merged for n in c.news)
    listed, dropped = [], []
    for change in (*read, *unmatched):
        if change.key in news:
            listed.append(_with_news(change, news[change.key]))
        elif reasons[change.key] or (finished and _is_minor(change)):
            dropped.append(change)
        else:
            listed.append(change)
    # A release commit's pasted changelog counts only for a flag that nothing else has raised.
    raised = {flag for change in listed for flag in _flags(change)}
    listed += [c for c in dropped if reasons[c.key] == RELEASE and not _flags(c) <= raised]
    ids = {change.id for change in listed}
    dropped = [change for change in dropped if change.id not in ids]
    left_out |= {change.id: reasons[change.key] or "not in the changelog" for change in dropped}
    return Evidence(listed, left_out, [change for change in dropped if change.flagged])


def _parts(commit: Commit) -> list[Change]:
    """One change, unless it says that it gathers others, and has features and fixes for bullets."""
    whole, parts = _read(commit), list[Change]()
    if _GATHERS.match(commit.subject) and _has_code(commit):
        rest = replace(commit, merged_as=f"{commit.subject} {commit.merged_as}")
        for part, bullet in enumerate(_BULLET.split(whole.body)[1:]):
            subject, _, body = bullet.partition("\n")
            parts.append(replace(_read(replace(rest, subject=subject, body=body)), part=part))
            rest = replace(rest, requires="")
    loses_a_flag = _flags(whole).difference(*map(_flags, parts))
    return parts if parts and not loses_a_flag else [whole]


def _read(commit: Commit) -> Change:
    """What a message and a manifest say, whether or not the change turns out to be for users."""
    written = wording.undecorated(commit.subject)
    subject, undone = unwrapped(written)
    body = "" if _is_bump(commit) else wording.own_words(commit.body)  # Another project's notes.
    marked = wording.marked_breaking(written if undone else subject, body)
    secures, named = "", tuple[str, ...]()
    if not undone:  # A revert's subject tells what is going away.
        marked = marked or wording.withdrawal(subject, body)
        named = wording.advisories(f"{subject} {commit.merged_as}", body)
        secures = wording.weakness(subject, body) or (PRIVATE_FORK if _from_fork(commit) else "")
    title = _title(commit.subject)
    return Change(
        commit,
        title,
        wording.section_of(written, title.partition(": ")[2]),
        "\n".join(dict.fromkeys(filter(None, (*marked, commit.requires)))),
        secures or (subject if named else ""),
        named,
        references_in(f"{commit.merged_as}\n{commit.subject}\n{body}"),
        body,
    )


def _title(subject: str) -> str:
    label = LABEL.match(subject)
    if label and (label["type"].lower() in _TYPES or label["bang"]):
        subject = f"{label['scope']}: {label['title']}" if label["scope"] else label["title"]
    return _NUMBERS.sub("", subject) or "(no message)"


def _reason(change: Change) -> str:
    """Why a change is no news to users, or "" if it may be."""
    commit = change.commit
    subject = _NUMBERS.sub("", wording.undecorated(commit.subject))
    label = LABEL.match(subject)
    kind, scope = (label["type"].lower(), label["scope"]) if label else ("", "")
    if commit.requires or _from_fork(commit):
        return ""
    if wording.is_forward_port(subject) or (wording.is_plain_merge(subject) and not change.flagged):
        return "merge"
    if wording.is_release(subject):
        return RELEASE
    if change.breaking and wording.marked_breaking(subject, change.body):
        return ""
    # A project may state what it supports, or fix an advisory, without touching its code.
    fixes_advisory = change.advisories and advisories_in(subject)
    claims = fixes_advisory or wording.is_about_support(change.breaking)
    if _is_bump(commit) and (_by_bot(commit) or not claims):
        return BUMP
    if kind in _NOT_FOR_USERS:
        return SUPPORTING
    if not (_has_code(commit) or claims or (kind in _FOR_USERS and scope not in _NOT_FOR_USERS)):
        only_supporting = all(is_supporting(file.path) for file in commit.files)
        if only_supporting or change.flagged or kind in ("build", "chore"):
            return SUPPORTING
    if not change.flagged and wording.is_housekeeping(label["title"] if label else subject):
        return "housekeeping"
    return ""


def _has_code(commit: Commit) -> bool:
    """In doubt it has: a commit that was passed on as text may name no files."""
    return not commit.files or not all(
        is_supporting(path) or MANIFEST.fullmatch(path) for path, _, _ in commit.files
    )


def _from_fork(commit: Commit) -> bool:
    return bool(FORK_MERGE.match(commit.merged_as or commit.subject))


def _by_bot(commit: Commit) -> bool:
    by_name = _BOT.search(f"{commit.author} {commit.merged_as}")
    return bool(by_name or commit.body.startswith("Bumps ") or "(deps" in commit.subject)


def _is_bump(commit: Commit) -> bool:
    return bool(_BUMP.search(commit.subject.lower())) and (_by_bot(commit) or not _has_code(commit))


def _is_minor(change: Change) -> bool:
    """Whether to accept that a finished changelog passes over it. Maintainers can forget, too."""
    notable = change.section != OTHER and not wording.mentions_chore(change.title)
    return not change.flagged and not (notable and _has_code(change.commit))


def _flags(change: Change) -> set[str]:
    raised = "breaking" if change.breaking else "", "security" if change.security else ""
    return {*raised, *change.advisories} - {""}


def _match_news(
    changes: list[Change], reasons: dict[str, str]
) -> tuple[dict[str, list[News]], list[Change]]:
    """The entries of the changelog by the key of their change, and new changes for the rest."""
    news: dict[str, list[News]] = defaultdict(list)
    unmatched: list[Change] = []
    authors = [change for change in changes if change.commit.news and not change.part]
    index = _Index([c for c in changes if reasons[c.key] != RELEASE] if authors else [])
    forks = [change.key for change in changes if _from_fork(change.commit)]
    parts = Counter(change.id for change in changes)
    fragments = {_start(each) for c in authors for each in c.commit.news if each.fragment}
    for author in authors:
        does_more = not all(CHANGELOG.fullmatch(file.path) for file in author.commit.files)
        own = does_more and reasons[author.key] != RELEASE and parts[author.id] == 1
        for entry in author.commit.news:
            if not entry.fragment and _start(entry) in fragments:
                continue  # A fragment comes again when the release folds it in.
            # Whoever writes many entries at once is writing about other changes.
            keys = [] if own and len(author.commit.news) < 3 else index.by_number(entry.text)
            keys = keys or [author.key] * own
            if not keys and len(forks) == 1 and _says_security(entry):
                keys = forks
            if not (keys := keys or index.by_words(entry.text)):
                unmatched.append(Change(author.commit, "", OTHER, part=parts[author.id]))
                parts[author.id] += 1
                keys = [unmatched[-1].key]
            for key in keys:
                news[key].append(entry)
    return news, unmatched


def _start(entry: News) -> str:
    return re.split(r" \(#|\.(?: |$)", entry.text)[0]


def _says_security(entry: News) -> bool:
    named = wording.advisories("", entry.text) or wording.weakness("", entry.text)
    return bool(named) or "security" in entry.heading.lower()


def _says_breaking(entry: News) -> bool:
    if re.fullmatch(r"(?i).*(?<!non-)(?:breaking|incompatible).*|remov\w+|deleted", entry.heading):
        return not entry.text.lower().startswith(("deprecate ", "deprecated "))
    return bool(wording.marked_breaking(entry.text, "") or wording.withdrawal("", entry.text))


def _with_news(change: Change, news: list[News]) -> Change:
    """The changelog is written for users, so its words take the place of the message's."""
    texts = [entry.text or change.title for entry in news]
    breaks = [text for text, entry in zip(texts, news, strict=True) if _says_breaking(entry)]
    secures = [text for text, entry in zip(texts, news, strict=True) if _says_security(entry)]
    if change.commit.requires and change.breaking:
        breaks = [*filterfalse(wording.is_about_support, breaks), change.commit.requires]
    title = change.title
    if texts[0] and (not title or FORK_MERGE.match(title)):
        title = _title(wording.sentences("", texts[0])[0].removesuffix(": 1."))
    section = wording.section_of(news[0].heading, news[0].text)
    named = wording.advisories("", "\n\n".join(texts))
    return replace(
        change,
        title=title,
        section=section if change.section == OTHER else change.section,
        breaking="\n".join(_FRAMING.sub("", step) or step for step in breaks) or change.breaking,
        security=" ".join(secures) or change.security,
        advisories=tuple(dict.fromkeys(change.advisories + named)),
        references=change.references or references_in(" ".join(texts)),
        body="\n\n".join([*texts, change.body]).strip(),
    )


class _Index:
    """Finds the changes that an entry of a changelog is about."""

    def __init__(self, changes: list[Change]) -> None:
        self._by_number = {each: c.key for c in changes for each in (*c.references, *c.advisories)}
        self._by_number |= {each: c.key for c in changes for each in (*c.references[:1], c.id[:7])}
        self._sizes = {change.key: len(_stems(change.title)) for change in changes}
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for change in changes:
            for stem in _stems(" ".join([change.title, *re.findall(r"(?m)^\* .*", change.body)])):
                self._by_stem[stem].append(change.key)

    def by_number(self, text: str) -> list[str]:
        names = *references_in(text), *(each[:7] for each in HASH.findall(text))
        found = filter(None, map(self._by_number.get, names or advisories_in(text)))
        return list(dict.fromkeys(found))

    def by_words(self, text: str) -> list[str]:
        """The change that shares most of its rarer words, if that is half of the shorter one's."""
        stems = _stems(text[:200])
        rare = (keys for stem in sorted(stems) if len(keys := self._by_stem.get(stem, [])) < 50)
        best = Counter(key for keys in rare for key in keys).most_common(1)
        return [key for key, n in best if n > 1 and 2 * n >= min(len(stems), self._sizes[key])]


def _stems(text: str) -> set[str]:
    words = _WORD.findall(text.lower().replace("_", " "))
    return {re.sub(r"(?:ing|e?d|e?s|e)$", "", word) for word in words}
