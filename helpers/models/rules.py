"""How the stand-in picks a rule: by the role that the request's system prompt gives it."""

import importlib
import re
import textwrap
from collections.abc import Callable, Iterator

from helpers.errors import CourseError
from helpers.kit import Answer, ModelError, Request, Rule
from helpers.kit.meter import note_problem
from helpers.kit.model import calling_agent, name_of
from helpers.kit.scripts import RuleModel

# The modules that hold a `RULES` table. Each is imported only if those before it have no rule.
RULE_BOOKS = (
    "helpers.production.stand_in",
    "helpers.releases.stand_in",
    "helpers.releases.desk",
    "helpers.inbox.stand_in",
    "helpers.horcrux.stand_in",
)


class NoRule(CourseError, ModelError):
    """The stand-in does not know an agent's job."""


class Rules:
    """Rules, each for the system prompts that match a regex."""

    def __init__(self) -> None:
        self._by_role: dict[re.Pattern[str], Rule] = {}

    def role(self, regex: str) -> Callable[[Rule], Rule]:
        def add(rule: Rule) -> Rule:
            self._by_role[re.compile(regex, re.IGNORECASE)] = rule
            return rule

        return add

    def find(self, system: str) -> Rule | None:
        """The rule whose role comes first in the prompt. The longer match wins a tie."""
        matches = [
            (match.start(), -match.end(), role.pattern, rule)
            for role, rule in self._by_role.items()
            if (match := role.search(system))
        ]
        return min(matches)[-1] if matches else None


_learners_rules = Rules()


def skill(role: str) -> Callable[[Rule], Rule]:
    """Teach the stand-in a rule for every system prompt that matches the regex `role`."""
    return _learners_rules.role(role)


def rule_books() -> Iterator[Rules]:
    yield _learners_rules
    for name in RULE_BOOKS:
        yield importlib.import_module(name).RULES


def stand_in_reply(request: Request) -> Answer:
    rule = next(filter(None, (book.find(request.system) for book in rule_books())), None)
    return (rule or admit_no_rule)(request)


def stand_in(rule: Rule = stand_in_reply, delay: float = 0.0) -> RuleModel:
    """The stand-in, whatever the switch says."""
    return RuleModel(rule, delay)


def admit_no_rule(request: Request) -> str:
    """Say so in the reply and under the cell, since a pattern may carry on with any reply."""
    tool = request.forced_tool
    script = f'ToolCall("{tool}", {{...}})' if tool else '"..."'
    problem = NoRule(
        f"The stand-in has no rule for the agent {name_of(calling_agent())!r}, so its reply means "
        "nothing. It knows a job by the first sentence of the lesson's system prompt. Keep that "
        f"sentence and add yours, give the agent model=kit.scripted({script}), or choose a real "
        "model with use_model(...)."
    )
    note_problem(problem)
    if tool:
        raise problem
    asked = textwrap.shorten(request.prompt, 80, placeholder="...")
    return (
        "[stand-in] I am a few rules, not a language model, and I have no rule for this agent. "
        f'I was asked: "{asked}".'
    )
