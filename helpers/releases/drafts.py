"""Parts of the notes: drafting them from commits, putting them together, and checking them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from helpers.errors import CourseError
from helpers.releases.evidence import Change, Evidence, examine
from helpers.releases.git import Commit, Release
from helpers.releases.identifiers import Known, references_in
from helpers.releases.markdown import (
    BREAKING,
    MIGRATION,
    NO_EVIDENCE,
    SECTIONS,
    SECURITY,
    announced,
    bullet,
    denies,
    escape,
    section_named,
    sections,
    unescape,
)
from helpers.releases.prompt import commits_in, to_prompt
from helpers.releases.wording import OTHER

Draft = dict[str, list[str]]  # The lines under each heading.

_MISSING = re.compile(r"^Missing under '(.+?)': (- .*)$", re.MULTILINE)
_WORD = re.compile(r"\w{4,}")
_INVENTED = re.compile(r"^Not in the history: (.+)$", re.MULTILINE)


@dataclass(frozen=True)
class PipelineRun:
    """What each pipeline's `write_notes(release, model)` returns."""

    markdown: str
    path: tuple[str, ...]  # The nodes that ran, in order.
    failure: str = ""  # Why the models wrote no notes, if these are a fallback.


def trimmed(release: Release) -> Release:
    """Only the lines that matter: what was written about each change that users will notice."""
    words: dict[str, list[str]] = {}
    sent: set[tuple[str, str]] = set()
    for change in examine(release.commits).changes:  # One commit may make several, which overlap.
        lines = [line for line in change.commit.words.split("\n") if (change.id, line) not in sent]
        words.setdefault(change.id, []).extend(lines)
        sent.update((change.id, line) for line in lines)
    parted = ((id, *"\n".join(lines).partition("\n")) for id, lines in words.items())
    commits = (Commit(id, subject, body.strip()) for id, subject, _, body in parted)
    return replace(release, commits=tuple(commits), remote=None)


def draft_of(evidence: Evidence, remote: str | None) -> Draft:
    """All six sections, some of them empty."""
    draft: Draft = {heading: [] for heading in SECTIONS}
    for change in evidence.changes:
        line = bullet(change, remote)
        if change.breaking:
            draft[BREAKING].append(line)
            draft[MIGRATION].append(bullet(change, remote, change.breaking))
        if change.security:
            draft[SECURITY].append(line)
        if not (change.breaking or change.security):
            draft[change.section].append(line)
    return draft


def with_denials(draft: Draft) -> Draft:
    """Say so where the history holds no evidence. Only for an author who has seen all of it."""
    return draft | {head: [denial] for head, denial in NO_EVIDENCE.items() if not draft.get(head)}


def as_markdown(draft: Draft) -> str:
    headings = dict.fromkeys([*SECTIONS, *draft])
    return "\n\n".join(f"## {h}\n\n" + "\n".join(draft[h]) for h in headings if draft.get(h))


def notes_by_rule(release: Release) -> str:
    draft = with_denials(draft_of(examine(release.commits), release.remote))
    return f"# {escape(release.title)}\n\n{as_markdown(draft)}"


def cited(text: str, changes: Iterable[Change]) -> list[Change]:
    """A model often gives a change's issue number and leaves out its id, so either will do."""
    references = {*references_in(text)}
    return [c for c in changes if c.id in text or references.intersection(c.references)]


def accepted(reply: str, path: Iterable[str], release: Release) -> PipelineRun:
    """A pipeline's last reply, if it is notes on this release. They may still be poor ones."""
    found = sections(unescape(reply))
    listed = "\n".join(line for head in found if head for line in (head, *found[head]))
    shown = examine(commits_in(to_prompt(release))).changes  # A model is told no more than this.
    if not listed or (shown and not _mentions_any(listed, shown)):
        lacks = "mentions none of the release's changes" if listed else "has no headings"
        raise CourseError(f"The last reply is not release notes: it {lacks}.")
    return PipelineRun(reply, tuple(path))


def _mentions_any(text: str, changes: Sequence[Change]) -> bool:
    """By citing one, or by using most of the words in its title."""
    words = {*_WORD.findall(text.casefold())}
    titles = ({*_WORD.findall(change.title.casefold())} for change in changes)
    return bool(cited(text, changes)) or any(2 * len(words & each) > len(each) for each in titles)


def assemble(passages: Iterable[str]) -> Draft:
    """Every bullet that stands under a heading, once, corrected as `problems_in` asks."""
    found: dict[str, dict[str, None]] = {}
    invented: list[str] = []
    for passage in passages:
        invented += _INVENTED.findall(passage)
        pairs = [(head, line) for head, lines in sections(passage).items() for line in lines]
        for heading, line in pairs + _MISSING.findall(passage):
            if heading and (line.startswith("- ") or line in NO_EVIDENCE.values()):
                found.setdefault(heading, {})[line] = None
    draft: Draft = {}
    for heading, lines in found.items():
        kept = [line for line in lines if not any(_cites(line, each) for each in invented)]
        draft[heading] = [line for line in kept if line.startswith("- ")] or kept
    return draft


def _cites(line: str, name: str) -> bool:
    return bool(re.search(rf"{re.escape(name)}(?!\w)", unescape(line)))


def problems_in(notes: str, release: Release) -> list[str]:
    """What code can check: no breaking change or security fix is missing, and no id is made up."""
    problems = [f"Not in the history: {each}" for each in Known(release).invented(unescape(notes))]
    return problems + [f"Missing under '{head}': {line}" for head, line in _missing(notes, release)]


def mended(notes: str, release: Release) -> str:
    """The notes with those problems put right, by code."""
    known = Known(release)
    draft: Draft = defaultdict(list)
    for heading, lines in sections(notes).items():
        name = section_named(heading) or heading
        kept = draft[name if name and not known.invented(unescape(name)) else OTHER]
        kept += (line for line in lines if not known.invented(unescape(line)))
    for heading, line in _missing(as_markdown(draft), release):
        draft[heading] = [*(each for each in draft[heading] if not denies(each)), line]
    return f"# {escape(release.title)}\n\n{as_markdown(draft)}"


def _missing(notes: str, release: Release) -> Iterator[tuple[str, str]]:
    """The heading and the bullet of each flag that the commits declare and the notes lack."""
    evidence = examine(release.commits)
    for heading, changes in ((BREAKING, evidence.breaking), (SECURITY, evidence.security)):
        listed = cited(announced(notes, heading), changes)
        yield from ((heading, bullet(c, release.remote)) for c in changes if c not in listed)
