"""A release and its commits, whether they come from the samples or from git."""

from dataclasses import dataclass
from typing import NamedTuple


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
