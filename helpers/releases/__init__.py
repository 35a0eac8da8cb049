"""Release notes: the sample history, the rules that read it, the score and the pipelines."""

from helpers.releases import skills
from helpers.releases.evidence import Change, Evidence, examine
from helpers.releases.git import Commit, FileChange, Release
from helpers.releases.markdown import (
    BREAKING,
    MIGRATION,
    NO_EVIDENCE,
    SECTIONS,
    SECURITY,
    bullet,
    escape,
    link,
    sections,
)
from helpers.releases.prompt import commits_in, release_in, to_prompt
from helpers.releases.samples import SAMPLES, sample
from helpers.releases.scoring import Expected, Score, expected, score, score_sample

__all__ = [
    "BREAKING",
    "MIGRATION",
    "NO_EVIDENCE",
    "SAMPLES",
    "SECTIONS",
    "SECURITY",
    "Change",
    "Commit",
    "Evidence",
    "Expected",
    "FileChange",
    "Release",
    "Score",
    "bullet",
    "commits_in",
    "escape",
    "examine",
    "expected",
    "link",
    "release_in",
    "sample",
    "score",
    "score_sample",
    "sections",
    "skills",
    "to_prompt",
]
