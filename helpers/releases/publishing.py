"""Finished notes for a range of any length, by the capstone or by an all-agent pipeline."""

import importlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from strands.models import Model

from helpers.errors import CourseError
from helpers.releases import capstone
from helpers.releases.batches import in_batches, room_in
from helpers.releases.checked import checked_draft, suggestions_in
from helpers.releases.digests import digest_size
from helpers.releases.drafts import Draft, PipelineRun, as_markdown, with_denials
from helpers.releases.evidence import Change, Evidence, examine
from helpers.releases.git import Commit, Release
from helpers.releases.markdown import BREAKING, MIGRATION, SECURITY, escape, sections
from helpers.releases.prompt import commit_text


@dataclass(frozen=True)
class Batch:
    changes: Sequence[Change]
    write: Callable[[], str]  # Runs the models, and returns the notes' sections for these changes.


@dataclass(frozen=True)
class Notes:
    markdown: str
    breaking: bool
    security: bool
    advisories: list[str]
    left_out: dict[str, str]  # The reason for each commit that is not listed, by id.
    stopped: str | None  # Why the models stopped part of the way through, if they did.


def release_notes(
    release: Release,
    model: Model,
    pattern: str = "capstone",
    progress: Callable[[Sequence[Batch]], Iterable[Batch]] = iter,
) -> Notes:
    """`progress` wraps the list of batches, as `tqdm` does."""
    # The whole range is examined at once, so a revert is found however far it is from its target.
    evidence = examine(release.commits)
    draft: Draft = {}
    stopped = None
    for batch in progress(_batches(release, evidence, model, pattern)):
        try:
            part = None if stopped else batch.write()
        except CourseError as error:
            if not draft:
                raise
            part, stopped = None, str(error)  # Keep what has been paid for.
        if part is None:
            part = capstone.checked_notes(batch.changes, release.remote, prompt="")
        for heading, lines in sections(part).items():
            draft.setdefault(heading, []).extend(lines)
    breaking, security = BREAKING in draft, SECURITY in draft
    if breaking and MIGRATION not in draft:
        draft[MIGRATION] = ["The commit messages do not say what to change."]
    parts = (
        f"# {escape(release.title)}",
        as_markdown(_with_silences(draft, evidence)),
        _account(release, evidence),
    )
    markdown = "\n\n".join(parts) + "\n"
    return Notes(markdown, breaking, security, evidence.advisories, evidence.left_out, stopped)


def show_progress(batches: Sequence[Batch]) -> Iterator[Batch]:
    """A line for each batch. It holds no times, so a notebook can store it."""
    for number, batch in enumerate(batches, 1):
        print(f"Batch {number} of {len(batches)}: {len(batch.changes)} changes")
        yield batch


def write_notes(release: Release, model: Model) -> PipelineRun:
    """The capstone, in the form that lesson 06's contest takes."""
    return PipelineRun(release_notes(release, model).markdown, path=())


def _batches(release: Release, evidence: Evidence, model: Model, pattern: str) -> list[Batch]:
    if pattern == "capstone":
        return [
            Batch(changes, partial(capstone.write_part, changes, release, model))
            for changes in in_batches(evidence.changes, digest_size, room_in(model))
        ]
    pipeline = importlib.import_module(f"helpers.releases.{pattern}")
    by_id = defaultdict(list)
    for change in evidence.changes:
        by_id[change.id].append(change)

    def batch_of(commits: list[Commit]) -> Batch:
        changes = [change for commit in commits for change in by_id[commit.id]]

        def write() -> str:
            written = pipeline.write_notes(replace(release, commits=tuple(commits)), model).markdown
            return as_markdown(checked_draft(changes, suggestions_in(written), release.remote))

        return Batch(changes, write)

    room = room_in(model) // 2  # An editor is sent the commits and the drafts.
    cut = (_cut(commit, room // 3) for commit in release.commits)
    return [*map(batch_of, in_batches(cut, lambda commit: len(commit_text(commit)), room))]


def _cut(commit: Commit, length: int) -> Commit:
    """The rules have read all of a long message, so a model can do with its start."""
    lines = commit.body[:length].splitlines()[: length // 10]
    return replace(commit, subject=commit.subject[:length], body="\n".join(lines))


def _with_silences(draft: Draft, evidence: Evidence) -> Draft:
    """Never claim that there is no evidence while a commit that was left out may hold some."""
    silences = {}
    for heading, flag in ((BREAKING, "breaking"), (SECURITY, "security")):
        if ids := ", ".join(each.id for each in evidence.doubts if getattr(each, flag)):
            silences[heading] = [
                f"None among the listed changes. Left out, but worth reading: {ids}."
            ]
    return with_denials(silences | draft)


def _account(release: Release, evidence: Evidence) -> str:
    """Where every commit went."""
    listed, reasons = (
        len({change.id for change in evidence.changes}),
        Counter(evidence.left_out.values()),
    )
    account = f"## Commits\n\nListed above: {listed:,} of {listed + reasons.total():,}."
    counts = "; ".join(f"{reason} ({count:,})" for reason, count in sorted(reasons.items()))
    return " ".join(filter(None, (account, counts and f"Left out: {counts}.", release.caveat)))
