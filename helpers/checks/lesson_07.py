"""Checks for 07 Supervisor."""

from collections.abc import Callable, Sequence

from strands.types.tools import AgentTool

from helpers.checks import exercise, expect
from helpers.inbox import DESCRIPTIONS, sample_inbox
from helpers.inbox.supervisor import Attempt, Review, supervise
from helpers.inbox.team import hire_team
from helpers.inbox.words import best_match

TRANSLATIONS = [
    "Translate this notice into French.",
    "We need the German translation of our menu. Can you translate it by Friday?",
    "Translate the safety leaflet from Spanish.",
]
USUAL_WORK = {
    "Fix the bug in this Python function.": "coder",
    "Draft a polite email to a customer.": "writer",
    "Find recent studies on sleep, with sources.": "researcher",
    "Draw up a schedule with milestones for the project.": "planner",
}
MOST_STOLEN = 2


@exercise
def fifth_specialist(tools: Sequence[AgentTool]) -> None:
    expect(
        all(isinstance(tool, AgentTool) for tool in tools),
        "the list should hold tools. Call .as_tool() on your agent.",
    )
    expect("translator" in [tool.tool_name for tool in tools], "no tool is named translator.")
    for task, wanted in (dict.fromkeys(TRANSLATIONS, "translator") | USUAL_WORK).items():
        attempts = supervise(task, tools, max_attempts=1).attempts
        chosen = attempts[0].specialist if attempts else "nobody"
        expect(chosen == wanted, f"{task!r} went to {chosen}. Look at the descriptions.")
        expect(
            attempts[0].review.passed,
            f"{task!r} reached the {wanted} but failed review. {attempts[0].review.reason} "
            "Look at the instructions.",
        )


@exercise
def planner_description(description: str) -> None:
    expect(description != DESCRIPTIONS["planner"], "that is the lesson's. Write one of your own.")
    menu = DESCRIPTIONS | {"planner": description}
    tasks = sample_inbox("tuning")
    taken = [task for task in tasks if best_match(task.text, menu) == "planner"]
    stolen = [task.text for task in taken if "planner" not in task.labels]
    expect(
        len(stolen) <= MOST_STOLEN, f"the planner takes other people's work, such as {stolen[:2]}."
    )
    planning = [task for task in tasks if task.labels == ("planner",)]
    missed = [task.text for task in planning if task not in taken]
    expect(
        len(missed) < len(planning) / 2,
        f"the planner misses {len(missed)} of its {len(planning)} tasks, such as {missed[:2]}.",
    )


@exercise
def still_trusted(
    choose: Callable[[Sequence[AgentTool], Sequence[Attempt]], Sequence[AgentTool]],
) -> None:
    tools = [member.as_tool() for member in hire_team(DESCRIPTIONS)]
    fail, ok = _attempt("coder", passed=False), _attempt("coder", passed=True)
    other = _attempt("writer", passed=True)
    cases = [
        ("no attempts", [], True),
        ("three failures in a row", [fail] * 3, False),
        ("only two failures", [fail] * 2, True),
        ("three failures and then a pass", [fail, fail, fail, ok], True),
        ("a pass and then three failures", [ok, fail, fail, fail], False),
        ("three failures with a pass among them", [fail, fail, ok, fail], True),
        ("three failures with the writer's passes among them", [fail, other] * 3, False),
    ]
    for history, attempts, stays in cases:
        kept = {tool.tool_name for tool in choose(list(tools), attempts)}
        fate = "stay" if stays else "go"
        expect(("coder" in kept) == stays, f"after {history}, the coder should {fate}.")
        expect(kept >= set(DESCRIPTIONS) - {"coder"}, f"after {history}, the others should stay.")


def _attempt(specialist: str, passed: bool) -> Attempt:
    return Attempt(specialist, "", Review(reason="", passed=passed, score=8 * passed))
