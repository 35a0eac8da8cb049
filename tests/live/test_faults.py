"""Spending that nobody chose, broken replies, and errors, as real servers produce them."""

import json
import os

import pytest
from nbformat.v4 import new_code_cell, new_notebook
from strands.types.exceptions import MaxTokensReachedException

from helpers.cli import main
from helpers.errors import CourseError
from helpers.models import Meter, set_budget, use_model
from tests.lessons import execute, printed
from tests.live.agents import agent, ask, constrained, ping, ping_first
from tests.live.bedrock_server import EVENT_STREAM, frame, refuse
from tests.live.chat_server import PROVIDERS, ChatServer, chunk, streams

USAGE = {"inputTokens": 9, "outputTokens": 9, "totalTokens": 18}


def bedrock_says(stop, *deltas):
    """A fault: a block for each delta, and this stop reason."""
    events = [("messageStart", {"role": "assistant"})]
    for number, parts in enumerate(deltas):
        index = {"contentBlockIndex": number}
        if "toolUse" in parts[0]:
            start = {"toolUse": {"name": "ping", "toolUseId": "a"}}
            events.append(("contentBlockStart", {**index, "start": start}))
        events += [("contentBlockDelta", {**index, "delta": part}) for part in parts]
        events.append(("contentBlockStop", index))
    events += [("messageStop", {"stopReason": stop}), ("metadata", {"usage": USAGE})]
    return lambda handler, _: handler.send_chunks(EVENT_STREAM, [frame(*e) for e in events])


def http(status, body, kind="application/json"):
    return lambda handler: handler.send_chunks(kind, [body.encode()], status)


UNCHOSEN = {
    "no model": "Agent(callback_handler=None)('Hi.')",
    "a string": "Agent(model='stand-in', callback_handler=None)('Hi.')",
    "a workflow task": """
os.environ['STRANDS_WORKFLOW_DIR'] = os.getcwd()
from strands_tools import workflow
parent = Agent(model=model, tools=[workflow], callback_handler=None)
for provider in ('bedrock', 'ollama'):
    task = {'task_id': provider, 'description': 'Hi.', 'model_provider': provider}
    task['model_settings'] = {'model_id': 'm', 'host': os.environ['OLLAMA_HOST']}
    parent.tool.workflow(action='create', workflow_id=provider, tasks=[task])
    parent.tool.workflow(action='start', workflow_id=provider)""",
}


def test_a_lessons_kernel_reaches_only_a_model_that_the_learner_built(bedrock, server, tmp_path):
    set_up = "import os\nfrom strands import Agent\nfrom helpers.lesson import start_lesson\n"
    by_name = "from strands.models import BedrockModel\nAgent(model=BedrockModel())('Mine.')"
    sources = [set_up + "model = start_lesson()", *UNCHOSEN.values(), by_name]
    cells = [new_code_cell(source, metadata={"tags": ["raises-exception"]}) for source in sources]
    execute(new_notebook(cells=cells), env={"COURSE_MODEL": "stand-in"}, folder=tmp_path)
    assert [sent["messages"][0]["content"] for sent in bedrock.requests] == [[{"text": "Mine."}]]
    assert server.requests == []
    for refused in cells[1:3]:
        assert "Agent(model=model" in refused.outputs[0].traceback[0]
    assert "This cell: 2 model calls" in printed(cells[3])


def test_structured_output_is_billed_for_its_hidden_reasoning(server):
    use_model("openai:m")
    server.text = '{"breaking": true}'
    server.usage = {"prompt_tokens": 30, "completion_tokens": 1005, "total_tokens": 1035}
    set_budget(tokens=1000)
    with Meter() as meter:
        constrained()
    assert meter.tokens == 1035
    with pytest.raises(CourseError, match="spending cap"):
        constrained()


def test_a_broken_stream_is_billed_for_its_reasoning(server):
    use_model("openai:m")
    server.faults.append(streams(chunk(reasoning_content="hmm " * 4000), finish=False))
    with Meter() as meter, pytest.raises(CourseError, match="broke off"):
        ask()
    assert meter.calls[0].output_tokens == 4000


def test_a_paid_model_with_no_list_price_is_under_the_dollar_cap(bedrock):
    use_model("bedrock:arn:aws:bedrock:eu-west-1:123456789012:application-inference-profile/a1")
    set_budget(0)
    with pytest.raises(CourseError, match="spending cap"):
        ask()
    assert bedrock.requests == []


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_local_model_is_under_no_dollar_cap(server, provider):
    use_model(f"{provider}:m")
    set_budget(0)
    assert ask() == "Hello."


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_key_is_not_sent_over_plain_http_to_another_machine(server, provider):
    use_model(f"{provider}:m")
    os.environ.update(OPENAI_API_KEY="sk-dummy-key", OLLAMA_API_KEY="sk-dummy-key")
    ask()
    # Our own server is the proxy, so that the name is never looked up.
    far = "http://models.example.test"
    os.environ.update(OPENAI_BASE_URL=f"{far}/v1", OLLAMA_HOST=far)
    os.environ.update(http_proxy=server.url, no_proxy="")
    ask()
    assert ["sk-dummy-key" in (key or "") for key in server.keys] == [True, False]


@pytest.mark.parametrize("provider", [*PROVIDERS, "bedrock"])
def test_a_prompt_for_a_local_server_goes_to_no_proxy(server, bedrock, provider):
    use_model(f"{provider}:m")
    with ChatServer() as proxy:
        os.environ.update(http_proxy=proxy.url, HTTP_PROXY=proxy.url, no_proxy="", NO_PROXY="")
        assert ask() == "Hello."
    assert proxy.requests == [] == proxy.look_ups


@pytest.mark.parametrize("stop", ["max_tokens", "model_context_window_exceeded"])
def test_a_cut_reply_is_no_answer(bedrock, stop):
    bedrock.faults.append(bedrock_says(stop, [{"text": "Delete the old cache folder"}]))
    with pytest.raises(MaxTokensReachedException):
        ask()


def test_a_cell_says_in_a_few_lines_that_a_reply_was_cut(bedrock):
    set_up = "from helpers.lesson import start_lesson\nmodel = start_lesson()"
    call = "from strands import Agent\nAgent(model=model, callback_handler=None)('Hi.')"
    cells = [new_code_cell(set_up), new_code_cell(call, metadata={"tags": ["raises-exception"]})]
    execute(new_notebook(cells=cells), env={"COURSE_MAX_TOKENS": "1"})
    assert len("".join(cells[1].outputs[0].traceback)) < 500
    assert "raise COURSE_MAX_TOKENS" in printed(cells[1])


def test_a_filtered_reply_is_no_answer(bedrock):
    bedrock.faults.append(bedrock_says("content_filtered", [{"text": "Delete the old"}]))
    with pytest.raises(CourseError, match="filter stopped"):
        ask()


@pytest.mark.parametrize(
    ("provider", "lines"),
    [
        ("openai", [chunk(content="Delete the")]),
        ("openai", []),
        ("ollama", [{"message": {"role": "assistant", "content": "Delete the"}, "done": False}]),
        ("ollama", []),
    ],
)
def test_a_stream_with_no_finish_reason_is_no_answer(server, provider, lines):
    use_model(f"{provider}:m")
    server.faults.append(streams(*lines))
    with pytest.raises(CourseError, match="broke off"):
        ask()


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("<html>\n<h1>Please sign in</h1></html>", "text/html"),
        ('{"error": "Please sign in"}', "application/json"),
    ],
)
def test_a_200_that_holds_no_reply_fails_with_the_servers_words(
    server, capsys, provider, body, kind
):
    server.faults += [http(200, body, kind)] * 9
    assert main(["doctor", f"{provider}:m"]) == 1
    assert "Please sign in" in capsys.readouterr().err


def test_signed_reasoning_goes_back_to_bedrock_also_from_a_recording(bedrock, tmp_path):
    thought = [{"reasoningContent": {"text": "Hm."}}, {"reasoningContent": {"signature": "c2ln"}}]
    bedrock.rule = ping_first
    bedrock.faults.append(bedrock_says("tool_use", thought, [{"toolUse": {"input": "{}"}}]))
    os.environ["COURSE_RECORD"] = str(file := tmp_path / "first.jsonl")
    agent(tools=[ping])("Go.")
    (tmp_path / "half.jsonl").write_bytes(file.read_bytes().splitlines(keepends=True)[0])
    os.environ["COURSE_RECORD"] = str(tmp_path / "half.jsonl")
    agent(tools=[ping])("Go.")
    signed = {"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "c2ln"}}}
    assert [sent["messages"][1]["content"][0] for sent in bedrock.requests[1:]] == [signed] * 2


@pytest.mark.parametrize(
    ("status", "error", "cause", "words"),
    [
        (402, "Top up your balance", "no credit", "Top up"),
        (429, {"message": "See your plan", "type": "insufficient_quota"}, "no credit", "your plan"),
        (429, {"message": "See your plan", "code": "insufficient_quota"}, "no credit", "your plan"),
        (418, "I am a\nteapot", "does not know this error", "teapot"),
        (400, {"reason": "Odd request"}, "does not know this error", "Odd request"),
    ],
)
def test_an_openai_error_is_named_at_once_with_the_servers_words(
    server, status, error, cause, words
):
    use_model("openai:m")
    server.faults += [http(status, json.dumps({"error": error}))] * 9
    with pytest.raises(CourseError, match=rf"(?s){cause}.*{words}"):
        ask()
    assert len(server.requests) == 1


def test_a_tool_call_that_ollama_cannot_parse_is_asked_for_again(server):
    use_model("ollama:m")
    server.faults.append(http(500, '{"error": "error parsing tool call: raw=\'{\'"}'))
    assert ask() == "Hello."


def test_a_model_too_big_for_ollama_is_named_at_once(server):
    use_model("ollama:m")
    server.error = 500, "model requires more system memory (13.4 GiB) than is available (7.1 GiB)"
    with pytest.raises(CourseError, match="smaller model"):
        ask()
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "fault",
    [
        refuse(424, "ModelErrorException", "Model produced invalid sequence as part of ToolUse."),
        bedrock_says("malformed_tool_use", [{"text": "I will"}]),
    ],
)
def test_a_tool_call_that_bedrock_cannot_read_is_asked_for_again(bedrock, tmp_path, fault):
    os.environ["COURSE_RECORD"] = str(tmp_path / "run.jsonl")
    bedrock.faults.append(fault)
    assert ask() == "Hello."
    use_model(f"replay:{tmp_path / 'run.jsonl'}")
    assert ask() == "Hello."


@pytest.mark.parametrize(("total", "estimated"), [(33, False), (None, True)])
def test_a_null_token_count_is_worked_out_or_estimated(server, total, estimated):
    use_model("openai:m")
    server.usage = {"prompt_tokens": 30, "completion_tokens": None, "total_tokens": total}
    with Meter() as meter:
        assert ask() == "Hello."
    assert meter.calls[0].estimated == estimated and meter.calls[0].output_tokens > 0


def test_a_tool_call_with_no_id_runs_and_replays(server, tmp_path):
    use_model("openai:m")
    os.environ["COURSE_RECORD"] = str(tmp_path / "run.jsonl")
    call = {"index": 0, "function": {"name": "ping", "arguments": "{}"}}
    server.faults.append(streams(chunk("tool_calls", tool_calls=[call])))
    for _ in ("record", "replay"):
        with Meter() as meter:
            agent(tools=[ping])("Go.")
        assert meter.calls[-1].request.tool_results[0].text == "pong"
        use_model(f"replay:{tmp_path / 'run.jsonl'}")


def test_a_recording_that_holds_a_tool_call_with_no_id_opens(tmp_path):
    line = {"version": 1, "key": "k", "n": 0, "agent": "a", "model": "openai:m"}
    line["reply"] = [{"tool": "ping", "id": None, "input": "{}"}]
    (tmp_path / "old.jsonl").write_text(json.dumps(line), encoding="utf-8")
    assert main(["doctor", f"replay:{tmp_path / 'old.jsonl'}"]) == 0


def test_a_cut_reply_is_asked_for_again_once_the_limit_is_raised(bedrock, tmp_path):
    bedrock.rule = lambda request: "word " * 100
    for number, limit in enumerate(["5", "5", "500"]):
        file = tmp_path / f"{number}.jsonl"  # A copy, so that each round counts from the start.
        file.write_bytes(b"" if number == 0 else (tmp_path / "0.jsonl").read_bytes())
        os.environ.update(COURSE_MAX_TOKENS=limit, COURSE_RECORD=str(file))
        try:
            words = len(ask().split())
        except MaxTokensReachedException:
            words = 0
    assert (words, len(bedrock.requests)) == (100, 2)
    use_model(f"replay:{file}")
    assert len(ask().split()) == 100


@pytest.mark.parametrize(
    ("right", "typed"), [('"Hello."', '"Hello.'), ('"n": 0,', '"n": 0'), ('"reply"', '"repyl"')]
)
def test_a_mistyped_line_of_a_recording_is_named(bedrock, tmp_path, right, typed):
    os.environ["COURSE_RECORD"] = str(file := tmp_path / "run.jsonl")
    ask()
    typo = tmp_path / "typo.jsonl"
    typo.write_bytes(file.read_bytes().replace(right.encode(), typed.encode()))
    use_model(f"replay:{typo}")
    with pytest.raises(CourseError, match="Line 1 "):
        ask()
