"""Where models' work meets the evidence. A model suggests; only code writes the notes.

So whatever a model replies, it cannot drop a change, lower a flag, or add an id or a link.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from helpers.releases.drafts import Draft
from helpers.releases.evidence import Change
from helpers.releases.git import Release
from helpers.releases.identifiers import Known
from helpers.releases.markdown import (
    BREAKING,
    MIGRATION,
    SECTIONS,
    SECURITY,
    bullet,
    denies,
    section_named,
    sections,
    unescape,
)

BY_A_MODEL = "A model's judgement; no rule confirms it."
LONGEST_TEXT = 1_000  # Characters of a title or a step that go to a model, or come back from it.

_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_CITED = re.compile(r"\s*[-*] (?P<text>.+) \((?:[^()]*[ ,])?`?(?P<id>[0-9a-f]{7,64})`?\)\.?\s*")
_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"\w{4}")  # By its first letters, so that "closes" matches "close".


@dataclass(frozen=True)
class Suggestions:
    """What models said, by commit id."""

    titles: Mapping[str, str] = field(default_factory=dict)
    steps: Mapping[str, str] = field(default_factory=dict)
    breaking: Collection[str] = ()
    security: Collection[str] = ()


def checked_draft(changes: Iterable[Change], said: Suggestions, remote: str | None) -> Draft:
    draft: Draft = {heading: [] for heading in SECTIONS}
    for change in changes:
        title = vetted(said.titles.get(change.key), change.title, change)
        breaks = change.breaking or change.key in said.breaking
        secures = change.security or change.key in said.security
        if breaks:
            draft[BREAKING].append(
                bullet(change, remote, title, BY_A_MODEL * (not change.breaking))
            )
            steps = change.steps
            if len(steps) < 2:  # One line from a model cannot stand for several steps.
                steps = [vetted(said.steps.get(change.key), "".join(steps), change)]
            draft[MIGRATION] += [bullet(change, remote, step) for step in steps if step]
        if secures:
            repeats = change.security in f"{change.commit.subject} {change.title}"
            reason = BY_A_MODEL if not change.security else "" if repeats else change.security
            draft[SECURITY].append(bullet(change, remote, title, reason))
        if not (breaks or secures):
            draft[change.section].append(bullet(change, remote, title))
    return draft


def suggestions_in(markdown: str) -> Suggestions:
    """Read the notes that an all-agent pipeline wrote as suggestions."""
    titles: dict[str, str] = {}
    under: dict[str | None, dict[str, str]] = {heading: {} for heading in (*SECTIONS, None)}
    for heading, lines in sections(markdown).items():
        section = section_named(heading)
        for line in lines:
            cited = _CITED.fullmatch(_LINK.sub(r"\1", line))
            if cited and not denies(cited["text"]):
                under[section][cited["id"]] = text = unescape(cited["text"])
                if section != MIGRATION:
                    titles[cited["id"]] = text
    return Suggestions(titles, under[MIGRATION], under[BREAKING], under[SECURITY])


def vetted(suggested: str | None, own: str, change: Change) -> str:
    """A model's words for a change if they pass, and else the commit's own."""
    if not suggested or max(len(suggested), len(own)) > LONGEST_TEXT:
        return own
    if suggested.casefold() == own.casefold():
        return suggested
    source = replace(change.commit, body=f"{change.commit.body}\n{change.body}")
    message = source.words.casefold()
    on_topic = any(word in message for word in _WORD.findall(suggested.casefold()))
    # "Issue 99" and "since 3.0" are inventions too, though no id.
    new_numbers = {*_NUMBER.findall(suggested)} - {*_NUMBER.findall(message)}
    invented = Known(Release("", "", "", (source,))).invented(suggested)
    return suggested if on_topic and not new_numbers and not invented else own
