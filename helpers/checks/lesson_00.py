"""Checks for 00 Start here."""

from collections.abc import Callable

from strands import Agent

from helpers.checks import exercise, expect
from helpers.kit import Meter
from helpers.releases import SAMPLES, sample


@exercise
def counting_desk(make_desk: Callable[[], Agent]) -> None:
    for release in map(sample, SAMPLES):
        desk, question = make_desk(), f"How many commits are in {release.end}?"
        expect("list_changes" in desk.tool_names, "the desk should keep list_changes as well.")
        with Meter() as meter:
            desk(question)
        results = meter.calls[-1].request.tool_results
        expect(results, f'asked "{question}", the agent used no tool. Does a description fit?')
        expect(not results[-1].failed, f"the tool failed: {results[-1].text}")
        count = str(len(release.commits))
        expect(
            count in results[-1].text.replace(".", " ").split() and "\n" not in results[-1].text,
            f"{release.end} has {count} commits, but {results[-1].call.name} returned "
            f"{results[-1].text[:60]!r}.",
        )


@exercise
def flat_bill(ask_each: Callable[[list[str]], list[str]]) -> None:
    versions = [sample(name).end for name in SAMPLES]
    with Meter() as meter:
        answers = ask_each([f"What changed in {version}?" for version in versions])
    expect(len(answers) == len(versions), "return one answer for each question.")
    for name, answer in zip(SAMPLES, answers, strict=True):
        expect(sample(name).commits[0].subject in str(answer), "an answer lacks the tool's result.")
    expect(
        all(len(call.request.messages) <= 3 for call in meter.calls),
        "a later question is still sent together with the earlier questions and their answers.",
    )
