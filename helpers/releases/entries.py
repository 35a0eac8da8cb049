"""Which change each entry of a changelog is about, and whether that change's title tells it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from helpers.releases.identifiers import HASH, advisories_in
from helpers.releases.merges import FORK_MERGE
from helpers.releases.project_files import News, ships
from helpers.releases.wording import entry_secures
lazy from helpers.releases.evidence import Change

_AFTER_START = re.compile(r"(?: \(#|\.(?: |$)).*")
_WORD = re.compile(r"\d+(?:\.\d+)+|[A-Za-z][a-z]{2,}|[A-Z]{3,}(?![a-z])")
_COMMON = {"the", "and", "for", "with", "when", "from", "not", "fix", "fixed", "add", "added"}
_CITED = re.compile(r"(?i)(?:#|\b(?:pr|pull|issue|gh)[ -]?)(\d+)")

type _Scores = dict[str, float]  # By the key of each change.


class Match(NamedTuple):
    entry: News
    author: Change  # The one that wrote the entry.
    changes: list[Change]  # Those that it is about.


def match_news(read: list[Change], reasons: dict[str, str]) -> Iterator[Match]:
    """`reasons` says why a change would be left out, by its key."""
    entries = [(c, entry) for c in read if not c.part for entry in c.commit.news]
    changes = {c.key: c for c in read if entries and reasons[c.key] != "release"}
    # A number belongs to the first change that cites it, and sooner to one that users get.
    ranked = sorted(reversed(changes.values()), key=lambda change: not reasons[change.key])
    by_name = {name: c.key for c in ranked for name in (*c.references, *c.advisories, c.id[:7])}
    by_stem, secure = _stem_index(ranked), {c.key for c in ranked if c.security}
    fragments = {_AFTER_START.sub("", n.text): n for _, n in entries if n.fragment}
    for author, entry in entries:
        fragment = fragments.get(_AFTER_START.sub("", entry.text))
        if fragment and not entry.fragment and fragment.warns >= entry.warns:
            continue  # A fragment comes again when the release folds it in.
        names = [f"#{number}" for number in _CITED.findall(entry.text)]
        names += [*advisories_in(entry.text), *(sha[:7] for sha in HASH.findall(entry.text))]
        keys = {by_name[each] for each in names if each in by_name}
        # Its author has a head start, which is less for one who writes up a whole release.
        is_code = not reasons[author.key] and ships(author.commit.files)
        start = {author.key: 1 / len(author.commit.news)} if is_code else {}
        keys = keys or _most_alike(entry.text, by_stem, start) or {*start}
        if not keys and len(secure) == 1 and entry_secures(entry.heading, entry.text):
            keys = secure
        yield Match(entry, author, [changes[key] for key in sorted(keys)])


def tells(change: Change, entry: News, reason: str, entries: int) -> bool:
    """Whether the change's own line would say what the entry says."""
    if FORK_MERGE.match(change.title) or (reason and not change.flagged):
        return not entry.text
    if change.flagged and entry.warns:
        return True  # Its line quotes the entry.
    numbers = change.references if entries == 1 else ()
    is_own = any(each in entry.text or entry in change.commit.news for each in numbers)
    return is_own or not entry.text or len({*_stems(change.title)} & {*_stems(entry.text)}) > 1


def _stem_index(changes: list[Change]) -> dict[str, _Scores]:
    """For each stem, the changes that have it. It weighs most in the title of a change to code."""
    by_stem = defaultdict[str, _Scores](dict)
    for change in changes:
        weight = 1 if ships(change.commit.files, manifests=True) else 0.5
        for text, share in ((change.body, 0.4), (change.title, 1)):
            for stem in _stems(text):
                by_stem[stem][change.key] = weight * share
    return {stem: having for stem, having in by_stem.items() if len(having) < 50}


def _most_alike(text: str, by_stem: dict[str, _Scores], start: _Scores) -> set[str]:
    """The change that shares most with a text, if as much as one word that two titles have."""
    scores = defaultdict(float, start)
    for stem in _stems(text):
        for key, weight in by_stem.get(stem, {}).items():
            scores[key] += weight / len(by_stem[stem]) ** 0.5
    best = sorted(scores, key=scores.__getitem__)[-2:]  # In a near tie, it may be either.
    return {key for key in best if scores[key] > max(0.7, 0.8 * scores[best[-1]])}


def _stems(text: str) -> list[str]:
    return sorted({w.lower().removesuffix("s")[:5] for w in _WORD.findall(text[:400])} - _COMMON)
