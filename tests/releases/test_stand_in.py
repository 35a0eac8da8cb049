"""The stand-in's release-notes roles know only what they are sent."""

import pytest
from pydantic import BaseModel
from strands import Agent

from helpers.models import stand_in
from helpers.releases import roles, sample, score_sample, swarm
from helpers.releases.markdown import NO_EVIDENCE, SECURITY
from helpers.releases.prompt import task_for
from helpers.releases.stand_in import NO_COMMITS, NO_DRAFTS

TASK = task_for(sample("both"))


def ask(role, prompt, **options):
    return Agent(stand_in(), system_prompt=role, callback_handler=None, **options)(
        prompt, limits={"turns": 5, "structured_output_attempts": 2}
    )


def test_editor_does_not_write_from_the_commits():
    assert str(ask(roles.EDITOR, TASK)).strip() == f"# {sample('both').title}\n\n{NO_DRAFTS}"


def test_editor_without_the_guide_leaves_it_out():
    notes = str(ask(roles.EDITOR, f"{TASK}\n{ask(roles.CHANGELOG, TASK)}"))
    assert "Range requests" in notes
    assert "Migration guide" not in notes


def test_editor_without_the_changelog_claims_nothing_about_security():
    notes = str(ask(roles.EDITOR, f"{TASK}\n{ask(roles.MIGRATION_GUIDE, TASK)}"))
    assert "Session.gather()" in notes
    assert "Range requests" not in notes
    assert SECURITY not in notes


def test_editor_prefers_a_finding_to_a_denial():
    notes = str(ask(roles.EDITOR, f"## Security\n{NO_EVIDENCE[SECURITY]}\n## Security\n- A hole"))
    assert notes.strip().endswith("## Security\n\n- A hole")


@pytest.mark.parametrize(
    "role",
    [
        "EXTRACT_CHANGES",
        "LINK_ISSUES",
        "CHANGELOG",
        "BREAKING_CHECK",
        "MIGRATION_GUIDE",
        "API_DOCS",
    ],
)
def test_without_commits_a_role_says_so(role):
    assert str(ask(getattr(roles, role), "Write the release notes.")).strip() == NO_COMMITS


def test_summary_without_the_links_has_none():
    summary = str(ask(roles.SUMMARISE, str(ask(roles.EXTRACT_CHANGES, TASK))))
    assert "CVE-0000-0001" in summary
    assert "#238" not in summary


def test_summary_of_nothing_does_not_say_no_evidence():
    assert "No evidence" not in str(ask(roles.SUMMARISE, "Group these."))


def test_check_gives_no_verdict_for_a_schema_it_cannot_fill():
    class Rated(BaseModel):
        breaking: bool
        severity: int

    assert ask(roles.BREAKING_CHECK, TASK, structured_output_model=Rated).structured_output is None


def test_writer_covers_for_a_specialist_who_is_not_in_the_swarm():
    team = [a for a in swarm.team(stand_in(), swarm.CARRY) if a.name != "security_analyst"]
    result = swarm.swarm_of(team)(TASK)
    assert [str(node) for node in result.node_history] == ["changelog_writer", "api_docs", "editor"]
    assert score_sample(str(result.results["editor"]), "both").total == 1
