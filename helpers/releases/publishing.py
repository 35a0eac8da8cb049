"""Finished notes for a range of any length, by the capstone or by an all-agent pipeline."""

import getpass
import hashlib
import importlib
import os
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from textwrap import indent

from strands.models import Model
from strands.types.exceptions import MaxTokensReachedException

from helpers import kit
from helpers.errors import CourseError
from helpers.models.settings import PROVIDERS, chosen_model
from helpers.models.switch import CourseModel
from helpers.releases import capstone, markdown
from helpers.releases.capstone import LONGEST_TEXT, Suggestions
from helpers.releases.drafts import Draft, PipelineRun, as_markdown, cited, trimmed, with_denials
from helpers.releases.evidence import Change, Evidence, examine
from helpers.releases.git import Commit, Release
from helpers.releases.graph import LIMITS
from helpers.releases.markdown import BREAKING, MIGRATION, SECURITY, bullet, escape
from helpers.releases.prompt import commit_text

SECOND_LOOK, UNJUDGED = "Worth a second look", "Not judged"
BY_A_MODEL = "A model's judgement; no rule confirms it."
CUT = "A reply was cut at the token limit, so it was not used. Raise COURSE_MAX_TOKENS."
_FLAGS = {"breaking": "breaking change", "security": "security fix"}
MOST_ITEMS = 150  # A line for each has to fit in one reply.
_SMALLEST_CONTEXT = 4_096  # Ollama's default, assumed of a model that states none.

_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_CITED = re.compile(r"\s*[-*] (?P<text>.+) \((?:[^()]*[ ,])?`?(?P<id>[0-9a-f]{7,64})`?\)\.?\s*")


@dataclass(frozen=True)
class Batch:
    changes: Sequence[Change]
    ask: Callable[[Sequence[Change]], Suggestions]  # Runs the models on these, or some of them.

    def halves(self) -> list[Batch]:
        middle = len(self.changes) // 2
        return [Batch(part, self.ask) for part in (self.changes[:middle], self.changes[middle:])]


@dataclass(frozen=True)
class Notes:
    markdown: str
    breaking: bool
    security: bool
    advisories: list[str]
    second_look: dict[str, list[str]]  # The ids that only a model has flagged, by flag.
    left_out: dict[str, str]  # The reason for each commit that is not listed, by id.
    stopped: str | None  # Why the models stopped part of the way through, if they did.

    def _repr_markdown_(self) -> str:
        # Without these classes Jupyter reads two dollar signs as mathematics, escaped or not.
        quoted = indent(self.markdown, "> ", lambda line: True)
        return f'<div class="tex2jax_ignore mathjax_ignore">\n\n{quoted}\n</div>'

    def __repr__(self) -> str:
        return f"<Notes: {self.markdown.splitlines()[0].removeprefix('# ')}>"


def release_notes(
    release: Release,
    model: Model,
    pattern: str = "capstone",
    progress: Callable[[Sequence[Batch]], Iterable[Batch]] = iter,
) -> Notes:
    """`progress` wraps the list of batches, as `tqdm` does.

    A real model's replies are kept until a run finishes, so a rerun pays only for what is left.
    """
    kept = _file_for_replies(release, model, pattern)
    with kit.Meter() as meter:
        notes = _write(release, kit.recorded(model, kept) if kept else model, pattern, progress)
    # Replies that led a pipeline astray would only do so again.
    if kept and (not notes.stopped or _every_call_answered(meter)):
        kept.unlink(missing_ok=True)
    return notes


def show_progress(batches: Sequence[Batch]) -> Iterator[Batch]:
    """A line for each batch. It holds no times, so a notebook can store it."""
    for number, batch in enumerate(batches, 1):
        print(f"Batch {number} of {len(batches)}: {len(batch.changes)} changes")
        yield batch


def write_notes(release: Release, model: Model) -> PipelineRun:
    """The capstone, in the form that lesson 06's contest takes."""
    return PipelineRun(release_notes(release, model).markdown, path=())


def _file_for_replies(release: Release, model: Model, pattern: str) -> Path | None:
    """None where replies cost nothing, or the temporary folder of this name is somebody else's."""
    if not (isinstance(model, CourseModel) and chosen_model().startswith(PROVIDERS)):
        return None
    user = os.getuid() if os.name == "posix" else getpass.getuser()
    folder = Path(tempfile.gettempdir(), f"strands-patterns-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    run = repr((chosen_model(), pattern, release.title, release.commits[:1]))
    is_ours = os.name != "posix" or folder.lstat().st_uid == user
    return folder / f"{hashlib.sha256(run.encode()).hexdigest()[:16]}.jsonl" if is_ours else None


def _write(
    release: Release,
    model: Model,
    pattern: str,
    progress: Callable[[Sequence[Batch]], Iterable[Batch]],
) -> Notes:
    # The whole range is examined at once, so a revert is found however far it is from its target.
    evidence = examine(release.commits)
    draft: Draft = defaultdict(list)
    second_look: dict[str, list[str]] = {flag: [] for flag in _FLAGS}
    stopped = None
    for batch, said, why in _replies(progress(_batches(release, evidence, model, pattern))):
        stopped = why
        for change in batch.changes:
            for heading, line in _lines(change, said, release.remote):
                draft[heading].append(line)
        for flag, what in _FLAGS.items():
            keys = said.flagged(flag)
            for change in (c for c in batch.changes if c.key in keys and not getattr(c, flag)):
                second_look[flag].append(change.id)
                reason = f"May be a {what}. {BY_A_MODEL}"
                draft[SECOND_LOOK].append(bullet(change, release.remote, reason=reason))
        if not said.judgement and not all(change.flagged for change in batch.changes):
            span = f"{batch.changes[0].id} to {batch.changes[-1].id}"
            draft[UNJUDGED].append(
                f"- The model gave no verdict on {span}, so only rules read them."
            )
    breaking, security = BREAKING in draft, SECURITY in draft
    if breaking and MIGRATION not in draft:
        draft[MIGRATION] = ["The commit messages do not say what to change."]
    body = as_markdown(_with_silences(draft, evidence))
    text = f"# {escape(release.title)}\n\n{body}\n\n{_account(release, evidence)}\n"
    flags = breaking, security, evidence.advisories, second_look
    return Notes(text, *flags, evidence.left_out, stopped)


def _replies(batches: Iterable[Batch]) -> Iterator[tuple[Batch, Suggestions, str | None]]:
    """What the models suggest for each batch, and why they have stopped, if they have.

    A batch whose reply is cut gets one more try, in halves. That helps if the reply was too long,
    and also if the model was repeating itself, which the same request would only do again.
    """
    stopped = None
    for number, whole in enumerate(batches):
        waiting = [whole]
        while waiting:
            batch, said = waiting.pop(0), Suggestions()
            if not stopped:
                said, stopped = _ask(batch, is_first=not number)
                if stopped == CUT and batch is whole and len(batch.changes) > 1:
                    waiting, stopped = batch.halves(), None
                    continue
            yield batch, said, stopped


def _ask(batch: Batch, is_first: bool) -> tuple[Suggestions, str | None]:
    """What the models suggest, and why they cannot go on, if they cannot."""
    said, failure = Suggestions(), None
    with kit.Meter() as meter:
        try:
            said = batch.ask(batch.changes)
        except (CourseError, kit.CapReached, kit.RecordingError) as error:
            # A Swarm or a tool swallows the spending cap's error, and then fails more vaguely.
            failure = next(iter(meter.problems), error)
    # A pipeline may have passed the cut text on, so nothing of this batch is trusted.
    if any(call.cut for call in meter.calls):
        return Suggestions(), CUT
    if failure and is_first and not _every_call_answered(meter):  # Most likely a wrong setting.
        raise CourseError(str(failure)) from failure
    return said, str(failure) if failure else None


def _every_call_answered(meter: kit.Meter) -> bool:
    broken = meter.problems or any(call.error or call.cut for call in meter.calls)
    return bool(meter.calls) and not broken


def _lines(change: Change, said: Suggestions, remote: str | None) -> Iterator[tuple[str, str]]:
    """A change's lines, each with its heading."""
    title = _reworded(change.title, said.titles.get(change.key))
    if change.breaking:
        yield BREAKING, bullet(change, remote, title)
        steps = change.steps
        if len(steps) < 2:  # One line from a model cannot stand for several steps.
            steps = [_reworded("".join(steps), said.steps.get(change.key))]
        yield from ((MIGRATION, bullet(change, remote, step)) for step in steps if step)
    if change.security:
        repeats = change.security in f"{change.commit.subject} {change.title}"
        more = change.security.removeprefix(change.title).lstrip(".: ")
        yield SECURITY, bullet(change, remote, title, "" if repeats else more)
    if not change.flagged:
        yield change.section, bullet(change, remote, title)


def _reworded(own: str, suggested: str | None) -> str:
    """A model sees only the start of a very long text, so it cannot reword that."""
    return suggested if suggested and max(len(own), len(suggested)) <= LONGEST_TEXT else own


def _with_silences(draft: Draft, evidence: Evidence) -> Draft:
    """Never claim that there is no evidence while a commit that was left out may hold some."""
    silences = {}
    for heading, flag in ((BREAKING, "breaking"), (SECURITY, "security")):
        if ids := ", ".join(each.id for each in evidence.doubts if getattr(each, flag)):
            silences[heading] = [
                f"None among the listed changes. Left out, but speaking of one: {ids}."
            ]
    return with_denials(silences | draft)


def _account(release: Release, evidence: Evidence) -> str:
    """Where every commit went."""
    listed = len({change.id for change in evidence.changes})
    reasons = Counter(evidence.left_out.values())
    account = f"## Commits\n\nListed above: {listed:,} of {listed + reasons.total():,}."
    counts = "; ".join(f"{reason} ({count:,})" for reason, count in sorted(reasons.items()))
    return " ".join(filter(None, (account, counts and f"Left out: {counts}.", release.caveat)))


def _batches(release: Release, evidence: Evidence, model: Model, pattern: str) -> list[Batch]:
    # Characters for one prompt's data: at two to a token, half of the context is left free.
    room = min(model.context_window_limit or _SMALLEST_CONTEXT, 60_000)
    if pattern == "capstone":
        return [
            Batch(changes, partial(_ask_capstone, model))
            for changes in _split(evidence.changes, capstone.prompt_size, room)
        ]
    by_id = defaultdict(list)
    for change in evidence.changes:
        by_id[change.id].append(change)
    room //= 2  # An editor is sent the commits and the drafts.
    flagged = {change.id for change in evidence.changes if change.flagged}
    # A small model copies out every step of a squashed branch, so it gets only the start.
    brief = (
        commit if commit.id in flagged else replace(commit, body=commit.body[: capstone.EXCERPT])
        for commit in trimmed(release).commits
    )
    cut = (_cut(commit, room // 3) for commit in brief)
    batches = []
    for commits in _split(cut, lambda commit: len(commit_text(commit)), room):
        changes = [change for commit in commits for change in by_id[commit.id]]
        part = replace(release, commits=tuple(commits), remote=None)
        batches.append(Batch(changes, partial(_ask_pipeline, pattern, part, model)))
    return batches


def _split[Item](items: Iterable[Item], size: Callable[[Item], int], room: int) -> list[list[Item]]:
    """Every item once, in order. Only an item that is too big by itself overfills a batch."""
    batches: list[list[Item]] = []
    free = 0
    for item in items:
        needed = size(item)
        if not batches or needed > free or len(batches[-1]) == MOST_ITEMS:
            batches.append([])
            free = room
        batches[-1].append(item)
        free -= needed
    return batches


def _cut(commit: Commit, length: int) -> Commit:
    """The rules have read all of a long message, so a model can do with its start."""
    lines = commit.body[:length].splitlines()[: length // 10]
    return replace(commit, subject=commit.subject[:length], body="\n".join(lines))


def _ask_capstone(model: Model, changes: Sequence[Change]) -> Suggestions:
    graph = capstone.build_capstone(changes, model)
    try:
        graph("Write the release notes.", limits=LIMITS)
    except CourseError, kit.ModelError:
        raise
    except MaxTokensReachedException:
        return Suggestions()  # The meter has seen it.
    except Exception as error:
        raise CourseError(f"The capstone wrote no notes: {error}") from error
    if "check" in graph.state.results:
        return kit.verdict_of(graph.state, "check", Suggestions)
    return capstone.check_replies(graph.state, changes)  # The judge used up its attempts.


def _ask_pipeline(
    pattern: str, release: Release, model: Model, changes: Sequence[Change]
) -> Suggestions:
    """Read the notes that an all-agent pipeline writes as suggestions, like the capstone's."""
    ids = {change.id for change in changes}
    part = replace(release, commits=tuple(each for each in release.commits if each.id in ids))
    written = importlib.import_module(f"helpers.releases.{pattern}").write_notes(part, model)
    return suggestions_in(written.markdown, changes)


def suggestions_in(notes: str, changes: Sequence[Change]) -> Suggestions:
    titles: dict[str, str] = {}
    steps: dict[str, str] = {}
    for heading, lines in markdown.sections(notes).items():
        found = steps if markdown.section_named(heading) == MIGRATION else titles
        for line in lines:
            parts = _CITED.fullmatch(_LINK.sub(r"\1", line))
            if parts and not markdown.denies(parts["text"]):
                found[parts["id"]] = markdown.unescape(parts["text"])
    several = {change.id for change in changes if change.part}  # An id cannot tell these apart.
    changes = [change for change in changes if change.id not in several]
    claims = "\n".join(line for line in notes.splitlines() if not markdown.denies(line))
    return Suggestions(
        titles=capstone.supported(titles, changes),
        steps=capstone.supported(steps, changes),
        judgement={
            flag: [change.key for change in cited(markdown.announced(claims, heading), changes)]
            for flag, heading in (("breaking", BREAKING), ("security", SECURITY))
        },
    )
