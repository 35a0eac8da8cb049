"""Checks for lesson 00."""

import re
from collections.abc import Callable

from strands import Agent

from helpers.checks import exercise, expect
from helpers.kit import Meter
from helpers.releases import SAMPLES, sample


@exercise
def counting_desk(make_desk: Callable[[], Agent]) -> None:
    desk = make_desk()
    expect("list_changes" in desk.tool_names, "the desk should keep list_changes as well.")
    tools = desk.tool_registry.get_all_tool_specs()
    added = [tool for tool in tools if tool["name"] != "list_changes"]
    expect(added, "the desk has no second tool. Add yours to its `tools`.")
    name, description = added[-1]["name"], added[-1]["description"].strip()
    expect(
        description not in ("To do.", name),
        f"{name} has no docstring of its own, so a model cannot tell what it is for.",
    )
    parameters = added[-1]["inputSchema"]["json"].get("required", ["version"])
    for release in map(sample, SAMPLES):
        arguments = dict.fromkeys(parameters, release.end)
        result = getattr(desk.tool, name)(**arguments, record_direct_tool_call=False)
        text = " ".join(str(*block.values()) for block in result["content"])
        expect(result["status"] == "success", f"given {release.end}, the tool failed. {text}")
        numbers = re.findall(r"\b\d+\b", text.replace(release.end, ""))
        expect(
            str(len(release.commits)) in numbers,
            f"{release.end} has {len(release.commits)} commits, but {name} returned {text[:60]!r}.",
        )


@exercise
def flat_bill(ask_each: Callable[[list[str]], list[str]]) -> None:
    questions = [f"What changed in {sample(name).end}?" for name in SAMPLES]
    with Meter() as meter:
        answers = ask_each(list(questions))
    expect(len(answers) == len(questions), "return one answer for each question.")
    sent = [[q for q in questions if q in str(call.request)] for call in meter.calls]
    expect(
        all(len(each) <= 1 for each in sent),
        "a later question is still sent together with the earlier questions and their answers.",
    )
    expect(all([question] in sent for question in questions), "put every question to an agent.")
