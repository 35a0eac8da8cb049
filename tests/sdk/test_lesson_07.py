"""What 07 Supervisor says of the SDK."""

import asyncio

import pytest
from pydantic import BaseModel
from strands import Agent, ToolContext, tool
from strands.decisions import LLMDecisionModel, Uncertain
from strands.hooks import BeforeToolsEvent
from strands.multiagent import GraphBuilder
from strands.tools.executors import SequentialToolExecutor

from helpers.kit import Meter, Reply, ToolCall, scripted

ASK = ToolCall("writer", {"input": "Write."})


def writer(reply="A draft.", delay=0.0):
    model = scripted(reply, delay=delay)
    return Agent(name="writer", description="Writes.", model=model, callback_handler=None)


def supervisor(specialist, *replies, **options):
    model = scripted(*replies or (ASK, "Done."))
    return Agent(name="boss", model=model, tools=[specialist], callback_handler=None, **options)


@tool(name="writer")
def plain(input: str) -> str:
    """Writes."""
    return str(writer()(input))


@tool(name="writer", context=True)
def joined(input: str, tool_context: ToolContext) -> str:
    """Writes."""
    return str(writer()(input, invocation_context=tool_context.invocation_context))


@tool(name="writer", context=True)
def nested(input: str, tool_context: ToolContext) -> str:
    """Writes."""
    builder = GraphBuilder()
    builder.add_node(writer(), "writer")
    builder.set_max_node_executions(1)
    return str(builder.build()(input, invocation_context=tool_context.invocation_context))


@pytest.mark.parametrize(("delegate", "calls"), [(False, 3), (True, 2)])
def test_a_task_takes_three_calls_or_two_when_delegated(delegate, calls):
    with Meter() as meter:
        supervisor(writer().as_tool(delegate=delegate))("Go.")
    assert [call.agent for call in meter.calls] == ["boss", "writer", "boss"][:calls]


def test_as_tool_takes_the_agents_description_and_starts_it_afresh():
    with Meter() as meter:
        supervisor(writer().as_tool(), ASK, ASK, "Done.")("Go.")
    assert meter.calls[0].request.tool("writer")["description"] == "Writes."
    assert [len(call.request.messages) for call in meter.of("writer")] == [1, 1]


@pytest.mark.parametrize(
    ("specialist", "hidden"),
    [(plain, True), (joined, False), (nested, False), (writer().as_tool(), False)],
)
def test_only_a_plain_wrapper_escapes_usage_and_limits(specialist, hidden):
    with Meter() as meter:
        result = supervisor(specialist)("Go.")
    unreported = meter.tokens - result.invocation_context.usage["totalTokens"]
    assert unreported == hidden * meter.of("writer")[0].tokens
    stopped = supervisor(specialist)("Go.", limits={"turns": 2}).stop_reason
    assert stopped == ("end_turn" if hidden else "limit_turns")


@pytest.mark.parametrize(
    ("executor", "statuses"),
    [(None, ["error", "success"]), (SequentialToolExecutor(), ["success", "success"])],
)
def test_two_calls_at_once_to_one_specialist_fail_unless_run_in_turn(executor, statuses):
    both = Reply(tool_calls=(ASK, ASK))
    boss = supervisor(writer(delay=0.1).as_tool(), both, "Done.", tool_executor=executor)
    boss("Go.")
    assert (
        sorted(block["toolResult"]["status"] for block in boss.messages[2]["content"]) == statuses
    )


def test_a_hook_cancels_the_tools_and_one_turn_ends_the_run():
    boss = supervisor(writer().as_tool())
    boss.add_hook(lambda event: setattr(event, "cancel", True), BeforeToolsEvent)
    with Meter() as meter:
        boss("Go.", limits={"turns": 1})
    assert [call.agent for call in meter.calls] == ["boss"]
    assert boss.messages[1]["content"][0]["toolUse"]["name"] == "writer"


def test_a_decision_has_a_reason_only_when_it_is_uncertain():
    def decide(answer):
        reply = ToolCall("DecisionAnswers", {"who": {"answer": answer, "reason": "Because."}})
        question = {"who": {"question": "Who?", "choices": ["writer"]}}
        return asyncio.run(LLMDecisionModel(scripted(reply)).ask("Go.", question)).answers["who"]

    assert (decide("writer"), decide("uncertain")) == ("writer", Uncertain("Because."))


def test_bounded_structured_output_is_none_when_the_model_gives_none():
    class Verdict(BaseModel):
        passed: bool

    limits = {"structured_output_attempts": 1, "turns": 2}
    assert writer()("Go.", structured_output_model=Verdict, limits=limits).structured_output is None


def test_a_specialist_with_no_model_gets_bedrocks_default_not_its_supervisors(monkeypatch):
    monkeypatch.setattr("strands.agent.agent.BedrockModel", lambda: scripted("From the default."))
    forgotten = Agent(name="writer", model=None, callback_handler=None)
    with Meter() as meter:
        supervisor(forgotten.as_tool())("Go.")
    assert meter.of("writer")[0].reply.text == "From the default."
