"""Plausible wrong answers are told what is wrong. The lessons' own tests cover the right ones."""

from collections import Counter

from helpers.checks import lesson_07, lesson_08
from helpers.inbox.team import hire


def test_a_translator_needs_both_a_description_and_instructions(team, capsys):
    for description, instructions, hint in [
        ("Helps.", "Translate French, German and Spanish.", "Look at the descriptions"),
        ("Translates French, German and Spanish.", "Help.", "Look at the instructions"),
    ]:
        lesson_07.fifth_specialist([*team, hire("translator", description, instructions).as_tool()])
        assert hint in capsys.readouterr().out


def test_a_description_can_be_too_narrow(capsys):
    lesson_07.planner_description("Roadmaps.")
    assert "the planner misses" in capsys.readouterr().out


def test_the_last_three_attempts_are_the_specialists_own(capsys):
    def by_anyones_attempts(tools, attempts):
        failures = Counter(a.specialist for a in attempts[-3:] if not a.review.passed)
        return [tool for tool in tools if failures[tool.tool_name] < 3]

    lesson_07.still_trusted(by_anyones_attempts)
    assert "the writer's passes among them" in capsys.readouterr().out


def test_half_is_not_a_majority(capsys):
    lesson_08.majority(
        lambda votes: next((v for v in votes if 2 * votes.count(v) >= len(votes)), None)
    )
    assert "should give None" in capsys.readouterr().out


def test_one_failure_is_not_the_end(capsys):
    def unforgiving(bids, record):
        return max(bids, key=lambda name: bids[name] * all(record.get(name, [])))

    lesson_08.award_on_record(unforgiving)
    assert "failed only once" in capsys.readouterr().out
