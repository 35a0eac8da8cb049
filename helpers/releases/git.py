"""Reading a release from a local git repository.

The commands are ones whose output the user's configuration cannot restyle. They write nothing,
run none of the repository's code, and are allowed no network.
"""

import codecs
import difflib
import io
import os
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from helpers.errors import CourseError
from helpers.releases import project_files
from helpers.releases.identifiers import web_address
from helpers.releases.project_files import CHANGELOG, FRAGMENT, MANIFEST, News, Version, split_tag

MOST_COMMITS = 50_000  # A release of Linux has about a third as many.

_UNSHALLOW = "Run `git fetch --unshallow --tags` there, or set `fetch-depth: 0` in GitHub Actions."
_PARTIAL = "This is a partial clone, so no changelog or manifest was read."
# Inside a git hook these point at the hook's repository, whichever one is asked for.
_OTHER_REPOSITORY = re.compile(r"GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|\w*OBJECT_DIR\w+|CONFIG)")
_PICKED = re.compile(r"cherry.picked from commit ([0-9a-f]{7})")
_BLAMED = re.compile(r"^([0-9a-f]{40,}) \d+ \d+", re.MULTILINE)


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
    news: tuple[News, ...] = ()  # What it added to a changelog, or as a news fragment.
    requires: str = ""  # What to upgrade, if it raised the minimum runtime in a manifest.
    merged_as: str = ""  # The merge's own subject, once a pull request has been made one commit.
    major: str = ""  # For the range's last commit, its tag, if that starts a new major version.

    @property
    def message(self) -> str:
        return f"{self.subject}\n\n{self.body}" if self.body else self.subject

    @property
    def words(self) -> str:
        """Everything that its authors wrote."""
        news = (each.text for each in self.news)
        return "\n".join([self.message, self.merged_as, self.requires, *news])


@dataclass(frozen=True)
class Release:
    project: str
    start: str
    end: str
    commits: tuple[Commit, ...]  # Oldest first.
    remote: str | None = None  # The project's web address.
    caveat: str = ""  # What could not be read.

    @property
    def title(self) -> str:
        return f"{self.project} {self.start} to {self.end}"

    def __repr__(self) -> str:
        return f"<{self.title}: {len(self.commits):,} commits>"


class _Row(NamedTuple):
    """A commit as `git rev-list` prints it."""

    sha: str
    parents: str
    mark: str
    short: str
    author: str
    date: str
    message: str

    @property
    def identity(self) -> tuple[str, str]:
        """What a cherry-pick keeps, however much else it changes."""
        return self.date, self.message.partition("\n")[0]


class Repository:
    """A working tree or a bare repository. In a folder of one, only that folder's changes count."""

    def __init__(self, path: str | Path, folder: str = "") -> None:
        self.path = self._top = Path(path).expanduser()
        if not self.path.is_dir():
            raise CourseError(f"There is no repository at {path}: it must be a local folder.")
        asked = "--is-shallow-repository", "--absolute-git-dir", "--show-prefix"
        shallow, git_folder, prefix = self._git("rev-parse", *asked).split("\n")[:3]
        self._shallow = shallow == "true"
        self._top = self.path.resolve().joinpath(*[".."] * prefix.count("/"))
        self._name = Path(git_folder.removesuffix("/.git")).name.removesuffix(".git")
        self.folder = PurePosixPath(prefix, folder.replace("\\", "/"))
        self._prefix = f"{self.folder}/" if self.folder.name else ""
        entries = self._git("config", "-z", "--get-regexp", r"^(remote|extensions)\.", check=False)
        self._config = dict(reversed([each.partition("\n")[::2] for each in entries.split("\0")]))
        # A partial clone would have to download each file to look inside it.
        self._partial = any(key.endswith((".promisor", ".partialclone")) for key in self._config)

    @property
    def remote(self) -> str | None:
        """A fork's issue numbers belong to its upstream, so that remote comes first."""
        others = (key for key in self._config if re.fullmatch(r"remote\..+\.url", key))
        for key in ("remote.upstream.url", "remote.origin.url", *others):
            if url := self._config.get(key):
                # `insteadOf` may expand a short name, or send a public address to a mirror.
                expanded = self._git("ls-remote", "--get-url", "--", url).strip()
                urls = (url, expanded) if url.startswith("http") else (expanded, url)
                if address := web_address(urls[0]) or web_address(urls[1]):
                    return address
        return None

    def tags(self) -> list[str]:
        """Oldest first."""
        order = "--sort=version:refname", "--sort=creatordate"
        return self._git(
            "for-each-ref", *order, "--format=%(refname:lstrip=2)", "refs/tags"
        ).split()

    def release(self, start: str, end: str, line_counts: bool = True) -> Release:
        """What `end` has that `start` lacks. Counting lines takes most of the time."""
        old, new = self.resolve(start), self.resolve(end)
        diverged = self._check_range(start, end, old, new)
        # With --cherry-mark, "=" marks a commit whose patch `start` already has.
        by_patch = diverged and not self._partial
        span = ["--cherry-mark", "--right-only", f"{old}...{new}"]
        rows = self._rows(*(span if by_patch else [f"{old}..{new}"]))
        parents = {sha: row.parents.split() for sha, row in rows.items()}
        if self._shallow and not all(parents.values()):
            raise CourseError(
                f"{self.path} is a shallow clone, and its history stops between {start} and {end}. "
                + _UNSHALLOW
            )
        files = self._files(parents, line_counts and not self._partial)
        order = dict(_oldest_first(new, parents))
        # To git, all empty commits are copies of each other.
        copies = _copies(rows, self._rows(f"{new}..{old}").values()) if diverged else set()
        skipped = _with_branches({sha for sha in copies if files[sha]}, order)
        skipped.update(sha for sha in rows if self._prefix and not files[sha])
        for sha, brought in order.items():
            if brought and skipped.issuperset(brought):
                skipped.add(sha)
        touched: dict[str, list[str]] = defaultdict(list)  # The commits that changed each file.
        for sha in order:
            for file in files[sha]:
                if len(parents[sha]) < 2 or CHANGELOG.fullmatch(file.path):
                    touched[file.path].append(sha)
        news = self._news(touched, start, end)
        requires = self._raised_runtimes(touched, old, new)
        # A tag of the whole repository says nothing of one package in it.
        is_major = not self._prefix and _starts_major_version(start, end)
        commits = []
        for sha in (sha for sha in order if sha not in skipped):
            row = rows[sha]
            message = re.sub(r"\r\n?", "\n", row.message).strip("\ufeff \t\n")
            subject, _, body = message.partition("\n")
            commits.append(
                Commit(
                    *(row.short, subject.strip(), body.strip(), row.author, files[sha]),
                    merge=len(parents[sha]) > 1,
                    brings=tuple(rows[each].short for each in order[sha] if each not in skipped),
                    news=tuple(news.get(sha, ())),
                    requires=requires.get(sha, ""),
                    major=end if sha == new and is_major else "",
                )
            )
        if not commits:
            cause = f"no commit from {start} to {end} changes anything under {self._prefix}"
            usual = f"{start} already has every change in {end}"
            raise CourseError(f"The range is empty: {cause if self._prefix else usual}.")
        remote = self.remote
        project = self.folder.name or (remote.rpartition("/")[2] if remote else self._name)
        caveat = _PARTIAL if self._partial else ""
        return Release(project, start, end, tuple(commits), remote, caveat)

    def resolve(self, name: str) -> str:
        """The commit's full hash."""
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
        raise CourseError(
            f"There is no such tag, branch or commit as {name!r} in {self.path}. {hint}"
        )

    def _commit_named(self, name: str) -> str | None:
        verify = "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"
        sha = self._git(*verify, check=False).strip()
        return sha if sha.isalnum() else None

    def nearest_tag(self, commit: str) -> str:
        """The latest tag in the commit's history, or ""."""
        return self._git("describe", "--tags", "--abbrev=0", commit, check=False).strip()

    def _check_range(self, start: str, end: str, old: str, new: str) -> bool:
        """Refuse a range that cannot make a release. Return whether its ends have diverged."""
        if old == new:
            raise CourseError(f"The range is empty: {start} and {end} are the same commit.")
        ahead, behind = self._count(f"{old}..{new}"), self._count(f"{new}..{old}")
        # On two branches, only the version numbers can tell which end is the earlier one.
        first, second = (split_tag(name) if "." in name else None for name in (start, end))
        if not ahead or (behind and first and second and first[0] == second[0] and first > second):
            raise CourseError(f"The range is reversed: {end} comes before {start}. Swap them.")
        if ahead > MOST_COMMITS:
            raise CourseError(
                f"{start} to {end} has more than {MOST_COMMITS:,} commits, which is the limit. "
                "Choose two tags that are closer together."
            )
        return bool(behind)

    def _count(self, span: str) -> int:
        return int(self._git("rev-list", "--count", f"--max-count={MOST_COMMITS + 1}", span, "--"))

    def _rows(self, *span: str) -> dict[str, _Row]:
        fields = self._git(
            *("rev-list", "--abbrev=7", "--encoding=UTF-8", f"--max-count={MOST_COMMITS}"),
            *("--format=%x00%H%x00%P%x00%m%x00%h%x00%an%x00%at%x00%B%x00", *span, "--"),
        ).split("\0")
        return {fields[at]: _Row(*fields[at : at + 7]) for at in range(1, len(fields), 8)}

    def _files(
        self, parents: dict[str, list[str]], line_counts: bool
    ) -> dict[str, tuple[FileChange, ...]]:
        """What each commit changed in the folder, measured from its first parent."""
        pairs = "".join(f"{' '.join([sha, *others[:1]])}\n" for sha, others in parents.items())
        listing = self._git(
            *("diff-tree", "--stdin", "-r", "-z", "--root", "--always", "--no-renames"),
            "--numstat" if line_counts else "--name-only",
            stdin=pairs,
        )
        files: dict[str, list[FileChange]] = {}
        for entry in listing.split("\0")[:-1]:
            if entry in parents and entry not in files:
                current = files[entry] = []
                continue
            *counts, path = entry.split("\t", 2) if line_counts else [entry]
            if path.startswith(self._prefix):
                numbers = (int(n.replace("-", "0")) for n in counts)  # "-" is a binary file's.
                current.append(FileChange(path.removeprefix(self._prefix), *numbers))
        return {sha: tuple(changed) for sha, changed in files.items()}

    def _news(self, touched: dict[str, list[str]], start: str, end: str) -> dict[str, list[News]]:
        """The fragments that each commit added, and its entries in the changelog as it ends up."""
        news: dict[str, list[News]] = defaultdict(list)
        changelogs = list(filter(CHANGELOG.fullmatch, touched))
        # A commit that folds fragments into the changelog deletes them.
        folding = {sha for path in changelogs for sha in touched[path]}
        fragments = [(touched[path][0], path) for path in filter(FRAGMENT.fullmatch, touched)]
        for (sha, path), text in zip(fragments, self._texts(fragments), strict=True):
            if text or (self._partial and sha not in folding):
                news[sha].append(project_files.fragment_news(path, text))
        for path in changelogs:
            old, new, tags = self.resolve(start), self.resolve(end), self.tags()
            earlier, text = self._texts([(old, path), (new, path)])
            if not text:
                continue
            before = split_tag(start if start in tags else self.nearest_tag(old))
            options = "--porcelain", "--no-textconv", "--no-ignore-revs-file"
            blame = self._git("blame", *options, f"{old}..{new}", "--", self._prefix + path)
            authors = _BLAMED.findall(blame)
            for line, entry in _added_entries(earlier, text, before and before[1]):
                news[authors[line]].append(entry._replace(final=end in tags))
        return news

    def _raised_runtimes(self, touched: dict[str, list[str]], old: str, new: str) -> dict[str, str]:
        """Each minimum that ends up higher, by the first commit that set it."""
        raised = {}
        for path in filter(MANIFEST.fullmatch, touched):
            before, after = self._texts([(old, path), (new, path)])
            if advice := project_files.runtime_raised(before, after):
                texts = self._texts((sha, path) for sha in touched[path])
                for sha, text in zip(touched[path], texts, strict=True):
                    if project_files.runtime_raised(before, text) == advice:
                        raised[sha] = advice
                        break
        return raised

    def _texts(self, files: Iterable[tuple[str, str]]) -> list[str]:
        """Each file as a commit left it, or "" if it is not there or the clone has no contents."""
        names = [f"{sha}:{self._prefix}{path}\n" for sha, path in files]
        if self._partial or not names:
            return [""] * len(names)
        stream, texts = io.BytesIO(self._run("cat-file", "--batch", stdin="".join(names))), []
        for _ in names:
            size = stream.readline().split()[-1]
            content = stream.read(int(size) + 1) if size.isdigit() else b""
            wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            texts.append(content[:-1].decode("utf-16" if wide else "utf-8", errors="replace"))
        return texts

    def _git(self, *arguments: str, stdin: str = "", check: bool = True) -> str:
        return self._run(*arguments, stdin=stdin, check=check).decode(errors="replace")

    def _run(self, *arguments: str, stdin: str = "", check: bool = True) -> bytes:
        env = {
            key: value for key, value in os.environ.items() if not _OTHER_REPOSITORY.fullmatch(key)
        }
        try:
            done = subprocess.run(
                ["git", "-C", self._top.absolute(), "-c", "core.fsmonitor=", *arguments],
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
            if re.match(r"transport '\w+' not allowed", problem):
                problem = (
                    "it is a treeless clone, which lacks the lists of changed files. "
                    "Run `git fetch --refetch --filter=blob:none` there, or clone it in full."
                )
            raise CourseError(f"git cannot read {self.path}: {problem}")
        return done.stdout


def read_release(
    path: str | Path, start: str, end: str, line_counts: bool = True, folder: str = ""
) -> Release:
    return Repository(path, folder).release(start, end, line_counts)


def _added_entries(earlier: str, text: str, after: Version | None) -> list[tuple[int, News]]:
    """To `git blame`, an old entry is new once it is rewrapped or its line ending changes."""
    old = Counter(entry for _, entry in project_files.changelog_entries(earlier, after))
    added = []
    for line, entry in reversed(list(project_files.changelog_entries(text, after))):
        old[entry] -= 1
        if old[entry] < 0:
            added.append((line, entry))
    return added[::-1]


def _starts_major_version(start: str, end: str) -> bool:
    """As from 1.4.2 to 2.0.0. Version 1.0.0 often only declares a project stable."""
    old, new = (split_tag(name) if "." in name else None for name in (start, end))
    if not (old and new):
        return False
    major, *rest = new[1].numbers
    return 0 < old[1].numbers[0] < major and not any(rest)


def _copies(rows: dict[str, _Row], theirs: Iterable[_Row]) -> set[str]:
    """The commits that the other branch has too, by their patch, a trailer or their date."""
    identities, names = set(), set()
    for row in theirs:
        identities.add(row.identity)
        names.update([row.sha[:7], *_PICKED.findall(row.message)])
    return {
        sha
        for sha, row in rows.items()
        if row.mark == "="
        or row.identity in identities
        or names.intersection([sha[:7], *_PICKED.findall(row.message)])
    }


def _with_branches(commits: set[str], order: dict[str, list[str]]) -> set[str]:
    """These commits, and all that the merges among them brought."""
    for sha in reversed(order):
        if sha in commits:
            commits.update(order[sha])
    return commits


def _oldest_first(tip: str, parents: dict[str, list[str]]) -> Iterator[tuple[str, list[str]]]:
    """Each commit after its parents, whatever the clocks said, with the branch that it merged."""
    line: list[str] = []  # The commits that no merge has yet claimed.
    seen: set[str] = set()
    branch_starts: dict[str, int] = {}
    stack = [("enter", tip)]
    while stack:
        step, sha = stack.pop()
        if step == "leave":
            yield sha, line[branch_starts[sha] :]
            line[branch_starts[sha] :] = [sha]
        elif step == "branch":
            branch_starts[sha] = len(line)
        elif sha in parents and sha not in seen:
            seen.add(sha)
            visits = [("enter", parent) for parent in parents[sha]]
            stack += [("leave", sha), *visits[:0:-1], ("branch", sha), *visits[:1]]
