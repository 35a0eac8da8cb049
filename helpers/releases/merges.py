"""From commits to merged changes: one for each pull request, and none for what was reverted."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from helpers.releases.git import Commit
from helpers.releases.wording import (
    is_forward_port,
    is_plain_merge,
    is_release,
    own_words,
    undecorated,
)

FORK_MERGE = re.compile(r"Merge (?:commit from fork|pull request from GHSA-)")
_REQUEST = re.compile(r"Merge pull request #|Merged in \S+ \(pull request #")
# A branch on which a project gathers its changes, unlike one that holds a single change.
_LINE = re.compile(r" from [\w.-]+/(?:dev|develop|stable|staging|next|release\S*)$")
_NUMBER = re.compile(r" \((#\d+)\)$|^Merge pull request (#\d+)")

_BY_HASH = re.compile(
    r"(?im)^[ *]{0,4}(?:(?:this )?revert(?:s|ed)?:? (?:commits? )?|(?P<footer>refs: ))"
    r"(?P<hashes>(?:[0-9a-f]{7,64}\b(?:,? and |, | )?)+)(?P<more>(?<=and )\w)?"
)
_BY_NUMBER = re.compile(
    r"(?im)^(?:this )?reverts?:? (?:pr |pull request )?(?:[\w.-]+/[\w.-]+)?(#\d+)(?:\.?$| \()"
)
_BY_SUBJECT = re.compile(
    r"(?i)(?:\w+(?:\([^()]*\))?: )?(?P<verb>revert|reapply|reland)(?:\([^()]*\))?:? +"
    r"(?:[\"“'](?P<quoted>.+)[\"”']|(?P<bare>.+))"
)
_PARTLY = re.compile(r"(?i)\bpart(?:ial|ially|ly) revert|\breverts? (?:a )?parts? of")


def merged_changes(commits: Sequence[Commit]) -> tuple[list[Commit], dict[str, str]]:
    """Each change as one commit, as if it had been squashed, and the reason for each other id."""
    kept: dict[str, Commit] = {}
    left_out = _cancelled(commits)
    by_id = {commit.id: commit for commit in commits}
    settled: set[str] = set()
    previous = None
    for commit in commits:
        if commit.id in left_out:
            continue
        if not commit.merge:
            kept[commit.id] = previous = commit
            continue
        title, body = _title_and_body(commit)
        if title is None:
            left_out[commit.id] = "merge"
            continue
        brought = list(_brought(commit, by_id, skip=settled))
        if not brought and previous and previous.subject == title:
            brought = [previous.id]  # A history that was passed on as text has no parents.
        branch = [kept[each] for each in brought if each in kept]
        if commit.brings and not branch:
            left_out[commit.id] = left_out.get(commit.brings[0], "merge")
        elif branch and _gathers(commit, title, branch):
            left_out[commit.id] = "merge"
            settled.add(commit.id)
        else:
            left_out[commit.id] = "merge"
            left_out |= {kept.pop(each.id).id: "part of a merged change" for each in branch}
            squashed = _squashed(commit, title, body, branch)
            kept[squashed.id] = squashed
            del left_out[squashed.id]
    return list(kept.values()), left_out


def unwrapped(subject: str) -> tuple[str, bool]:
    """The subject inside any `Revert "..."` and `Reapply "..."`, and whether it ends up undone."""
    undone = False
    while (outer := _BY_SUBJECT.match(subject)) and outer["quoted"]:
        subject, undone = outer["quoted"], undone ^ (outer["verb"].lower() == "revert")
    return subject, undone ^ subject.lower().startswith(("revert ", "revert:", "revert("))


def _title_and_body(merge: Commit) -> tuple[str | None, str]:
    """The title is "" for a pull request that has none, and None for any other untitled merge."""
    body = own_words(merge.body)
    if _REQUEST.match(merge.subject) or FORK_MERGE.match(merge.subject) or "See merge req" in body:
        if body.startswith(("* ", "See merge request")):
            return "", body
        title, _, rest = body.partition("\n")
        return title.strip(), rest.strip()
    return None if is_plain_merge(merge.subject) else merge.subject, body


def _squashed(merge: Commit, title: str, body: str, branch: list[Commit]) -> Commit:
    """The notes cite the merge, or its branch's only commit."""
    title = title or (branch[0].subject if branch else merge.subject)
    steps = [f"* {each.message}" if each.subject != title else each.body for each in branch]
    source = "" if title == merge.subject else merge.subject  # It has the number or the advisory.
    return replace(
        branch[0] if len(branch) == 1 else merge,
        subject=title,
        body="\n\n".join(filter(None, (body, *steps))),
        files=tuple(file for each in branch for file in each.files) or merge.files,
        merge=True,
        brings=tuple(each.id for each in branch),
        merged_as=source,
        news=tuple(news for each in (*branch, merge) for news in each.news),
        requires=next((each.requires for each in branch if each.requires), ""),
    )


def _gathers(merge: Commit, title: str, branch: list[Commit]) -> bool:
    """Whether the branch is a line of development, whose changes each stand by themselves."""
    requests = sum(2 if each.merge else bool(_NUMBER.search(each.subject)) for each in branch)
    title = _NUMBER.sub("", title)
    named = is_plain_merge(title) or is_forward_port(title) or is_release(title)
    return named or (len(branch) > 1 and (requests > 1 or bool(_LINE.search(merge.subject))))


def _brought(merge: Commit, by_id: dict[str, Commit], skip: Container[str] = ()) -> Iterator[str]:
    """The ids on a merge's branch, and on those merged into it by any merge not in `skip`."""
    waiting = list(reversed(merge.brings))
    while waiting:
        yield (each := waiting.pop())
        if each in by_id and each not in skip:
            waiting += reversed(by_id[each].brings)


def _cancelled(commits: Sequence[Commit]) -> dict[str, str]:
    """A revert of something older than the range is a change like any other, and a revert that is
    itself reverted cancels nothing.
    """
    by_prefix: dict[str, list[Commit]] = defaultdict(list)
    by_name: dict[str, Commit] = {}  # The latest with that subject or pull request.
    reverts = []
    for commit in commits:
        if not commit.merge and "revert" in commit.message.lower():
            reverts.append((commit, *_undone_by(commit, by_prefix, by_name)))
        by_prefix[commit.id[:7]].append(commit)
        subject = undecorated(commit.subject)
        by_name[subject] = by_name[commit.subject] = commit
        if "#" in subject and (number := _NUMBER.search(subject)):
            by_name[number[1] or number[2]] = commit
            by_name[subject[: number.start()] or commit.body] = commit
    by_id = {commit.id: commit for commit in commits}
    reasons: dict[str, str] = {}
    for revert, targets, does_more in reversed(reverts):
        if targets and revert.id not in reasons:
            undone = [i for each in targets for i in (each.id, *_brought(each, by_id))]
            reasons.update(dict.fromkeys(undone if does_more else [*undone, revert.id], "reverted"))
    return reasons


def _undone_by(
    commit: Commit, by_prefix: dict[str, list[Commit]], by_name: dict[str, Commit]
) -> tuple[list[Commit], bool]:
    """What a commit reverts, and whether it does something else besides."""
    subject, body = _NUMBER.sub("", undecorated(commit.subject)), own_words(commit.body)
    message, named = f"{subject}\n{body}", _BY_SUBJECT.match(subject)
    if _PARTLY.search(message):
        return [], True
    lines = [line for line in _BY_HASH.finditer(message) if named or not line["footer"]]
    hashes = {sha for line in lines for sha in re.findall(r"\w{7,}", line["hashes"].lower())}
    found = [
        each
        for sha in hashes
        for each in by_prefix.get(sha[:7], ())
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
    return [by_name[name] for name in names if name in by_name][:1], False
