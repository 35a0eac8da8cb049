"""Parts of the notes: drafting them from commits, putting them together, and checking them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from helpers.errors import CourseError
from helpers.releases.evidence import Evidence, examine
from helpers.releases.git import Release
from helpers.releases.identifiers import Known, references_in
from helpers.releases.markdown import (
    BREAKING,
    MIGRATION,
    NO_EVIDENCE,
    SECTIONS,
    SECURITY,
    announced,
    bullet,
    escape,
    section_named,
    sections,
    unescape,
)
from helpers.releases.prompt import commits_in, to_prompt

Draft = dict[str, list[str]]  # The lines under each heading.

_MISSING = re.compile(r"^Missing under '(.+?)': (- .*)$", re.MULTILINE)
_INVENTED = re.compile(r"^Not in the history: (.+)$", re.MULTILINE)


@dataclass(frozen=True)
class PipelineRun:
    """What each pipeline's `write_notes(release, model)` returns."""

    markdown: str
    path: tuple[str, ...]  # The nodes that ran, in order.
    failure: str = ""  # Why the models wrote no notes, if these are a fallback.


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


def accepted(reply: str, path: Iterable[str], release: Release) -> PipelineRun:
    """A pipeline's last reply, if it is notes on this release. They may still be poor ones."""
    found = sections(unescape(reply))
    listed = "\n".join(line for head in found if section_named(head) for line in found[head])
    shown = examine(commits_in(to_prompt(release))).changes  # A model is told no more than this.
    references = {*references_in(listed)}
    cites = any(c.id in listed or references.intersection(c.references) for c in shown)
    if not listed or (shown and not cites):
        lacks = "cites none of the release's changes" if listed else "has none of their sections"
        raise CourseError(f"The last reply is not release notes: it {lacks}.")
    return PipelineRun(reply, tuple(path))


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
    evidence = examine(release.commits)
    problems = [f"Not in the history: {each}" for each in Known(release).invented(unescape(notes))]
    for heading, changes in ((BREAKING, evidence.breaking), (SECURITY, evidence.security)):
        listed = announced(notes, heading)
        problems += [
            f"Missing under '{heading}': {bullet(change, release.remote)}"
            for change in changes
            if change.id not in listed
        ]
    return problems
