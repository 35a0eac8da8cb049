"""The names that the lessons use, as `releases.sample()`."""

from helpers.releases import contest, roles
from helpers.releases.capstone import (
    Suggestions,
    details_of,
    invented,
    lines_in,
    steps_of,
    titles_of,
)
from helpers.releases.drafts import mended, problems_in, trimmed
from helpers.releases.evidence import Change, Evidence, examine
from helpers.releases.git import Commit, FileChange, Release
from helpers.releases.graph import (
    LIMITS,
    breaking_check,
    build_graph,
    changelog,
    editor,
    is_breaking,
    migration_guide,
    seconds_for,
)
from helpers.releases.identifiers import Known
from helpers.releases.markdown import sections
from helpers.releases.own_repo import choose_release, write_file
from helpers.releases.project_files import changelog_entries, runtime_raised
from helpers.releases.prompt import release_in, task_for, to_prompt
from helpers.releases.publishing import release_notes, show_progress
from helpers.releases.samples import SAMPLES, sample, score_sample
from helpers.releases.swarm import CARRY, build_swarm, ending_with_editor, swarm_of, team
from helpers.releases.workflow import Workflows
from helpers.releases.workflow_trials import Trial, run_unguarded

__all__ = [
    "CARRY",
    "LIMITS",
    "SAMPLES",
    "Change",
    "Commit",
    "Evidence",
    "FileChange",
    "Known",
    "Release",
    "Suggestions",
    "Trial",
    "Workflows",
    "breaking_check",
    "build_graph",
    "build_swarm",
    "changelog",
    "changelog_entries",
    "choose_release",
    "contest",
    "details_of",
    "editor",
    "ending_with_editor",
    "examine",
    "invented",
    "is_breaking",
    "lines_in",
    "mended",
    "migration_guide",
    "problems_in",
    "release_in",
    "release_notes",
    "roles",
    "run_unguarded",
    "runtime_raised",
    "sample",
    "score_sample",
    "seconds_for",
    "sections",
    "show_progress",
    "steps_of",
    "swarm_of",
    "task_for",
    "team",
    "titles_of",
    "to_prompt",
    "trimmed",
    "write_file",
]
