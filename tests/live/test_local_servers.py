"""Ollama's and OpenAI's clients against a loopback server. The opt-in tests use a real Ollama."""

import json
import os

import pytest

from helpers.errors import CourseError
from helpers.models import Meter, budget, use_model
from helpers.models.switch import live_model
from tests.live.agents import Verdict, ask, constrained
from tests.live.loopback import Server

PROVIDERS = ["ollama", "openai"]


class ChatServer(Server):
    text, error, ollama_version, finish = "Hello.", None, None, True

    def look_up(self, handler):
        version = self.ollama_version
        handler.send_json(*(200, {"version": version}) if version else (404, {}))

    def answer(self, handler, body):
        self.requests.append(body)
        message = {"role": "assistant", "content": self.text}
        if self.error:
            status, text = self.error
            is_ollama = handler.path == "/api/chat"
            handler.send_json(status, {"error": text if is_ollama else {"message": text}})
        elif handler.path == "/api/chat":
            line = {"message": message, "done": True, "prompt_eval_count": 30, "eval_count": 3}
            chunk = f"{json.dumps(line)}\n".encode()
            handler.send_chunks("application/x-ndjson", [chunk], finish=self.finish)
        elif body.get("stream"):
            usage = {"prompt_tokens": 30, "completion_tokens": 3, "total_tokens": 33}
            choices = [{"index": 0, "delta": message, "finish_reason": "stop"}]
            lines = [{"choices": choices}, {"choices": [], "usage": usage}]
            chunks = [f"data: {json.dumps(line)}\n\n".encode() for line in lines]
            handler.send_chunks("text/event-stream", chunks, finish=self.finish)
        else:
            choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
            handler.send_json(200, {"choices": choices})


@pytest.fixture
def server(restore_environment):
    with ChatServer() as server:
        os.environ.update(OLLAMA_HOST=server.url, OPENAI_BASE_URL=f"{server.url}/v1")
        yield server


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_local_model_needs_no_key_and_has_no_price_whatever_its_name(server, provider):
    use_model(f"{provider}:gpt-4o")
    with Meter() as meter:
        assert ask() == "Hello."
    assert repr(meter) == f"1 model call, 33 tokens ({provider}:gpt-4o: no list price)"
    assert (budget.TOKENS.spent, budget.DOLLARS.spent) == (33, 0)
    (sent,) = server.requests
    assert (sent.get("max_tokens") or sent["options"]["num_predict"]) == 4096


def test_openai_itself_needs_a_key_and_is_priced():
    model = live_model("openai:gpt-4o")  # Only connected, which sends nothing.
    with pytest.raises(CourseError, match="Set OPENAI_API_KEY"):
        model.account()
    os.environ["OPENAI_API_KEY"] = "dummy"
    assert model.account() is budget.DOLLARS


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
        (429, "slow down", "throttled", 5),
        (503, "server busy", "overloaded", 5),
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
def test_structured_output_reports_no_usage_so_it_is_estimated(server, provider):
    use_model(f"{provider}:m")
    with Meter() as meter:
        with pytest.raises(ValueError, match="No valid Verdict"):
            constrained()
        server.text = '{"breaking": false}'
        assert constrained() == Verdict(breaking=False)
    assert "2 with estimated tokens" in repr(meter)
    assert budget.TOKENS.spent == 2 * meter.tokens > 0


def test_a_key_that_the_server_quotes_is_not_shown(server):
    use_model("openai:m")
    os.environ["OPENAI_API_KEY"] = "sk-not-a-real-key"
    server.error = 401, "Incorrect key: sk-not-a-real-key"
    with pytest.raises(CourseError, match="Incorrect key: <OPENAI_API_KEY>"):
        ask()
