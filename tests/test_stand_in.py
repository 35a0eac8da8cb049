import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel
from strands import Agent, tool

from helpers.errors import CourseError
from helpers.kit import Meter, Reply, ToolCall, scripted
from helpers.kit.events import blocks_of, to_events, to_reply
from helpers.models import chosen_model, course_model, is_live, skill, stand_in, use_model, using


class Verdict(BaseModel):
    passed: bool


@tool
def double(number: int) -> int:
    """Double a number."""
    return 2 * number


def agent(model, **options):
    return Agent(model=model, callback_handler=None, **options)


def test_an_invented_agent_is_told_what_the_stand_in_is():
    reply = str(agent(course_model(), system_prompt="You write sonnets.")("On autumn, please."))
    assert "not a language model" in reply
    assert "On autumn, please." in reply


def test_an_invented_schema_gets_a_message_rather_than_made_up_fields():
    with pytest.raises(CourseError, match=r"no rule for the agent 'agent'.*Verdict"):
        agent(course_model())("Judge this.", structured_output_model=Verdict)


def test_the_role_named_first_picks_the_skill():
    skill("You shout in tests")(lambda request: request.prompt.upper())
    skill("You whisper in tests")(lambda request: request.prompt.lower())
    prompt = "You whisper in tests, unlike the one told: You shout in tests."
    assert str(agent(stand_in(), system_prompt=prompt)("Hello")) == "hello\n"


def test_a_script_runs_real_tools_and_can_read_their_results():
    model = scripted(ToolCall("double", {"number": 21}), lambda r: r.tool_results[0].text)
    for _ in range(2):
        assert str(agent(model, tools=[double])("Go.")) == "42\n"


def test_a_script_fills_in_structured_output():
    judge = agent(scripted(ToolCall("Verdict", {"passed": True})), structured_output_model=Verdict)
    assert [judge("Judge.").structured_output for _ in range(2)] == [Verdict(passed=True)] * 2


@pytest.mark.parametrize("name", ["double", "no_such_tool"])
def test_a_script_of_only_tool_calls_ends(name):
    result = agent(scripted(ToolCall(name, {"number": 1})), tools=[double])("Go.")
    assert "no more replies" in str(result)


def test_it_can_be_told_to_fail_and_to_be_slow():
    with Meter() as meter, pytest.raises(RuntimeError, match="down"):
        agent(scripted(RuntimeError("down"), delay=0.05))("Go.")
    (call,) = meter.calls
    assert call.error == "RuntimeError: down"
    assert call.end - call.start > 0.03


def test_the_callers_state_never_reaches_the_rule():
    seen = []
    model = stand_in(lambda request: seen.append(request) or "ok")
    agent(model, state={"secret": "xyzzy"})("Go.", invocation_state={"secret": "xyzzy"})
    assert "xyzzy" not in repr(seen)


def test_structured_output_straight_from_the_model_is_metered():
    async def ask():
        messages = [{"role": "user", "content": [{"text": "Judge."}]}]
        model = scripted(ToolCall("Verdict", {"passed": False}))
        return [event async for event in model.structured_output(Verdict, messages)][-1]["output"]

    with Meter() as meter:
        assert asyncio.run(ask()) == Verdict(passed=False)
    assert meter.tokens > 0


@given(st.text(min_size=1).filter(str.strip), st.integers(1, 50))
def test_same_request_same_reply_and_a_longer_one_costs_more(prompt, extra):
    with Meter() as meter:
        for text in (prompt, prompt, prompt + "word" * extra):
            agent(stand_in())(text)
    first, again, longer = meter.calls
    assert (first.reply, first.tokens) == (again.reply, again.tokens)
    assert longer.input_tokens == first.input_tokens + extra


arguments = st.dictionaries(st.text(), st.text() | st.integers(), max_size=3)
tool_calls = st.lists(st.builds(ToolCall, st.text(min_size=1), arguments), max_size=3).map(tuple)


@given(st.builds(Reply, st.text(), tool_calls))
def test_a_reply_survives_the_event_stream(reply):
    usage = {"inputTokens": 0, "outputTokens": 0, "totalTokens": 0}
    assert to_reply(to_events(blocks_of(reply, 0), usage)) == reply


def test_the_switch_reads_choices_as_people_type_them():
    assert chosen_model() == "recorded"
    use_model(" Ollama: qwen3:8b ")
    assert chosen_model() == "ollama:qwen3:8b"
    with using("Stand-In"):
        assert not is_live()
    assert is_live()


@pytest.mark.parametrize("choice", ["gpt-4o", "bedrock:", "claude:sonnet"])
def test_an_unknown_choice_is_refused_and_changes_nothing(choice):
    with pytest.raises(CourseError, match="bedrock:<id>"):
        use_model(choice)
    assert not is_live()


def test_the_meter_names_the_agent_that_had_no_rule():
    with Meter() as meter:
        agent(stand_in(), name="poet", system_prompt="You write sonnets.")("On autumn.")
    assert "no rule for the agent 'poet'" in str(*meter.problems)


def test_a_request_that_the_recording_lacks_goes_to_the_stand_in_and_says_so():
    job = "You answer questions about the releases of lanternfish. Look facts up; never guess."
    model = course_model(recording="00_start_here")
    with Meter() as meter:
        for question in ("What changed in v2.4.0?", "What is new in v2.4.0?"):
            agent(model, name="desk", system_prompt=job)(question)
    assert [(call.replayed, call.simulated) for call in meter.calls] == [(1, 0), (0, 1)]
    assert "has no reply to what the agent 'desk'" in str(*meter.problems)
