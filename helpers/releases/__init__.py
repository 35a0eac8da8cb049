"""Release notes: the names that the lessons use, as `releases.sample()`.

Each is imported when first used, so that git can be read before the SDK has loaded.
"""

lazy from helpers.releases import contest, roles
lazy from helpers.releases.capstone import (
    Suggestions,
    details_of,
    invented,
    lines_in,
    steps_of,
    titles_of,
)
lazy from helpers.releases.drafts import mended, problems_in, trimmed
lazy from helpers.releases.evidence import Change, Evidence, examine
lazy from helpers.releases.git import Commit, FileChange, Release
lazy from helpers.releases.graph import (
    LIMITS,
    breaking_check,
    build_graph,
    changelog,
    editor,
    is_breaking,
    migration_guide,
    seconds_for,
)
lazy from helpers.releases.identifiers import Known
lazy from helpers.releases.markdown import sections
lazy from helpers.releases.own_repo import choose_release, write_file
lazy from helpers.releases.project_files import changelog_entries, runtime_raised
lazy from helpers.releases.prompt import release_in, task_for, to_prompt
lazy from helpers.releases.publishing import release_notes, show_progress
lazy from helpers.releases.samples import SAMPLES, sample, score_sample
lazy from helpers.releases.swarm import CARRY, build_swarm, ending_with_editor, swarm_of, team
lazy from helpers.releases.workflow import Workflows
lazy from helpers.releases.workflow_trials import Trial, run_unguarded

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
