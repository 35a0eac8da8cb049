"""Checks for 08 More architectures."""

from collections.abc import Callable, Mapping, Sequence

from helpers.checks import NotYet, exercise, expect
from helpers.inbox import DESCRIPTIONS
from helpers.kit import Meter


@exercise
def majority(count: Callable[[Sequence[str]], str | None]) -> None:
    cases: list[tuple[list[str], str | None]] = [
        (["writer", "coder", "coder"], "coder"),
        (["coder", "writer", "planner"], None),
        (["coder", "coder", "writer", "planner"], None),
        (["coder", "spoilt", "coder"], "coder"),
        (["coder", "coder", "writer", "spoilt", "spoilt"], None),
        (["spoilt", "spoilt", "coder"], None),
        ([], None),
    ]
    for votes, wanted in cases:
        try:
            got = count(list(votes))
        except Exception as error:
            raise NotYet(f"{votes} should give {wanted!r}, and raised {error!r}.") from None
        expect(got == wanted, f"{votes} should give {wanted!r}, not {got!r}.")


@exercise
def award_on_record(
    award: Callable[[Mapping[str, float], Mapping[str, Sequence[bool]]], str],
) -> None:
    good, bad = [True] * 10, [False] * 10
    cases: list[tuple[dict[str, float], dict[str, list[bool]], str, str]] = [
        ({"a": 0.99, "b": 0.6}, {"a": bad, "b": good}, "b", "a has failed ten times"),
        ({"a": 0.5, "b": 0.8}, {"a": good, "b": good}, "b", "their records are equal"),
        ({"a": 0.3, "b": 0.9}, {"a": good}, "b", "b is a newcomer with a far better bid"),
        ({"a": 0.9, "b": 0.25}, {"a": [False], "b": good}, "a", "a has failed only once"),
        ({"a": 0.1, "b": 0.05}, {"a": good, "b": good}, "nobody", "no bid reaches the reserve"),
    ]
    for bids, record, wanted, why in cases:
        got = award(bids, record)
        expect(got == wanted, f"with the bids {bids}, {wanted} should win, not {got}: {why}.")


@exercise
def shortlist(answer: Callable[[str], str | None]) -> None:
    cases = {
        "Fix the crash in the script. Draft a polite email to customers.": ["coder", "writer"],
        "Find recent studies. Draw up a schedule with milestones.": ["planner", "researcher"],
        "Water the plants.": [],
    }
    for task, wanted in cases.items():
        with Meter() as meter:
            text = answer(task)
        drafts = [call for call in meter.calls if call.agent in DESCRIPTIONS]
        worked = sorted(call.agent for call in drafts)
        expect(worked == wanted, f"for {task!r}, {wanted} should work, not {worked}.")
        if not wanted:
            expect(text is None, f"nobody bids for {task!r}, so return None.")
            continue
        expect(len(meter.of("editor")) == 1, "the editor should merge the drafts, once.")
        expect(
            all(draft.reply.text.splitlines()[-1] in str(text) for draft in drafts),
            "part of the work is missing. Use build_fan_out, and return the editor's text.",
        )
