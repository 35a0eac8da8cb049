"""The two ends of lesson 12: choosing a range, and keeping its notes."""

import hashlib
import re
from pathlib import Path

from helpers.errors import CourseError
from helpers.releases.git import Release, Repository
from helpers.releases.samples import sample


def choose_release(
    path: str | Path | None, start: str | None = None, end: str | None = None
) -> Release:
    """The sample if there is no repository, and the two latest tags if none are named."""
    if not path:
        return sample()
    repository = Repository(path)
    if not start:
        tags = repository.tags()
        end = end or (tags[-1] if tags else None)
        if end not in tags[1:]:
            raise CourseError(
                f"Name both ends of the range: {path} has no earlier tag to start at."
            )
        start = tags[tags.index(end) - 1]
    return repository.release(start, end or "HEAD")


def save(markdown: str, release: Release, folder: str | Path = "release_notes") -> Path:
    """Other notes get another name, and a file that you have edited is never written over."""
    name = re.sub(r"[^\w.]+", "-", f"{release.project} {release.end}")
    file = Path(folder, f"{name}-{hashlib.sha256(markdown.encode()).hexdigest()[:6]}.md")
    file.parent.mkdir(exist_ok=True)
    if not file.exists():
        file.write_text(markdown, encoding="utf-8", newline="\n")
    return file
