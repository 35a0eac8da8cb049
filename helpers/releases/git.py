"""Reading a release from a local git repository.

Only git's plumbing commands are used, because the user's configuration cannot restyle their
output. They write nothing, and are allowed no network.
"""

import difflib
import os
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from helpers.errors import CourseError

MOST_COMMITS = 50_000  # A release of Linux has about a third as many.

_UNSHALLOW = "Run `git fetch --unshallow --tags` there, or set `fetch-depth: 0` in GitHub Actions."
# Inside a git hook these point at the hook's repository, whichever one is asked for.
_OTHER_REPOSITORY = re.compile(r"GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|\w*OBJECT_DIR\w+|CONFIG)")
# Only the host and the path are kept, so a user name, password or token never reaches the notes.
_ADDRESS = re.compile(
    r"(?:(?P<scheme>https?|git|ssh|git\+ssh)://|(?=[^/]*:(?!//)))(?:.*@)?"
    r"(?P<host>[a-z0-9-]+(?:\.[a-z0-9_-]+)+)(?(scheme)(?P<port>:\d+)?/|:/?)"
    r"(?P<path>[\w.-]+(?:/[\w.-]+?)+)(?:\.git)?/*(?:[?#].*)?",
    re.IGNORECASE | re.ASCII,
)
# Such as ssh.github.com, or the github.com-work of an SSH configuration.
_ALIAS = re.compile(r"(?:\w*ssh\.|www\.)?(github\.com|gitlab\.com|bitbucket\.org)(?:[-_]\w+)?")
_WITHOUT_ISSUE_PAGES = ("azure.com", "visualstudio.com", "googlesource.com", "amazonaws.com")


class FileChange(NamedTuple):
    path: str
    added: int = 0
    removed: int = 0


@dataclass(frozen=True, slots=True)
class Commit:
    id: str  # The short hash.
    subject: str
    body: str = ""
    author: str = ""
    files: tuple[FileChange, ...] = ()
    merge: bool = False
    brings: tuple[str, ...] = ()  # For a merge, the ids of the branch's commits.

    @property
    def message(self) -> str:
        return f"{self.subject}\n\n{self.body}" if self.body else self.subject


@dataclass(frozen=True)
class Release:
    project: str
    start: str
    end: str
    commits: tuple[Commit, ...]  # Oldest first.
    remote: str | None = None  # The project's web address.

    @property
    def title(self) -> str:
        return f"{self.project} {self.start} to {self.end}"

    def __repr__(self) -> str:
        return f"<{self.title}: {len(self.commits):,} commits>"


class Repository:
    """A working tree, a folder inside one, or a bare repository."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        if not self.path.is_dir():
            raise CourseError(f"There is no repository at {path}: it must be a local folder.")
        facts = self._git("rev-parse", "--is-shallow-repository", "--absolute-git-dir")
        shallow, git_folder = facts.rstrip("\n").split("\n", 1)
        self._shallow = shallow == "true"
        self._folder_name = Path(git_folder.removesuffix("/.git")).name.removesuffix(".git")
        entries = self._git("config", "--local", "--includes", "--list", "-z").split("\0")
        self._config = dict(reversed([entry.partition("\n")[::2] for entry in entries]))

    @property
    def remote(self) -> str | None:
        """A fork's issue numbers belong to its upstream, so that remote comes first."""
        others = (key for key in self._config if re.fullmatch(r"remote\..+\.url", key))
        keys = "remote.upstream.url", "remote.origin.url", *others
        return next(filter(None, (web_address(self._config.get(key, "")) for key in keys)), None)

    def tags(self) -> list[str]:
        """Oldest first."""
        order = "--sort=version:refname", "--sort=creatordate"
        return self._git(
            "for-each-ref", *order, "--format=%(refname:lstrip=2)", "refs/tags"
        ).split()

    def release(self, start: str, end: str, line_counts: bool = True) -> Release:
        """What `end` has that `start` lacks. Counting lines takes most of the time."""
        old, new = self._resolve(start), self._resolve(end)
        diverged = self._check_range(start, end, old, new)
        # A partial clone would have to download each file to look inside it.
        has_contents = not any(key.endswith((".promisor", ".partialclone")) for key in self._config)
        # With --cherry-mark, "=" marks a commit that `start` already has as a backport.
        span = ["--cherry-mark", "--right-only", f"{old}...{new}"]
        fields = self._git(
            *("rev-list", "--abbrev=7", "--encoding=UTF-8"),
            "--format=%x00%H%x00%P%x00%m%x00%h%x00%an%x00%B%x00",
            *(span if diverged and has_contents else [f"{old}..{new}"]),
            "--",
        ).split("\0")
        parents = dict(zip(fields[1::7], map(str.split, fields[2::7]), strict=True))
        if self._shallow and not all(parents.values()):
            raise CourseError(
                f"{self.path} is a shallow clone, and its history stops between {start} and {end}. "
                + _UNSHALLOW
            )
        files = self._files(parents, line_counts and has_contents)
        rows = {fields[at]: fields[at + 2 : at + 6] for at in range(1, len(fields), 7)}
        commits = []
        for sha, brought in _oldest_first(new, parents):
            mark, short, author, message = rows[sha]
            if mark == "=" and files[sha]:  # To git, all empty commits are copies of each other.
                continue
            subject, _, body = re.sub(r"\r\n?", "\n", message).strip("\ufeff \t\n").partition("\n")
            merge, brings = len(parents[sha]) > 1, tuple(rows[each][1] for each in brought)
            commits.append(
                Commit(short, subject.strip(), body.strip(), author, files[sha], merge, brings)
            )
        if not commits:
            raise CourseError(f"The range is empty: {start} already has every change in {end}.")
        remote = self.remote
        project = remote.rpartition("/")[2] if remote else self._folder_name
        return Release(project, start, end, tuple(commits), remote)

    def _resolve(self, name: str) -> str:
        if sha := self._commit_named(name):
            return sha
        tags = self.tags()
        if ".." in name:
            hint = "Give FROM and TO as two arguments, without the dots."
        elif self._commit_named(f"origin/{name}"):
            hint = f"Only the remote has that branch: write origin/{name}."
        elif self._shallow:
            hint = f"It is a shallow clone, which may have cut it off. {_UNSHALLOW}"
        elif close := difflib.get_close_matches(name, tags):
            hint = f"The closest tags are {', '.join(close)}."
        else:
            hint = f"Its latest tags are {', '.join(tags[-5:])}." if tags else "It has no tags."
        raise CourseError(f"There is no tag, branch or commit {name!r} in {self.path}. {hint}")

    def _commit_named(self, name: str) -> str | None:
        verify = "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"
        sha = self._git(*verify, check=False).strip()
        return sha if sha.isalnum() else None

    def _check_range(self, start: str, end: str, old: str, new: str) -> bool:
        """Refuse a range that cannot make a release. Return whether its ends have diverged."""
        if old == new:
            raise CourseError(f"The range is empty: {start} and {end} are the same commit.")
        ahead, behind = self._count(f"{old}..{new}"), self._count(f"{new}..{old}")
        # On two branches, only the version numbers can tell which end is the earlier one.
        if not ahead or (behind and _version(start) > _version(end) > ()):
            raise CourseError(f"The range is reversed: {end} comes before {start}. Swap them.")
        if ahead > MOST_COMMITS:
            raise CourseError(
                f"{start} to {end} has more than {MOST_COMMITS:,} commits, which is the limit. "
                "Choose two tags that are closer together."
            )
        return bool(behind)

    def _count(self, span: str) -> int:
        return int(self._git("rev-list", "--count", f"--max-count={MOST_COMMITS + 1}", span, "--"))

    def _files(
        self, parents: dict[str, list[str]], line_counts: bool
    ) -> dict[str, tuple[FileChange, ...]]:
        """What each commit changed, measured from its first parent."""
        pairs = "".join(f"{' '.join([sha, *others[:1]])}\n" for sha, others in parents.items())
        options = "--stdin", "-r", "-z", "--root", "--always", "--no-renames"
        listing = self._git(
            "diff-tree", *options, "--numstat" if line_counts else "--name-only", stdin=pairs
        )
        files: dict[str, list[FileChange]] = {}
        for entry in listing.split("\0")[:-1]:
            if entry in parents and entry not in files:
                current = files[entry] = []
            elif line_counts:
                *counts, path = entry.split("\t", 2)  # A binary file has "-" for each count.
                current.append(FileChange(path, *(int(n.replace("-", "0")) for n in counts)))
            else:
                current.append(FileChange(entry))
        return {sha: tuple(changed) for sha, changed in files.items()}

    def _git(self, *arguments: str, stdin: str = "", check: bool = True) -> str:
        env = {
            key: value for key, value in os.environ.items() if not _OTHER_REPOSITORY.fullmatch(key)
        }
        try:
            done = subprocess.run(
                ["git", "-C", self.path.absolute(), "-c", "core.fsmonitor=", *arguments],
                input=stdin.encode(),
                capture_output=True,
                env={**env, "GIT_ALLOW_PROTOCOL": "none", "GIT_FLUSH": "0", "LC_ALL": "C"},
            )
        except FileNotFoundError:
            raise CourseError("git is not installed, or is not on the PATH.") from None
        if check and done.returncode:
            problem = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            if problem.startswith("not a git repository"):
                raise CourseError(f"{self.path} is not a git repository.")
            raise CourseError(f"git cannot read {self.path}: {problem}")
        return done.stdout.decode(errors="replace")


def read_release(path: str | Path, start: str, end: str, line_counts: bool = True) -> Release:
    return Repository(path).release(start, end, line_counts)


def web_address(url: str) -> str | None:
    """None for a folder, and for a host where `#12` has no page under the project's address."""
    parts = _ADDRESS.fullmatch(url.strip())
    if not parts or parts["host"].lower().endswith(_WITHOUT_ISSUE_PAGES):
        return None
    host, scheme = parts["host"].lower(), (parts["scheme"] or "").lower()
    if alias := _ALIAS.fullmatch(host):
        return f"https://{alias[1]}/{parts['path']}"
    if scheme.startswith("http"):
        return f"{scheme}://{host}{parts['port'] or ''}/{parts['path']}"
    return f"https://{host}/{parts['path']}"


def _oldest_first(tip: str, parents: dict[str, list[str]]) -> Iterable[tuple[str, list[str]]]:
    """Each commit after its parents, whatever the clocks said, with the commits that it merged."""
    order: list[str] = []
    seen: set[str] = set()
    branch_starts: dict[str, int] = {}
    stack = [("enter", tip)]
    while stack:
        step, sha = stack.pop()
        if step == "leave":
            yield sha, order[branch_starts[sha] :]
            order.append(sha)
        elif step == "branch":
            branch_starts[sha] = len(order)
        elif sha in parents and sha not in seen:
            seen.add(sha)
            visits = [("enter", parent) for parent in parents[sha]]
            stack += [("leave", sha), *visits[:0:-1], ("branch", sha), *visits[:1]]


def _version(name: str) -> tuple[int, ...]:
    number = re.fullmatch(r"v?(\d+(?:\.\d+)+)", name)
    return tuple(map(int, number[1].split("."))) if number else ()
