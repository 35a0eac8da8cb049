"""Where models' work meets the evidence. A model suggests; only code writes the notes.

So whatever a model replies, it cannot drop a change, lower a flag, or add an id or a link.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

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
    escape,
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
        line = bullet(change, remote, _vetted(said.titles.get(change.id), change.title, change))
        headings = []
        if change.breaking or change.id in said.breaking:
            headings.append(BREAKING)
            draft[BREAKING].append(line if change.breaking else f"{line}. {BY_A_MODEL}")
            if step := _vetted(said.steps.get(change.id), change.advice, change):
                draft[MIGRATION].append(bullet(change, remote, step))
        if change.security or change.id in said.security:
            headings.append(SECURITY)
            draft[SECURITY].append(_with_reason(line, change))
        if not headings:
            draft[change.section].append(line)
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


def _vetted(suggested: str | None, own: str, change: Change) -> str:
    """A model's words for a change if they pass, and else the commit's own."""
    if not suggested or max(len(suggested), len(own)) > LONGEST_TEXT:
        return own
    if suggested.casefold() == own.casefold():
        return suggested
    message = change.commit.message.casefold()
    on_topic = any(word in message for word in _WORD.findall(suggested.casefold()))
    # "Issue 99" and "since 3.0" are inventions too, though no id.
    new_numbers = {*_NUMBER.findall(suggested)} - {*_NUMBER.findall(message)}
    invented = Known(Release("", "", "", (change.commit,))).invented(suggested)
    return suggested if on_topic and not new_numbers and not invented else own


def _with_reason(line: str, change: Change) -> str:
    if not change.security:
        return f"{line}. {BY_A_MODEL}"
    return (
        line if change.security in change.commit.subject else f"{line}. {escape(change.security)}"
    )
