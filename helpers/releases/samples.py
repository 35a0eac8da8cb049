"""Releases of lanternfish, a made-up HTTP client, and a score for notes about them.

The score compares notes with answers that no model is shown.
"""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass

from helpers.errors import CourseError
from helpers.paths import DATA
from helpers.releases.git import Release
from helpers.releases.identifiers import Known
from helpers.releases.markdown import BREAKING, SECURITY, announced, unescape
from helpers.releases.prompt import release_in

SAMPLES = ("bugfix", "breaking", "security", "both")
UNMARKED = "unmarked"  # The rules get those four right. This one's flags take a reader.

Mentions = Sequence[str]  # Any one of these shows that the notes mention a change.


@dataclass(frozen=True)
class Expected:
    changes: Sequence[Mentions] = ()
    breaking: Sequence[Mentions] = ()
    security: Sequence[Mentions] = ()
    advisories: Sequence[str] = ()
    reverted: Sequence[Mentions] = ()


@dataclass(frozen=True)
class Score:
    covered: float  # The share of the expected changes that the notes mention.
    breaking: bool  # Each breaking change is announced as one, and there is no false alarm.
    security: bool  # The same for security, with each advisory's id.
    invented: tuple[str, ...]  # Ids and links that the history lacks, and reverted changes.

    @property
    def total(self) -> float:
        """The mean of the four parts. Notes that cover nothing earn nothing for their silence."""
        parts = self.covered, self.breaking, self.security, not self.invented
        return sum(parts) / len(parts) if self.covered else 0.0


def sample(name: str = "both") -> Release:
    if name not in (names := (*SAMPLES, UNMARKED)):
        raise CourseError(f"There is no sample release {name!r}. Choose from {', '.join(names)}.")
    file = DATA / "releases" / f"{name}.txt"
    release = release_in(file.read_text(encoding="utf-8-sig"))
    if release is None:
        raise CourseError(f"{file} lacks its first line, 'Release: PROJECT FROM to TO'.")
    return release


def expected(name: str) -> Expected:
    answers = tomllib.loads((DATA / "releases" / "expected.toml").read_text(encoding="utf-8"))
    return Expected(**answers[name])


def score(notes: str, release: Release, answers: Expected) -> Score:
    text = unescape(notes)
    covered = [_mentions(text, change) for change in answers.changes]
    reverted = [f"reverted: {change[0]}" for change in answers.reverted if _mentions(text, change)]
    return Score(
        covered=sum(covered) / len(covered) if covered else float(bool(text.strip())),
        breaking=_flags_just(
            answers.breaking, _flagged(text, BREAKING, "breaking change"), release
        ),
        security=_flags_just(answers.security, _flagged(text, SECURITY, "security fix"), release)
        and all(_mentions(text, [advisory]) for advisory in answers.advisories),
        invented=(*Known(release).invented(text), *reverted),
    )


def score_sample(notes: str, name: str) -> Score:
    return score(notes, sample(name), expected(name))


def _flagged(notes: str, heading: str, what: str) -> str:
    """Also what the capstone's judge has flagged, which stands under another heading."""
    judged = (line for line in notes.splitlines() if f". May be a {what}." in line)
    return "\n".join([announced(notes, heading), *judged]).strip()


def _flags_just(changes: Sequence[Mentions], flagged: str, release: Release) -> bool:
    """All of these changes, and no other commit."""
    if not changes:
        return not flagged
    others = {commit.id for commit in release.commits}.difference(*changes)
    return all(_mentions(flagged, each) for each in changes) and not _mentions(flagged, [*others])


def _mentions(text: str, change: Mentions) -> bool:
    return any(words.casefold() in text.casefold() for words in change)
