"""The two ends of lesson 12: choosing a range, and keeping its notes."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

from helpers.errors import CourseError
from helpers.releases.git import Release, Repository
from helpers.releases.project_files import split_tag
from helpers.releases.samples import sample


def choose_release(
    path: str | Path | None, start: str | None = None, end: str | None = None
) -> Release:
    """The sample if there is no repository, and the latest release if no tags are named."""
    if not path:
        return sample()
    repository = Repository(path)
    end = end or ("HEAD" if start else _latest_tag(repository))
    return repository.release(start or _tag_before(repository, end), end)


def _latest_tag(repository: Repository) -> str:
    """The highest version of the series last tagged, or of the package's own if it has one."""
    if not (tags := repository.tags()):
        raise CourseError(f"Name both ends of the range: {repository.path} has no tags.")
    versions = {tag: split for tag in tags if (split := split_tag(tag))}
    series = [name for name, _ in versions.values()]
    own = [name for name in series if name[:-1].rpartition("/")[2] == repository.folder.name]
    candidates = [tag for tag in versions if versions[tag][0] == (own or series)[-1]]
    return max(candidates, key=versions.__getitem__, default=tags[-1])


def _tag_before(repository: Repository, end: str) -> str:
    """The next lower version of a tag's series, or else the nearest tag in its history."""
    commit, tags = repository.resolve(end), repository.tags()
    lower = {}
    if end in tags and (this := split_tag(end)):
        series, version = this
        for tag in tags:
            name, other = split_tag(tag) or this
            if name == series and other < version and other.final >= version.final:
                lower[other] = tag
    if before := lower[max(lower)] if lower else repository.nearest_tag(f"{commit}^"):
        return before
    raise CourseError(f"Name both ends of the range: {end} has no earlier tag to start at.")


def write_file(markdown: str, release: Release, folder: str | Path = "release_notes") -> Path:
    """A file that holds exactly these notes. No other, such as one you edited, is written over."""
    content = markdown.encode()
    digest = hashlib.sha256(content).hexdigest()[:6]
    name = re.sub(r"[^\w.]+", "-", f"{release.project} {release.end} {digest}")
    Path(folder).mkdir(parents=True, exist_ok=True)
    file, number = Path(folder, f"{name}.md"), 1
    while True:
        with suppress(FileExistsError), file.open("xb") as new:
            new.write(content)
        if file.read_bytes() == content:
            return file
        number += 1
        file = Path(folder, f"{name}-{number}.md")
