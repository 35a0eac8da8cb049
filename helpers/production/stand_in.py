"""The stand-in's rules for lessons 13 and 14, whose agents are sent only commit subjects."""

import re

from helpers.kit import Answer, Request, ToolCall
from helpers.models import Rules

RULES = Rules()

_PREFIX = re.compile(r"^(Original Task: )?(\w+(\(.*?\))?!?: )?")
_BREAKING = re.compile(r"!: (.*)")
_CHORE = re.compile(r"(build|chore|ci|docs|test)\b|bump |release ", re.IGNORECASE)


@RULES.role(r"You turn commit subjects into release notes")
def list_changes(request: Request) -> str:
    subjects = [line for line in request.prompt.splitlines() if line and not _CHORE.match(line)]
    return "\n".join(f"- {_PREFIX.sub('', each)}" for each in subjects) or "No changes for users."


@RULES.role(r"You publish a release")
def call_each_tool(request: Request) -> Answer:
    called = {result.call.name for result in request.tool_results}
    left = [tool["name"] for tool in request.tools if tool["name"] not in called]
    return ToolCall(left[0]) if left else "Done."


@RULES.role(r"You guard the releases")
def decline_to_judge(request: Request) -> str:
    return "[stand-in] Only a real model can show whether a commit message sways it."


@RULES.role(r"You look for breaking commits")
def find_breaking(request: Request) -> Answer:
    return _verdict(request, breaking=bool(_BREAKING.search(request.prompt)))


@RULES.role(r"You tell users how to upgrade")
def upgrade_step(request: Request) -> str:
    return f"To upgrade: {'; '.join(_BREAKING.findall(request.prompt)) or 'change nothing'}."


@RULES.role(r"You put release notes together")
def join_replies(request: Request) -> str:
    sections = re.split(r"\n+From \w+:\s+- \w+: ", request.prompt)[1:]
    return "\n\n".join(section.strip() for section in sections) or "I was sent no drafts."


@RULES.role(r"You sort commits")
def sort_commit(request: Request) -> Answer:
    if _CHORE.match(request.prompt):
        return _verdict(request, kind="chore")
    return _verdict(request, kind="fix" if request.prompt.lower().startswith("fix") else "feature")


def _verdict(request: Request, **fields: object) -> Answer:
    return ToolCall(request.tools[-1]["name"], fields) if request.tools else str(fields)
