import os
import time

import pytest
from botocore.exceptions import ClientError
from strands.multiagent import GraphBuilder
from strands.retry import ModelRetryStrategy
from strands.types.exceptions import MaxTokensReachedException

from helpers.cli import main
from helpers.errors import CourseError
from helpers.kit import Meter, Reply, ToolCall
from helpers.models import chosen_model, course_model, set_budget, use_model
from helpers.models.switch import KERNEL
from tests.live.agents import (
    Verdict,
    agent,
    ask,
    constrained,
    dollar_cap,
    ping,
    ping_first,
)
from tests.live.bedrock_server import break_off, frame, refuse
from tests.live.loopback import Server

THROTTLE = refuse(429, "ThrottlingException", "Too many requests, please wait before trying again.")


def test_a_call_is_signed_for_the_region_bounded_and_billed_as_reported(bedrock):
    bedrock.rule, bedrock.tokens_per_estimate = ping_first, 3
    with Meter() as meter:
        assert str(agent(tools=[ping])("Go.")) == "Done.\n"
    assert "/eu-west-1/bedrock/" in bedrock.signatures[0]
    assert bedrock.requests[0]["inferenceConfig"] == {"maxTokens": 4096}
    assert [call.tokens for call in meter.calls] == [u["totalTokens"] for u in bedrock.billed]
    assert dollar_cap().spent == pytest.approx(meter.usd) != 0
    assert repr(meter).endswith("at list prices)")


@pytest.mark.parametrize(
    ("status", "code", "message", "cure"),
    [
        (403, "UnrecognizedClientException", "The security token is invalid.", "aws sso login"),
        (403, "ExpiredTokenException", "The security token is expired", "aws sso login"),
        (403, "AccessDeniedException", "You don't have access to the model", "bedrock:InvokeModel"),
        (404, "ResourceNotFoundException", "Model use case details have not been", "use case form"),
        (400, "ValidationException", "The provided model identifier is invalid.", "Check the id"),
        (400, "ValidationException", "with on-demand throughput isn’t supported", "bedrock:us."),
        (400, "ValidationException", "This model doesn't support tool use.", "support tools"),
        (400, "ValidationException", "Input is too long for requested model.", "longer context"),
        (429, "ThrottlingException", "Too many tokens per day, please wait", "daily quota"),
        (400, "ValidationException", "Something {new}.", "Something {new}."),
    ],
)
def test_doctor_and_a_lesson_name_the_same_cause_after_one_request(
    bedrock, capsys, status, code, message, cure
):
    bedrock.faults += [refuse(status, code, message)] * 9
    with pytest.raises(CourseError, match=cure) as raised:
        ask()
    assert main(["doctor"]) == 1
    assert str(raised.value) in capsys.readouterr().err
    assert len(bedrock.requests) == 2
    assert dollar_cap().spent == 0


def test_doctor_makes_one_call_and_says_whether_tools_are_used(bedrock, capsys):
    assert main(["doctor"]) == 0
    assert "weak  Tools" in capsys.readouterr().out
    bedrock.rule = lambda request: ToolCall("ready")
    assert main(["doctor"]) == 0
    printed = capsys.readouterr().out
    assert "ok    Tools" in printed and "Bedrock in eu-west-1" in printed
    assert len(bedrock.requests) == 2


def test_doctor_notices_another_version_of_the_sdk(monkeypatch, capsys):
    monkeypatch.setattr("importlib.metadata.requires", lambda name: ["strands-agents[a]==0.1"])
    assert main(["doctor"]) == 1
    assert "written for 0.1" in capsys.readouterr().err


def test_no_region_is_not_taken_for_us_west_2(bedrock):
    del os.environ["AWS_REGION"]
    asker = agent()  # Building an agent must never fail for want of a setting.
    with pytest.raises(CourseError, match="Set AWS_REGION"):
        asker("Hi.")
    assert bedrock.requests == []


def test_the_region_can_come_from_a_profile(bedrock, tmp_path):
    del os.environ["AWS_REGION"]
    (tmp_path / "config").write_bytes(b"[profile class]\nregion = ap-south-1\n")
    os.environ.update(AWS_CONFIG_FILE=str(tmp_path / "config"), AWS_PROFILE="klass")
    with pytest.raises(CourseError, match="list-profiles"):
        ask()
    os.environ["AWS_PROFILE"] = "class"
    ask()
    assert "/ap-south-1/" in bedrock.signatures[0]


def test_missing_credentials_are_named_without_asking_the_instance(bedrock):
    with Server() as instance:
        os.environ["AWS_EC2_METADATA_SERVICE_ENDPOINT"] = instance.url
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_EC2_METADATA_DISABLED"):
            del os.environ[name]
        with pytest.raises(CourseError, match="No AWS credentials"):
            ask()
        assert instance.look_ups == []
        os.environ["AWS_EC2_METADATA_DISABLED"] = "false"
        with pytest.raises(CourseError, match="No AWS credentials"):
            ask()
        assert instance.look_ups


def test_a_server_that_is_down_is_named(bedrock):
    bedrock.__exit__()
    with pytest.raises(CourseError, match="down or cannot be reached"):
        ask()


@pytest.mark.parametrize("fault", [THROTTLE, refuse(503, "ServiceUnavailableException", "Busy.")])
def test_retries_are_shown(bedrock, capsys, fault):
    bedrock.faults += [fault] * 2
    with Meter() as meter:
        assert ask() == "Hello."
    shown = capsys.readouterr().err
    assert shown.count("asker may wait and try again") == 2
    assert [call.tokens > 0 for call in meter.calls] == [False, False, True]
    assert meter.problems == []


def test_the_agents_retry_strategy_makes_the_only_retries(bedrock):
    bedrock.faults += [THROTTLE] * 99
    with pytest.raises(CourseError, match=r"throttled.*quota"):
        agent(retry_strategy=ModelRetryStrategy(max_attempts=3, initial_delay=0))("Hi.")
    assert len(bedrock.requests) == 3


@pytest.mark.parametrize(
    "fault",
    [
        break_off(),
        break_off(finish=True),
        break_off(b"\0\0\1\0\0", finish=True),
        break_off(frame("modelStreamErrorException", {"message": "Oh."}, "exception"), True),
    ],
    ids=["dropped", "ended early", "half a frame", "stream error"],
)
def test_a_stream_cut_midway_is_no_answer_but_is_billed(bedrock, fault):
    bedrock.rule = lambda request: "word " * 100
    bedrock.faults.append(fault)
    with Meter() as meter, pytest.raises(CourseError, match="broke off midway"):
        ask()
    (call,) = meter.calls
    assert call.estimated and call.output_tokens == 50 and call.reply.text == "word " * 40
    assert "1 failed; 1 with estimated tokens" in repr(meter)
    assert dollar_cap().spent >= call.usd > 0


def test_a_stream_throttled_midway_is_billed_and_asked_for_again(bedrock):
    bedrock.rule = lambda request: "word " * 100
    throttled = frame("throttlingException", {"message": "Oh."}, "exception")
    bedrock.faults.append(break_off(throttled, True))
    with Meter() as meter:
        assert ask().split() == ["word"] * 100
    assert [(call.estimated, call.output_tokens) for call in meter.calls] == [(1, 50), (0, 125)]


def test_a_conversation_that_does_not_fit_is_trimmed_in_the_open(bedrock, capsys):
    asker = agent()
    asker("One.")
    asker("Two.")
    bedrock.faults.append(
        refuse(400, "ValidationException", "Input is too long for requested model.")
    )
    with Meter() as meter:
        asker("Three.")
    assert len(bedrock.requests[-1]["messages"]) < 5 and meter.problems == []
    assert "asker may drop old messages" in capsys.readouterr().err


def test_a_silent_server_times_out(bedrock):
    os.environ["COURSE_TIMEOUT_SECONDS"] = "0.2"
    bedrock.faults.append(lambda handler, frames: time.sleep(5))
    with pytest.raises(CourseError, match="went silent"):
        ask()


def test_a_call_cancelled_by_a_node_timeout_is_billed_and_frees_its_reservation(bedrock):
    ask()
    bedrock.faults.append(lambda handler, frames: (time.sleep(1), break_off()(handler, frames)))
    builder = GraphBuilder().set_max_node_executions(1).set_node_timeout(0.3)
    builder.add_node(agent())
    with Meter() as meter, pytest.raises(Exception, match="timed out"):
        builder.build()("Go.")
    assert meter.calls[0].estimated and dollar_cap().held == []


def test_a_reply_cut_at_the_token_limit_is_no_answer(bedrock):
    os.environ["COURSE_MAX_TOKENS"] = "5"
    bedrock.rule = lambda request: "word " * 100
    with Meter() as meter, pytest.raises(MaxTokensReachedException):
        ask()
    assert "1 cut at the token limit" in repr(meter)


@pytest.mark.parametrize("text", ["", "Let me see."])
def test_half_a_tool_call_is_not_run_and_the_conversation_goes_on(bedrock, text):
    os.environ["COURSE_MAX_TOKENS"] = "5"
    bedrock.rule = lambda request: Reply(text, (ToolCall("ping", {"why": "x" * 99}),))
    asker = agent(tools=[ping])
    with pytest.raises(MaxTokensReachedException):
        asker("Go.")
    bedrock.rule = lambda request: "Done."
    asker("Again.")
    assert len(bedrock.requests) == 2 and bedrock.rejected == []


def test_an_agent_that_was_stopped_can_be_asked_again(bedrock):
    bedrock.rule = ping_first
    asker = agent(tools=[ping])
    set_budget(0)
    with pytest.raises(CourseError, match="spending cap"):
        asker("One.")
    set_budget(1)
    asker("Two.", limits={"turns": 1})
    assert str(asker("Three.")) == "Done.\n"


def test_an_empty_reply_can_be_passed_on(bedrock):
    def rule(request):
        if request.tools and not request.tool_results:
            return ToolCall("mute", {"input": "Speak."})
        return ""

    bedrock.rule = rule
    agent(tools=[agent("mute").as_tool()])("Go.")
    assert len(bedrock.billed) == 3 and "[blank text]" in str(bedrock.requests[-1])


def test_a_failure_after_a_tool_call_is_still_a_course_error(bedrock):
    def then_fail(request):
        if request.tool_results:
            bedrock.faults.append(refuse(403, "ExpiredTokenException", "Expired."))
        return ping_first(request)

    bedrock.rule = then_fail
    with pytest.raises(CourseError, match="have expired"):
        agent(tools=[ping])("Go.")


def test_structured_output_is_billed_as_reported_even_when_invalid(bedrock):
    bedrock.rule = lambda request: ToolCall("Verdict", {"breaking": request.prompt})
    with Meter() as meter:
        assert constrained("true") == Verdict(breaking=True)
        with pytest.raises(ValueError, match="Verdict"):
            constrained("perhaps")
    assert [call.tokens for call in meter.calls] == [u["totalTokens"] for u in bedrock.billed]
    assert not any(call.estimated for call in meter.calls) and meter.problems == []


def test_settings_reach_the_provider_but_the_model_changes_only_by_the_switch(bedrock):
    course_model().update_config(temperature=0.5, max_tokens=7)
    ask()
    assert bedrock.requests[0]["inferenceConfig"] == {"maxTokens": 7, "temperature": 0.5}
    with pytest.raises(CourseError, match="use_model"):
        course_model().update_config(model_id="other")


def test_a_bill_keeps_real_and_simulated_dollars_apart(bedrock):
    with Meter() as meter:
        ask()
        use_model("stand-in")
        ask()
    real, simulated = repr(meter).split(" and ")
    assert real.startswith("1 model call") and "nothing spent" not in real
    assert simulated.startswith("1 model call") and "nothing spent" in simulated


def turn(role, *blocks):
    return {"role": role, "content": [{"text": b} if isinstance(b, str) else b for b in blocks]}


USE = {"toolUse": {"toolUseId": "a", "name": "ping", "input": {}}}
RESULT = {"toolResult": {"toolUseId": "a", "content": [{"text": "pong"}]}}
HI, CALLS = turn("user", "Hi."), turn("assistant", USE)


@pytest.mark.parametrize(
    ("messages", "tool_name", "rule"),
    [
        ([turn("assistant", "Hi."), HI], None, "must start with a user"),
        ([HI, HI], None, "must alternate"),
        ([turn("user", " ")], None, "is blank"),
        ([turn("user", RESULT)], "ping", "exceed the toolUse blocks"),
        ([HI, CALLS, HI], "ping", "Expected toolResult"),
        ([HI, CALLS, turn("user", RESULT)], None, "toolConfig field must be defined"),
        ([HI, *[CALLS, turn("user", RESULT)] * 2], "ping", "duplicate Ids"),
        ([HI], "two words", "constraints on ToolName"),
    ],
)
def test_the_server_refuses_what_bedrock_would(bedrock, messages, tool_name, rule):
    spec = {"name": tool_name, "inputSchema": {"json": {"type": "object"}}}
    tools = {"toolConfig": {"tools": [{"toolSpec": spec}]}} if tool_name else {}
    client = KERNEL.connect(chosen_model()).model.client
    with pytest.raises(ClientError, match=rule):
        client.converse_stream(modelId="m", messages=messages, **tools)
