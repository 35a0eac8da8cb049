"""From commits to merged changes: one for each pull request, and none for what was reverted."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from helpers.releases.git import Commit
from helpers.releases.wording import MERGE, NUMBERS, RELEASE, bare, own_words

FORK_MERGE = re.compile(r"Merge (?:commit from fork|pull request from GHSA-)")
_REQUEST = re.compile(r"Merge pull request #|Auto merge of #|Merged in \S+ \(pull request #")
# A branch on which a project gathers its changes, unlike one that holds a single change.
_LINE = re.compile(r" from [\w.-]+/(?:dev|develop|stable|staging|next|release\S*)$")
REVERT = re.compile(r"(?i)(?:\w+(?:\([^()]*\))?: )?revert(?:\([^()]*\))?:? +[\"“']?(.+?)[\"”']?$")
_HASHES = re.compile(r"(?im)^[ *]{0,4}(?:this )?reverts?:? (?:commits? )?([0-9a-f]{7,64}\b.*)")
_PARTLY = re.compile(r"(?i)\bpart(?:ial|ially|ly) revert|\breverts? (?:a )?parts? of")


def merged_changes(commits: Sequence[Commit]) -> tuple[list[Commit], dict[str, str]]:
    """Each change as one commit, as if it had been squashed, and the reason for each other id."""
    by_id = {commit.id: commit for commit in commits}
    kept: dict[str, Commit] = {}
    left_out = dict.fromkeys(_cancelled(by_id), "reverted")
    lines: set[str] = set()  # The merges whose branches stay as they are.
    for commit in (each for each in commits if each.id not in left_out):
        title, body = _title_and_body(commit) if commit.merge else (None, "")
        left_out[commit.id] = "merge"  # Unless it ends up kept.
        if title is not None:
            # A history that was passed on as text has no parents, so its titles have to tell.
            last = [each for each in islice(reversed(kept), 1) if kept[each].subject == title]
            brought = _brought(commit, by_id, skip=lines) if commit.brings else last
            branch = [kept[each] for each in brought if each in kept]
            if branch and _gathers(commit, title, branch):
                lines.add(commit.id)
            elif branch or not commit.brings:
                left_out |= {kept.pop(each.id).id: "part of a merged change" for each in branch}
                squashed = _squashed(commit, title, body, branch)
                kept[squashed.id] = squashed
                continue
        if commit.news or not commit.merge:  # Merging can write an entry.
            kept[commit.id] = replace(commit, files=()) if commit.merge else commit
    return list(kept.values()), {id: why for id, why in left_out.items() if id not in kept}


def _title_and_body(merge: Commit) -> tuple[str | None, str]:
    """The title is "" for a pull request that has none, and None for any other untitled merge."""
    body = own_words(merge.body)
    if _REQUEST.match(merge.subject) or FORK_MERGE.match(merge.subject) or "See merge req" in body:
        title, _, rest = (each.strip() for each in body.partition("\n"))
        return ("", body) if body.startswith(("* ", "See merge request")) else (title, rest)
    return None if MERGE.match(bare(merge.subject)) else merge.subject, body


def _squashed(merge: Commit, title: str, body: str, branch: list[Commit]) -> Commit:
    """The notes cite the merge, or its branch's only commit."""
    title = title or (branch[0].subject if branch else merge.subject)
    steps = [f"* {each.message}" if each.subject != title else each.body for each in branch]
    return replace(
        branch[0] if len(branch) == 1 else merge,
        subject=title,
        body="\n\n".join(filter(None, (body, *steps))),
        files=tuple(file for each in branch for file in each.files) or merge.files,
        merge=True,
        brings=tuple(each.id for each in branch),
        merged_as="" if title == merge.subject else merge.subject,  # With its number or advisory.
        news=tuple(news for each in (*branch, merge) for news in each.news),
        requires=next((each.requires for each in branch if each.requires), ""),
    )


def _gathers(merge: Commit, title: str, branch: list[Commit]) -> bool:
    """Whether the branch is a line of development, whose changes each stand by themselves."""
    requests = sum(2 if each.merge else bool(NUMBERS.search(each.subject)) for each in branch)
    named = bool(MERGE.match(bare(title)) or RELEASE.fullmatch(bare(title)))
    return named or (len(branch) > 1 and (requests > 1 or bool(_LINE.search(merge.subject))))


def _brought(merge: Commit, by_id: dict[str, Commit], skip: Container[str] = ()) -> Iterator[str]:
    """The ids on a merge's branch, and on those merged into it by any merge not in `skip`."""
    waiting = list(reversed(merge.brings))
    while waiting:
        yield (each := waiting.pop())
        if each in by_id and each not in skip:
            waiting += reversed(by_id[each].brings)


def _cancelled(by_id: dict[str, Commit]) -> Iterator[str]:
    """The changes that were reverted within the range, and the reverts that did nothing else."""
    earlier: dict[str, Commit] = {}  # By hash and by subject.
    reverts = {}
    for commit in by_id.values():
        subject, message = bare(commit.subject), commit.message
        if "revert" in message.lower() and not commit.merge and not _PARTLY.search(message):
            reverts[commit.id] = _undone_by(subject, own_words(message), earlier)
        earlier[commit.id[:7]] = earlier[subject] = commit
    while reverts:
        revert, (targets, does_more) = reverts.popitem()
        for id in (id for each in targets for id in (each.id, *_brought(each, by_id))):
            reverts.pop(id, None)  # A revert that was itself reverted cancels nothing.
            yield id
        if targets and not does_more:
            yield revert


def _undone_by(subject: str, message: str, earlier: dict[str, Commit]) -> tuple[list[Commit], bool]:
    """What a message says that it reverts, and whether the commit does something else besides."""
    hashes = re.findall(r"\b([0-9a-f]{7})[0-9a-f]*\b", " ".join(_HASHES.findall(message)))
    titled = REVERT.match(subject)
    if found := [earlier[sha] for sha in hashes if sha in earlier]:
        return found, not (titled or subject.startswith("Reapply ")) or len(found) < len(hashes)
    # A rebase or a cherry-pick changes the hash that the message quotes, but not the subject.
    return [earlier[name]] if titled and (name := bare(titled[1])) in earlier else [], False
