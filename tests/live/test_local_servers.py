"""Ollama's and OpenAI's clients against a loopback server. The opt-in tests use a real Ollama."""

import os

import pytest
from strands import Agent
from strands.models._provider_name import _model_key

from helpers.errors import CourseError
from helpers.kit import Meter, list_price
from helpers.models import course_model, use_model
from helpers.models.switch import KERNEL
from tests.live.agents import Verdict, agent, ask, constrained, dollar_cap, ping, token_cap
from tests.live.chat_server import PROVIDERS


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_local_model_needs_no_key_and_has_no_price_whatever_its_name(server, provider):
    use_model(f"{provider}:gpt-4o")
    with Meter() as meter:
        assert ask() == "Hello."
    assert repr(meter) == f"1 model call, 33 tokens ({provider}:gpt-4o: no list price)"
    assert (token_cap().spent, dollar_cap().spent) == (33, 0)
    (sent,) = server.requests
    assert (sent.get("max_tokens") or sent["options"]["num_predict"]) == 4096


def test_openai_itself_needs_a_key_and_is_priced():
    with pytest.raises(CourseError, match="Set OPENAI_API_KEY"):
        KERNEL.connect("openai:gpt-4o")  # Which sends nothing.
    os.environ["OPENAI_API_KEY"] = "dummy"
    assert list_price("gpt-4o", _model_key(KERNEL.real_model("openai:gpt-4o"))[0])


def test_ollama_is_told_never_to_cut_a_prompt(server):
    use_model("ollama:m")
    ask()
    (sent,) = server.requests
    assert (sent["truncate"], sent["shift"], sent["options"]["num_ctx"]) == (False, False, 16_384)


def test_an_ollama_too_old_to_be_told_is_refused(server):
    use_model("ollama:m")
    server.ollama_version = "0.9.6"
    with pytest.raises(CourseError, match="Update it to"):
        ask()


def test_ollamas_openai_endpoint_is_not_sent_what_it_might_cut(server):
    use_model("openai:m")
    server.ollama_version = "0.24.0"
    with pytest.raises(CourseError, match="choose ollama:m"):
        ask("word " * 2000)
    assert server.requests == []


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(
    ("status", "text", "cause", "requests"),
    [
        (404, "model 'm' not found", "no model called m", 1),
        (400, "m does not support tools", "does not support tools, which", 1),
        (400, "the input length exceeds the context length", "does not fit the context", 1),
        (401, "unauthorized", "credentials for m", 1),
        (429, "insufficient_quota", "no credit", 1),
        (429, "slow down", "throttled", 6),
        (503, "server busy", "overloaded", 6),
    ],
)
def test_a_refusal_is_named(server, provider, status, text, cause, requests):
    use_model(f"{provider}:m")
    server.error = status, text
    with pytest.raises(CourseError, match=cause):
        ask()
    assert len(server.requests) == requests


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("was_up", [False, True])
def test_a_server_that_is_down_is_named(server, provider, was_up):
    use_model(f"{provider}:m")
    if was_up:
        ask()
    server.__exit__()
    with pytest.raises(CourseError, match=r"cannot be reached.*(ollama serve|start it)"):
        ask()


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_stream_cut_midway_is_no_answer(server, provider):
    use_model(f"{provider}:m")
    server.finish = False
    with pytest.raises(CourseError, match="broke off"):
        ask()


@pytest.mark.parametrize("provider", PROVIDERS)
def test_structured_output_is_held_to_the_schema_and_billed_as_reported(server, provider):
    use_model(f"{provider}:m")
    with Meter() as meter:
        with pytest.raises(ValueError, match="Verdict"):
            constrained()
        server.text = '{"breaking": false}'
        assert constrained() == Verdict(breaking=False)
    assert [(call.tokens, call.estimated) for call in meter.calls] == [(33, False)] * 2
    assert "breaking" in schema_in(server.requests[0])["properties"]


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("text", ['{"breaking": true}', 'So:\n```json\n{"breaking": true}\n```'])
def test_an_agents_verdict_is_held_to_the_schema_in_one_call(server, provider, text):
    use_model(f"{provider}:m")
    server.text = text
    judge = agent(structured_output_model=Verdict)
    assert [judge("Go.").structured_output for _ in range(2)] == [Verdict(breaking=True)] * 2
    assert len(server.requests) == 2 and not server.requests[0].get("tools")
    assert "breaking" in schema_in(server.requests[0])["properties"]
    ask()
    assert not {"format", "response_format"} & server.requests[-1].keys()


@pytest.mark.parametrize("provider", PROVIDERS)
def test_an_agent_with_other_tools_is_free_until_its_verdict_is_due(server, provider):
    use_model(f"{provider}:m")
    server.text = '{"breaking": true}'
    assert agent(tools=[ping])("Go.", structured_output_model=Verdict).structured_output.breaking
    assert len(server.requests[0]["tools"]) == 2 and schema_in(server.requests[1])


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_plain_model_is_only_offered_the_tool_and_leaves_the_others_held(server, provider):
    use_model(f"{provider}:m")
    server.text = '```json\n{"breaking": true}\n```'
    plain = Agent(course_model(plain=True), structured_output_model=Verdict, callback_handler=None)
    assert plain("Go.", limits={"structured_output_attempts": 1}).structured_output is None
    assert not any({"format", "response_format"} & sent.keys() for sent in server.requests)
    assert agent(structured_output_model=Verdict)("Go.").structured_output.breaking


def schema_in(request):
    return request.get("format") or request["response_format"]["json_schema"]["schema"]


def test_a_key_that_the_server_quotes_is_not_shown(server):
    use_model("openai:m")
    os.environ["OPENAI_API_KEY"] = "sk-not-a-real-key"
    server.error = 401, "Incorrect key: sk-not-a-real-key"
    with pytest.raises(CourseError, match="Incorrect key: <OPENAI_API_KEY>"):
        ask()
