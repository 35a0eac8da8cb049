"""Horcrux Hunt on servers that cut replies, throttle, reason in secret and have other prices."""

import json
from dataclasses import replace

import boto3
import pytest
from moto import mock_aws
from strands.models.openai import OpenAIModel

from helpers.errors import CourseError
from helpers.horcrux import BEST, HARRY, NAIVE, RUNGS, Folder, Match, report, resume, save
from helpers.horcrux.stores import CloudWatch
from helpers.kit import Meter
from helpers.models import course_model, providers, set_budget, stand_in_reply, use_model
from tests.live.chat_server import chunk, streams

ALWAYS_ASKS = replace(BEST, ask_when=None)


def says(text, finish="stop", written=10):
    usage = {"prompt_tokens": 100, "completion_tokens": written, "total_tokens": 100 + written}
    return streams(chunk(finish, role="assistant", content=text), {"choices": [], "usage": usage})


def refuses(status, message):
    return lambda handler: handler.send_json(status, {"error": {"message": message}})


def first_option(server, written=10):
    def answer(handler):
        schema = server.requests[-1]["response_format"]["json_schema"]["schema"]
        move = schema["properties"]["move"]["enum"][0]
        says(json.dumps({"move": move}), written=written)(handler)

    return answer


def metrics_of(match, folder):
    report(match.outcome(), "rung", Folder(folder))
    return json.loads((folder / "metrics.jsonl").read_bytes().splitlines()[-1])


@pytest.mark.parametrize("design", [NAIVE, ALWAYS_ASKS])
def test_a_cut_reply_is_a_rejected_move_and_is_billed(server, design):
    use_model("openai:small")
    server.faults.append(says("MOVE: attack Azkaban, unless", "length", written=4096))
    match = Match(design, 0, course_model()).play(turns=1)
    assert (match.charges[0].rejected, match.charges[0].output_tokens) == (True, 4096)
    assert "the reply was too long" in str(server.requests[1])
    assert match.game.turn == 2


@pytest.mark.parametrize("design", [NAIVE, ALWAYS_ASKS])
def test_a_throttled_call_is_tried_again_and_costs_no_attempt(server, design):
    use_model("openai:small")
    answer = says("MOVE: search Burrow") if design is NAIVE else first_option(server)
    server.faults.extend([*[refuses(429, "Rate limit reached")] * 4, answer])
    match = Match(design, 0, course_model()).play(turns=1)
    (charge,) = (charge for charge in match.charges if charge.agent == HARRY)
    assert (charge.rejected, charge.input_tokens, match.model_turns) == (False, 100, 1)


def test_a_history_that_overflows_is_shortened_once(server):
    use_model("openai:small")
    server.text = "MOVE: retreat Burrow"
    match = Match(replace(NAIVE, heuristics=lambda threat: threat.legal[-1]), 0, course_model())
    match.play(turns=4)
    server.faults.append(refuses(400, "This model's maximum context length is 600 tokens"))
    match.play(turns=2)
    assert [len(request["messages"]) for request in server.requests[-3:]] == [10, 8, 10]
    assert not any(charge.rejected for charge in match.charges)


def test_hidden_reasoning_is_billed_as_the_server_reports_it_and_stops_at_the_cap(
    server, monkeypatch
):
    def as_if_remote(config):  # A server on this machine is taken to be free, and not OpenAI's.
        return replace(providers.openai(config), is_local=False)

    monkeypatch.setitem(providers.BUILDERS, "openai", as_if_remote)
    monkeypatch.setattr("helpers.kit.billing._model_key", lambda model: ("openai", "gpt-5-mini"))
    use_model("openai:gpt-5-mini")
    set_budget(0.01)
    server.faults.extend([first_option(server, written=1010)] * 100)
    match = Match(BEST, 0, course_model())
    with Meter() as meter, pytest.raises(CourseError, match="spending cap"):
        match.play()
    a_call = (100 * 0.25 + 1010 * 2) / 1e6
    assert match.outcome().usd == pytest.approx(len(server.requests) * a_call)
    assert match.outcome().usd == pytest.approx(meter.usd)
    assert 0.01 <= meter.usd < 0.01 + a_call


@pytest.mark.parametrize("rung", ["naive_cached", "best"])
def test_metrics_hold_the_dollars_of_the_model_that_played(bedrock, tmp_path, rung):
    bedrock.rule = stand_in_reply
    use_model("bedrock:global.anthropic.claude-haiku-4-5-20251001-v1:0")
    save(Match(RUNGS[rung], 0, course_model()).play(turns=5), "game", Folder(tmp_path))
    match = resume("game", Folder(tmp_path), model=course_model()).play(turns=5)
    haiku = sum(usage["inputTokens"] + 5 * usage["outputTokens"] for usage in bedrock.billed) / 1e6
    metrics = metrics_of(match, tmp_path)
    assert metrics["usd"] == pytest.approx(haiku) != 0
    assert ["haiku" in basis for basis in metrics["basis"]] == [True]


def test_a_model_with_no_price_has_no_dollars(server, tmp_path):
    use_model("ollama:small")
    save(Match(NAIVE, 0, course_model()).play(turns=1), "game", Folder(tmp_path))
    match = resume("game", Folder(tmp_path))
    assert metrics_of(match, tmp_path)["usd"] is None
    with mock_aws():
        client = boto3.client("cloudwatch", region_name="us-east-1")
        report(match.outcome(), "naive", CloudWatch(client))
        names = {metric["MetricName"] for metric in client.list_metrics()["Metrics"]}
    assert names == {"won", "turns", "calls", "rejected"}


def test_a_model_of_your_own_is_metered(server):
    model = OpenAIModel(
        client_args={"api_key": "dummy", "base_url": f"{server.url}/v1"}, model_id="m"
    )
    assert {charge.input_tokens for charge in Match(NAIVE, 0, model).play(turns=1).charges} == {30}
