from strands import Agent, tool

from helpers.kit import Meter, ToolCall, scripted
from helpers.models import stand_in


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
