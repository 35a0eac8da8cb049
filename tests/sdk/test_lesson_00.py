import pytest
from strands import Agent, tool

from helpers.checks import start
from helpers.kit import Meter, ToolCall, scripted
from helpers.models import stand_in
from helpers.releases import SAMPLES, sample


@tool
def look_up(key: str) -> str:
    """Look a key up."""
    return {"known": "found"}[key]


def run(model, **options):
    with Meter() as meter:
        Agent(model=model, tools=[look_up], callback_handler=None)("Go.", **options)
    return meter.calls


def test_a_tool_costs_a_second_call_and_is_described_by_its_docstring():
    first, second = run(scripted(ToolCall("look_up", {"key": "known"}), "Done."))
    assert first.request.tool("look_up")["description"] == "Look a key up."
    assert second.request.tool_results[0].text == "found"


def test_a_tools_exception_goes_to_the_model_as_text():
    _, second = run(scripted(ToolCall("look_up", {"key": "other"}), "Done."))
    assert second.request.tool_results[0].failed
    assert "KeyError" in second.request.tool_results[0].text


def test_the_conversation_is_sent_again():
    agent = Agent(model=scripted("Yes."), callback_handler=None)
    with Meter() as meter:
        agent("First.")
        agent("Second.")
    assert "First." in str(meter.calls[1].request)


def test_limits_cap_the_loop():
    forever = stand_in(lambda request: ToolCall("look_up", {"key": "known"}))
    assert len(run(forever, limits={"turns": 4})) == 4


def desk_with(*tools):
    job = "You answer questions about the releases of lanternfish."
    return Agent(model=stand_in(), system_prompt=job, tools=[*tools], callback_handler=None)


@tool
def list_changes(version: str) -> str:
    """List what changed in one release."""
    return "A whistle."


def test_the_stand_in_uses_its_tool_however_the_question_is_put():
    assert "A whistle." in str(desk_with(list_changes)("What is new in v2.4.0?"))


@pytest.mark.parametrize(
    ("description", "answer", "verdict"),
    [
        ("Say how big a release is.", lambda count: count, "Correct."),
        ("Count the commits.", lambda count: {"commits": count}, "Correct."),
        ("Count the commits.", lambda count: f"It has {count}.", "Correct."),
        ("Count the commits.", lambda count: count + 1, "commits, but"),
        ("Count the commits.", lambda count: {}["size"], "the tool failed"),
        ("To do.", lambda count: count, "no docstring of its own"),
    ],
)
def test_the_second_tool_is_judged_by_what_it_does(description, answer, verdict, capsys):
    counts = {release.end: len(release.commits) for release in map(sample, SAMPLES)}

    @tool(description=description)
    def size(version: str):
        return answer(counts[version])

    start.counting_desk(lambda: desk_with(list_changes, size))
    assert verdict in capsys.readouterr().out
