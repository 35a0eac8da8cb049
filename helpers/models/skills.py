"""How the stand-in picks a rule: by the role that the request's system prompt gives it."""

import re
import textwrap
from collections.abc import Callable, Sequence

from helpers.errors import CourseError
from helpers.models.request import Answer, Request, Rule, ToolCall

_SKILLS: dict[re.Pattern[str], Rule] = {}


def skill(role: str) -> Callable[[Rule], Rule]:
    """Teach the stand-in a rule for every system prompt that matches the regex `role`."""

    def register(rule: Rule) -> Rule:
        _SKILLS[re.compile(role, re.IGNORECASE)] = rule
        return rule

    return register


def answer(request: Request) -> Answer:
    """Apply the skill whose role comes first in the system prompt; the longer match wins a tie."""
    matches = [
        (match.start(), -match.end(), role.pattern, rule)
        for role, rule in _SKILLS.items()
        if (match := role.search(request.system))
    ]
    return min(matches)[-1](request) if matches else admit_no_skill(request)


def admit_no_skill(request: Request) -> str:
    if request.forced_tool:
        raise CourseError(
            f"The stand-in has no rule for this agent, so it cannot fill in {request.forced_tool}. "
            f'Give the agent model=scripted(ToolCall("{request.forced_tool}", {{...}})), '
            "or choose a real model with use_model(...)."
        )
    asked = textwrap.shorten(request.prompt, 80, placeholder="...")
    return (
        "[stand-in] I am a few rules, not a language model, and I have no rule for this agent. "
        f'I was asked: "{asked}". Script my replies with scripted(...), '
        "or choose a real model with use_model(...)."
    )


def follow(script: Sequence[Answer | Rule | Exception]) -> Rule:
    """A rule that gives the script's nth line to a conversation that holds n replies.

    It keeps no position of its own, so a fresh conversation starts at the top, and so does one
    that has used the script up.
    """
    if not script:
        raise CourseError("scripted() needs at least one reply.")
    never_ends_turn = all(
        isinstance(line, ToolCall) or getattr(line, "tool_calls", None) for line in script
    )

    def rule(request: Request) -> Answer:
        if never_ends_turn and len(request.tool_results) >= len(script):
            return "[stand-in] The script has no more replies."
        line = script[request.replies_so_far % len(script)]
        if isinstance(line, Exception):
            raise line
        return line(request) if callable(line) else line

    return rule
