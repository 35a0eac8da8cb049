"""Release notes: the names that the lessons use, as `releases.sample()`."""

from helpers.releases import roles
from helpers.releases.drafts import problems_in
from helpers.releases.evidence import Change, Evidence, examine
from helpers.releases.git import Commit, FileChange, Release
from helpers.releases.graph import (
    LIMITS,
    Verdict,
    breaking_check,
    changelog,
    editor,
    is_breaking,
    migration_guide,
    seconds_for,
)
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
from helpers.releases.prompt import commits_in, release_in, task_for, to_prompt
from helpers.releases.samples import SAMPLES, Expected, Score, expected, sample, score, score_sample
from helpers.releases.workflow import Workflows
from helpers.releases.workflow_trials import Trial, run_unguarded

__all__ = [
    "BREAKING",
    "LIMITS",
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
    "Trial",
    "Verdict",
    "Workflows",
    "breaking_check",
    "bullet",
    "changelog",
    "commits_in",
    "editor",
    "escape",
    "examine",
    "expected",
    "is_breaking",
    "link",
    "migration_guide",
    "problems_in",
    "release_in",
    "roles",
    "run_unguarded",
    "sample",
    "score",
    "score_sample",
    "seconds_for",
    "sections",
    "task_for",
    "to_prompt",
]
