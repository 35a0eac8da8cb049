"""The Graph's four agents. An agent keeps its conversation, so each run gets new ones."""

from pydantic import BaseModel, Field
from strands import Agent
from strands.models import Model

from helpers.releases import roles
from helpers.releases.git import Release
from helpers.releases.prompt import to_prompt


class Verdict(BaseModel):
    """Whether a release breaks its users' code."""

    breaking: bool
    reason: str = Field(description="The commits that decide it")


def task_for(release: Release) -> str:
    return f"Write the release notes.\n\n{to_prompt(release)}"


def breaking_check(model: Model) -> Agent:
    return Agent(
        name="breaking_check",
        model=model,
        system_prompt=roles.BREAKING_CHECK,
        structured_output_model=Verdict,
        callback_handler=None,
    )


def changelog(model: Model) -> Agent:
    return _agent(
        "changelog", "Lists a release's changes, given its commits.", roles.CHANGELOG, model
    )


def migration_guide(model: Model) -> Agent:
    description = "Says how to adapt to a release's breaking changes, given its commits."
    return _agent("migration_guide", description, roles.MIGRATION_GUIDE, model)


def editor(model: Model) -> Agent:
    description = "Assembles the final notes, given the release's title line and the drafts."
    return _agent("editor", description, roles.EDITOR, model)


def _agent(name: str, description: str, role: str, model: Model) -> Agent:
    return Agent(
        name=name, description=description, model=model, system_prompt=role, callback_handler=None
    )
