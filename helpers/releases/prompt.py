"""A release as text for a model, and how to read it, and other agents' work, out of a prompt.

Every line of a message stands behind a bar, so no message can pass for a header or a commit.
"""

import ast
import contextlib
import re

from helpers.releases.git import Commit, FileChange, Release
from helpers.releases.project_files import is_supporting

FILES_SHOWN = 8

_HEADER = re.compile(
    r"^(?!\|).*?Release: (?P<project>.+) (?P<start>\S+) to (?P<end>\S+)$"
    r"(?:\nRemote: (?P<remote>\S+)$)?",
    re.MULTILINE,
)
_COMMIT = re.compile(
    r"^(?P<merge>merge )?commit (?P<id>[0-9a-f]{7,64})(?: by (?P<author>.*))?"
    r"(?P<message>(?:\n\|.*)+)(?:\nfiles: (?P<files>.*))?",
    re.MULTILINE,
)
_FILE = re.compile(r"(.+?) \(\+(\d+) -(\d+)\)(?:, |$)")
_FROM_NODE = re.compile(r"^From (\S+):\n(?=  - Agent: )", re.MULTILINE)
_REPLY = re.compile(r"^  - Agent: ", re.MULTILINE)
_SHARED = re.compile(r"^• [^\n:]+: (\{.*\})$", re.MULTILINE)
_COLLEAGUE = re.compile(r"^Agent name: (\S+)\.(?: |$)", re.MULTILINE)


def task_for(release: Release) -> str:
    return f"Write the release notes.\n\n{to_prompt(release)}"


def to_prompt(release: Release) -> str:
    header = f"Release: {_one_line(release.title)}"
    if release.remote:
        header += f"\nRemote: {release.remote}"
    return "\n\n".join([header, *map(commit_text, release.commits)])


def commit_text(commit: Commit) -> str:
    author = f" by {_one_line(commit.author)}" if commit.author else ""
    lines = [f"{'merge ' * commit.merge}commit {commit.id}{author}"]
    lines += [f"| {line}".rstrip() for line in commit.message.splitlines() or [""]]
    if commit.files:
        largest = sorted(commit.files, key=lambda file: -file.added - file.removed)
        if len(largest) > FILES_SHOWN:  # The files that users install say most.
            largest = sorted(largest, key=lambda file: is_supporting(file.path))[:FILES_SHOWN]
        shown = [f"{_one_line(path)} (+{added} -{removed})" for path, added, removed in largest]
        if hidden := len(commit.files) - len(shown):
            shown.append(f"and {hidden} more")
        lines.append(f"files: {', '.join(shown)}")
    return "\n".join(lines)


def commits_in(text: str) -> list[Commit]:
    """The commits that `to_prompt` wrote anywhere in `text`, each once."""
    commits = {match["id"]: _commit(match) for match in _COMMIT.finditer(text)}
    return list(commits.values())


def release_in(text: str) -> Release | None:
    if header := _HEADER.search(text):
        return Release(commits=tuple(commits_in(text)), **header.groupdict())
    return None


def _commit(match: re.Match[str]) -> Commit:
    subject, *body = (line[2:] for line in match["message"].split("\n")[1:])
    files = tuple(
        FileChange(path, int(added), int(removed))
        for path, added, removed in _FILE.findall(match["files"] or "")
    )
    author, merge = match["author"] or "", bool(match["merge"])
    return Commit(match["id"], subject, "\n".join(body).strip("\n"), author, files, merge)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def inputs_in(prompt: str) -> dict[str, str]:
    """What a Graph sent an agent, by author. For the stand-in: code has `kit.reply_of`."""
    _task, *parts = _FROM_NODE.split(prompt)
    texts = (_REPLY.sub("", text).strip() for text in parts[1::2])
    return dict(zip(parts[::2], texts, strict=True))


def passages_in(prompt: str) -> list[str]:
    """The prompt, cut where one agent's work ends and another's begins, with shared context."""
    passages = _REPLY.split(prompt)
    for context in _SHARED.findall(prompt):
        with contextlib.suppress(ValueError, SyntaxError):
            passages += map(str, dict(ast.literal_eval(context)).values())
    return passages


def colleagues_in(prompt: str) -> list[str]:
    """The agents that a Swarm offers for a handoff."""
    return _COLLEAGUE.findall(prompt)
