import itertools
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from strands import Agent

from helpers.cli import main
from helpers.errors import CourseError
from helpers.kit import Meter, ToolCall, recorded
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
from tests.live.bedrock_server import refuse

VERSION_1 = Path(__file__).with_name("recording_v1.jsonl")


@pytest.fixture
def file(bedrock, tmp_path):
    """Recording is on, and the model never says the same thing twice."""
    numbers = itertools.count()
    bedrock.rule = lambda request: f"{request.prompt} é{next(numbers)}"
    os.environ["COURSE_RECORD"] = str(tmp_path / "l'atelier 1.jsonl")
    return Path(os.environ["COURSE_RECORD"])


def replay_from(file):
    KERNEL.new_cell()
    use_model(f"replay:{file}")


def test_a_replay_gives_the_same_replies_and_bill_for_nothing(bedrock, file):
    bedrock.rule = ping_first
    with Meter() as original:
        (first := agent(tools=[ping]))("Go.")
    bedrock.__exit__()
    spent = dollar_cap().spent
    set_budget(0)
    replay_from(file)
    with Meter() as replayed:
        (again := agent(tools=[ping]))("Go.")
    assert [m["content"] for m in again.messages] == [m["content"] for m in first.messages]
    assert replayed.table().equals(original.table())
    assert "replayed, nothing spent" in repr(replayed) and dollar_cap().spent == spent


def test_random_tool_ids_do_not_change_the_request(file):
    def after_a_direct_call():
        asker = agent(tools=[ping])
        asker.tool.ping()  # The SDK makes up an id for it.
        return str(asker("Go."))

    first = after_a_direct_call()
    replay_from(file)
    assert after_a_direct_call() == first


@pytest.mark.parametrize(
    "changed",
    [
        lambda: ask("Hi!"),
        lambda: agent(system_prompt="Be brief.")("Hi."),
        lambda: agent(tools=[ping])("Hi."),
        lambda: agent("another")("Hi."),
        lambda: constrained("Hi."),
    ],
)
def test_a_request_that_was_not_recorded_gets_no_other_requests_answer(file, changed):
    ask("Hi.")
    replay_from(file)
    with pytest.raises(CourseError, match="does not have this request"):
        changed()


def test_identical_requests_get_their_different_replies_in_order(file):
    first, second = ask(), ask()
    replay_from(file)
    assert first != second and [ask(), ask(), ask()] == [first, second, first]


def test_a_later_lesson_replays_alone_though_it_shares_a_request(bedrock, file):
    ask(ask("Shared.") + " Lesson one.")
    KERNEL.new_cell()
    first = ask(ask("Shared.") + " Lesson two.")
    assert len(bedrock.requests) == 3
    replay_from(file)
    assert ask(ask("Shared.") + " Lesson two.") == first


def test_parallel_agents_get_their_own_replies_in_any_order(file):
    def vote(names):
        with ThreadPoolExecutor(20) as pool:
            return dict(pool.map(lambda name: (name, str(agent(name)("Vote."))), names))

    names = [f"voter {number}" for number in range(20)]
    first = vote(names)
    replay_from(file)
    assert len(set(first.values())) == 20 and vote(reversed(names)) == first


def test_kernels_that_record_to_one_file_agree_and_lose_nothing(file):
    code = "from tests.live.agents import ask; print(ascii([ask(f'Q{n}') for n in range(15)]))"
    kernels = [
        subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True)
        for _ in range(2)
    ]
    seen = {kernel.communicate()[0].strip() for kernel in kernels}
    assert all(json.loads(line) for line in file.read_bytes().splitlines())
    replay_from(file)
    assert seen == {ascii([ask(f"Q{n}") for n in range(15)])}


def test_when_another_kernel_answers_first_its_reply_stands(bedrock, file):
    def overtaken(request):
        bedrock.rule = lambda request: "First."
        other = recorded(KERNEL.real_model(chosen_model()), file)
        Agent(other, name="asker", callback_handler=None)("Hi.")
        return "Second."

    bedrock.rule = overtaken
    assert ask() == "First." and len(bedrock.billed) == 2


def test_a_failure_replays_without_credentials_until_it_is_recorded_again(bedrock, file):
    os.environ.update(AWS_ACCESS_KEY_ID="AKIASECRET", AWS_SESSION_TOKEN="SECRET")
    bedrock.faults.append(refuse(403, "AccessDeniedException", "arn:aws:iam::123:user/SECRET"))
    with pytest.raises(CourseError, match="no access"):
        ask()
    replay_from(file)
    with pytest.raises(CourseError, match=r"failed when it was recorded.*no access"):
        ask()
    KERNEL.new_cell()
    os.environ.update(bedrock.env)
    answer = ask()
    replay_from(file)
    assert ask() == answer and b"SECRET" not in file.read_bytes()


def test_a_refusal_by_the_cap_is_not_recorded(file):
    set_budget(0)
    with pytest.raises(CourseError, match="spending cap"):
        ask()
    assert file.read_bytes() == b""


def test_structured_output_replays_valid_or_not(bedrock, file):
    bedrock.rule = lambda request: ToolCall("Verdict", {"breaking": request.prompt})
    for _ in ("record", "replay"):
        assert constrained("true") == Verdict(breaking=True)
        with pytest.raises(ValueError, match="Verdict"):
            constrained("perhaps")
        replay_from(file)


def test_a_forced_tool_replays_though_bedrock_was_sent_the_other_tools_too(bedrock, file):
    bedrock.rule = lambda r: ToolCall("Verdict", {"breaking": True}) if r.forced_tool else "Hm."
    for _ in ("record", "replay"):
        result = agent(tools=[ping])("Go.", structured_output_model=Verdict)
        assert result.structured_output == Verdict(breaking=True)
        replay_from(file)


@pytest.mark.filterwarnings("ignore:Line 2 .* is unfinished")
@pytest.mark.parametrize("kept", [1, 5, 40, -9])
def test_an_interrupted_recording_replays_and_can_be_finished(bedrock, file, kept):
    one, _ = ask("One."), ask("Two.")
    first, last = file.read_bytes().splitlines(keepends=True)
    file.write_bytes(interrupted := first + last[:kept])
    replay_from(file)
    assert ask("One.") == one
    KERNEL.new_cell()
    os.environ.update(bedrock.env)
    finished = [ask("One."), ask("Two.")]
    assert file.read_bytes().startswith(interrupted) and len(bedrock.requests) == 3
    replay_from(file)
    assert [ask("One."), ask("Two.")] == finished


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: data,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: b"\n" + data.strip(),
    ],
    ids=["as written", "on Windows", "trimmed"],
)
def test_a_version_1_recording_still_replays(tmp_path, saved):
    (tmp_path / "old.jsonl").write_bytes(saved(VERSION_1.read_bytes()))
    replay_from(tmp_path / "old.jsonl")
    assert str(agent(tools=[ping], system_prompt="Be brief.")("Go.")) == "Done.\n"
    assert constrained() == Verdict(breaking=True)


@pytest.mark.filterwarnings("ignore:Line 1 .* is unfinished")
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"My notes", "Line 1 .* not part of a recording"),
        (b'{\n "cells": []\n}\n', "Line 2 .* not part of a recording"),
        (b'{"version": 1, "game": "saved"}\n', "not part of a recording"),
        (b'{"version": 1},\n', "not part of a recording"),
        (b"[1]\n", "not part of a recording"),
        ('{"version": 1}'.encode("utf-16"), "UTF-8"),
        (b'{"version": 2}\n', "version 2 recording"),
    ],
)
def test_another_file_is_neither_written_to_nor_replayed(bedrock, file, content, cause):
    file.write_bytes(content)
    for _ in ("record", "replay"):
        with pytest.raises(CourseError, match=cause):
            ask()
        replay_from(file)
    assert file.read_bytes() == content and bedrock.requests == []
    assert list(file.parent.iterdir()) == [file]


def test_a_path_that_cannot_be_used_is_named_before_anything_is_spent(bedrock, file):
    os.environ["COURSE_RECORD"] = str(file / "no folder")
    with pytest.raises(CourseError, match="Cannot record to"):
        ask()
    replay_from(file)
    with pytest.raises(CourseError, match="Cannot read the recording"):
        ask()
    assert bedrock.requests == []


def test_one_file_holds_one_model(file):
    ask()
    use_model("bedrock:acme.other-v1")
    with pytest.raises(CourseError, match="is a recording of bedrock:global"):
        ask()


def test_a_replay_reports_the_recorded_models_context(file):
    os.environ["COURSE_CONTEXT_TOKENS"] = "9000"
    ask()
    del os.environ["COURSE_CONTEXT_TOKENS"]
    replay_from(file)
    assert course_model().context_window_limit == 9000


def test_doctor_always_asks_the_real_model_and_describes_a_recording(bedrock, file, capsys):
    assert main(["doctor"]) == main(["doctor"]) == 0 and len(bedrock.requests) == 2
    assert main(["doctor", f"replay:{file}"]) == 1
    assert main(["doctor", f"replay:{VERSION_1}"]) == 0
    printed = capsys.readouterr()
    assert "holds no replies" in printed.err and "3 calls, free to replay" in printed.out
