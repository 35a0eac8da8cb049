"""Checks for lessons 07 and 08. Each gives the answer all that it needs, so no cell can sway it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from strands import Agent

from helpers import kit
from helpers.checks import NotYet, exercise, expect
from helpers.inbox.desk import TEAM, Attempt, Review, Route, Team, hire, route_by_choice
from helpers.models import stand_in

TRANSLATIONS = ["Translate this notice into French.", "We need a German translation of our menu."]
USUAL_WORK = {
    "Fix the crash in this code.": "coder",
    "Edit the text of this email for people outside the firm.": "writer",
    "Look up the history of these laws.": "researcher",
    "Plan a schedule for the event.": "planner",
}


@exercise
def fifth_specialist(team: Team) -> None:
    expect(
        isinstance(team, dict) and all(isinstance(text, str) for text in team.values()),
        "a team is a dict from each name to its description, as TEAM is.",
    )
    expect("translator" in team, "nobody in the team is named translator.")
    # The others are the course's own, whatever the learner has since done to the lesson's.
    team = {"translator": team["translator"]} | TEAM
    for task, wanted in (dict.fromkeys(TRANSLATIONS, "translator") | USUAL_WORK).items():
        route = route_by_choice(task, team, stand_in())
        expect(
            route.choice == wanted,
            f"{task!r} went to {route.choice}, not to the {wanted}. The check routes by the words "
            "that a task shares with a description.",
        )


@exercise
def each_within(run: Callable[[list[str], Callable[[str], str], float], Any]) -> None:
    def handle(task: str) -> str:
        for _ in range(50 if task == "dear" else 1):
            Agent(model=kit.scripted("word " * 800), callback_handler=None)(task)
        return f"{task} done"

    tasks = ["first", "second", "dear", "third", "fourth"]
    with kit.Meter(apart=True) as meter:
        try:
            answers = list(run(tasks, handle, 0.02))
        except kit.CapReached:
            raise NotYet("a spent cap ended the whole run. Catch kit.CapReached.") from None
    expect(len(meter.calls) < 50, "the dear task ran to its end. Open a Meter with a cap.")
    wanted = [None if task == "dear" else f"{task} done" for task in tasks]
    expect(answers == wanted, f"expected {wanted}, not {answers}. Each task needs its own Meter.")


@exercise
def still_trusted(choose: Callable[[Team, list[Attempt]], Team]) -> None:
    fail, ok = _attempt("coder", passed=False), _attempt("coder", passed=True)
    other, turned_away = _attempt("writer", passed=True), Attempt(Route("nobody", "spam"))
    cases = [
        ("no attempts", [], True),
        ("three failures in a row", [fail] * 3, False),
        ("only two failures", [fail] * 2, True),
        ("three failures and then a pass", [fail, fail, fail, ok], True),
        ("a pass and then three failures", [ok, fail, fail, fail], False),
        ("three failures with a pass among them", [fail, fail, ok, fail], True),
        ("three failures with the writer's passes among them", [fail, other] * 3, False),
        ("three messages that went to nobody", [turned_away] * 3, True),
    ]
    for history, attempts, stays in cases:
        kept = choose(dict(TEAM), attempts)
        expect(isinstance(kept, dict), "return a team: a dict from names to descriptions.")
        fate = "stay" if stays else "go"
        expect(("coder" in kept) == stays, f"after {history}, the coder should {fate}.")
        expect(set(kept) >= set(TEAM) - {"coder"}, f"after {history}, the others should stay.")


def _attempt(specialist: str, passed: bool) -> Attempt:
    return Attempt(Route(specialist, "It fits."), "A draft.", Review(reason="", passed=passed))


@exercise
def majority(count: Callable[[Sequence[str]], str | None]) -> None:
    cases: list[tuple[list[str], str | None]] = [
        (["30", "24", "24"], "24"),
        (["24", "30", "6"], None),
        (["24", "24", "30", "6"], None),
        (["24", "unreadable", "24"], "24"),
        (["24", "24", "30", "unreadable", "unreadable"], None),
        (["unreadable", "unreadable", "24"], None),
        ([], None),
    ]
    for votes, wanted in cases:
        try:
            got = count(list(votes))
        except IndexError, ValueError:
            raise NotYet(f"{votes} should give {wanted!r}, and gave an error.") from None
        expect(got == wanted, f"{votes} should give {wanted!r}, not {got!r}.")


@exercise
def award_on_record(
    award: Callable[[Mapping[str, float], Mapping[str, Sequence[bool]], float], str],
) -> None:
    good, bad, reserve = [True] * 10, [False] * 10, 0.2
    cases: list[tuple[dict[str, float], dict[str, list[bool]], str, str]] = [
        ({"a": 0.99, "b": 0.6}, {"a": bad, "b": good}, "b", "a has failed ten times"),
        ({"a": 0.5, "b": 0.8}, {"a": good, "b": good}, "b", "their records are equal"),
        ({"a": 0.3, "b": 0.9}, {"a": good}, "b", "b is a newcomer with a far better bid"),
        ({"a": 0.9, "b": 0.25}, {"a": [False], "b": good}, "a", "a has failed only once"),
        ({"a": 0.1, "b": 0.05}, {"a": good, "b": good}, "nobody", "no bid reaches the reserve"),
    ]
    for bids, record, wanted, why in cases:
        got = award(bids, record, reserve)
        expect(got == wanted, f"with the bids {bids}, {wanted} should win, not {got}: {why}.")


@exercise
def shortlist(choose: Callable[[list[Agent], Mapping[str, float], float], Sequence[Agent]]) -> None:
    cases = {
        (0.6, 0.2, 0.1, 0.0): ["coder", "writer"],
        (0.3, 0.0, 0.9, 0.5): ["planner", "researcher"],
        (0.0, 0.1, 0.0, 0.5): ["planner"],
        (0.1, 0.1, 0.0, 0.1): [],
    }
    for fits, wanted in cases.items():
        staff = [hire(name, description, stand_in()) for name, description in TEAM.items()]
        bids = dict(zip(TEAM, fits, strict=True))
        chosen = list(choose(staff, bids, 0.2))
        expect(all(isinstance(each, Agent) for each in chosen), "return agents, not their names.")
        names = sorted(member.name for member in chosen)
        expect(names == wanted, f"with the bids {bids}, {wanted} should work, not {names}.")
