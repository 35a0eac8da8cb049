"""Which commits of a range cancel each other."""

import re
from collections import defaultdict
from collections.abc import Sequence

from helpers.releases.git import Commit
from helpers.releases.messages import own_words, undecorated

_BY_HASH = re.compile(
    r"^[ *]{0,4}(?:(?:this )?revert(?:s|ed)?:? (?:commits? )?|(?P<footer>refs: ))"
    r"(?P<hashes>(?:[0-9a-f]{7,64}\b(?:,? and |, | )?)+)(?P<more>(?<=and )\w)?",
    re.IGNORECASE | re.MULTILINE,
)
_BY_NUMBER = re.compile(
    r"^(?:this )?reverts?:? (?:pr |pull request )?(?:[\w.-]+/[\w.-]+)?(#\d+)(?:\.?$| \()",
    re.IGNORECASE | re.MULTILINE,
)
_BY_SUBJECT = re.compile(
    r"(?:\w+(?:\([^()]*\))?: )?(?P<verb>revert|reapply|reland)(?:\([^()]*\))?:? +"
    r"(?:[\"“'](?P<quoted>.+)[\"”']|(?P<bare>.+))",
    re.IGNORECASE,
)
_NUMBER = re.compile(r" \((#\d+)\)$|^Merge pull request (#\d+)")
_PARTLY = re.compile(r"\bpart(?:ial|ially|ly) revert|\breverts? (?:a )?parts? of", re.IGNORECASE)


def unwrapped(subject: str) -> tuple[str, bool]:
    """The subject inside any `Revert "..."` and `Reapply "..."`, and whether it ends up undone."""
    undone = False
    while (outer := _BY_SUBJECT.match(subject)) and outer["quoted"]:
        subject, undone = outer["quoted"], undone ^ (outer["verb"].lower() == "revert")
    return subject, undone ^ subject.lower().startswith(("revert ", "revert:", "revert("))


def cancelled(commits: Sequence[Commit]) -> dict[str, str]:
    """The ids that leave no trace in the release, each with the reason.

    A revert of something older than the range is a change like any other, and a revert that is
    itself reverted cancels nothing.
    """
    earlier, reverts = _Earlier(), []
    for commit in commits:
        if "revert" in commit.message.lower() and not commit.merge:
            reverts.append((commit, *earlier.undone_by(commit)))
        earlier.add(commit)
    reasons: dict[str, str] = {}
    for revert, targets, does_more in reversed(reverts):
        if targets and revert.id not in reasons:
            undone = [each for target in targets for each in (target.id, *target.brings)]
            reasons.update(dict.fromkeys(undone if does_more else [*undone, revert.id], "reverted"))
    return reasons


class _Earlier:
    """The commits so far, by each name that a revert may call them."""

    def __init__(self) -> None:
        self._by_prefix: dict[str, list[Commit]] = defaultdict(list)
        self._by_name: dict[str, Commit] = {}  # The latest with that subject or pull request.

    def add(self, commit: Commit) -> None:
        self._by_prefix[commit.id[:7]].append(commit)
        subject = undecorated(commit.subject)
        self._by_name[subject] = self._by_name[commit.subject] = commit
        if "#" in subject and (number := _NUMBER.search(subject)):
            self._by_name[number[1] or number[2]] = commit
            self._by_name[subject[: number.start()] or commit.body] = commit

    def undone_by(self, commit: Commit) -> tuple[list[Commit], bool]:
        """What a commit reverts, and whether it does something else besides."""
        subject, body = _NUMBER.sub("", undecorated(commit.subject)), own_words(commit.body)
        message, named = f"{subject}\n{body}", _BY_SUBJECT.match(subject)
        if _PARTLY.search(message):
            return [], True
        lines = [line for line in _BY_HASH.finditer(message) if named or not line["footer"]]
        hashes = {h: None for line in lines for h in re.findall(r"\w{7,}", line["hashes"].lower())}
        found = [
            each
            for sha in hashes
            for each in self._by_prefix.get(sha[:7], ())
            if sha.startswith(each.id) or each.id.startswith(sha)
        ]
        if found:
            squashed = not named and "\n* " in f"\n{body}"
            return found, squashed or len(found) < len(hashes) or any(m["more"] for m in lines)
        # A rebase or a cherry-pick changes the hash that the message quotes, but not the subject.
        names = _BY_NUMBER.findall(message)
        if named and named["verb"].lower() == "revert":
            name = named["quoted"] or named["bare"]
            names += [name, undecorated(name)]
        return [self._by_name[name] for name in names if name in self._by_name][:1], False
