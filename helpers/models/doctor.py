"""Check the install and the chosen model, and name the cause and the cure of what is wrong."""

import os
import re
from contextlib import suppress
from importlib import metadata
from typing import Any

from strands import Agent, tool
from strands.models import Model
from strands.types.exceptions import MaxTokensReachedException

from helpers import kit
from helpers.errors import CourseError
from helpers.kit.recording_file import Recording
from helpers.models import settings
from helpers.models.switch import KERNEL

SDK = ("strands-agents", "strands-agents-tools")


def doctor() -> None:
    """Print a line for each check. The first that fails raises a `CourseError`."""
    print(f"ok    Install: {_check_install()}")
    settings.check_all()
    choice = settings.chosen_model()
    kind, _, name = choice.partition(":")
    try:
        if kind == settings.REPLAY:
            _check_recording(name)
        elif kind in settings.PROVIDERS:
            _check_real_model(choice)
        else:
            _calls_a_tool(kit.scripted(kit.ToolCall("ready")))
            print("ok    Model: the course answers by itself, with no account and no network")
            print(f"ok    Cap on real models: {KERNEL.caps()[0]}")
    except (kit.CapReached, kit.RecordingError) as error:
        raise CourseError(str(error)) from error


def _check_install() -> str:
    """The lessons describe one version of the SDK, the one that the package pins."""
    pins = "\n".join(metadata.requires("strands-patterns") or ())
    for package in SDK:
        pinned = re.search(rf"^{package}(\[.*\])?==([\w.]+)", pins, re.MULTILINE)
        found = next((d.version for d in metadata.distributions(name=package)), "missing")
        if pinned and found != pinned[2]:
            raise CourseError(
                f"{package} is {found}, and the lessons were written for {pinned[2]}. "
                "Install the course again, in an environment of its own."
            )
    return ", ".join(f"{package} {metadata.version(package)}" for package in SDK)


def _check_recording(file: str) -> None:
    recording = Recording(file)
    recording.read()
    if recording.latest is None:
        raise CourseError(
            f"The recording {recording.path} holds no replies. Record the lessons first."
        )
    calls = sum(map(len, recording.takes.values()))
    print(f"ok    Model: a recording of {recording.latest.model}, {calls:,} calls, free to replay")


def _check_real_model(choice: str) -> None:
    if file := os.environ.get("COURSE_RECORD", "").strip():
        Recording(file).check(choice)
        print("ok    Recording: the file can be written")
    with kit.Meter() as meter:
        used_tool = _calls_a_tool(KERNEL.real_model(choice))  # Never from a recording.
    print(f"ok    Model: {KERNEL.connect(choice).where} answers. {meter!r}")
    if used_tool:
        print("ok    Tools: it calls them")
    else:
        print(
            "weak  Tools: it accepts them, but did not call one when told to. Lessons will finish, "
            "with poor results; docs/models.md recommends better models."
        )
    print("ok    Cap:", "; ".join(str(cap) for cap in KERNEL.caps() if cap.spent))


def _calls_a_tool(model: Model) -> bool:
    """One model call."""

    @tool
    def ready() -> str:
        """Say that you are ready."""
        return "ok"

    at_once: dict[str, Any] = {"retry_strategy": None, "context_manager": False}
    agent = Agent(name="doctor", model=model, tools=[ready], callback_handler=None, **at_once)
    with suppress(MaxTokensReachedException):  # It answered, if at too great a length.
        agent("Call the ready tool. Write nothing else.", limits={"turns": 1})
    return any("toolUse" in block for message in agent.messages for block in message["content"])
