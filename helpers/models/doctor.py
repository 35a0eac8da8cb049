"""Check the install and the chosen model, and name the cause and the cure of what is wrong."""

import re
from importlib import metadata

from strands import Agent, tool

from helpers.errors import CourseError
from helpers.models import budget, settings
from helpers.models.meter import Meter
from helpers.models.metered import MeteredModel
from helpers.models.replay import Recorder, recording_at
from helpers.models.request import ToolCall
from helpers.models.switch import (
    REPLAY,
    STAND_IN,
    chosen_backend,
    chosen_model,
    live_model,
    scripted,
)

SDK = ("strands-agents", "strands-agents-tools")


def doctor() -> None:
    """Print a line for each check. The first that fails raises a `CourseError`."""
    print(f"ok    Install: {_check_install()}")
    settings.check_all()
    choice = chosen_model()
    kind, _, name = choice.partition(":")
    if kind == REPLAY:
        _check_recording(name)
    elif kind == STAND_IN:
        _calls_a_tool(scripted(ToolCall("ready")))
        print("ok    Model: the stand-in answers, with no account and no network")
        print(f"ok    Cap on real models: {budget.DOLLARS}")
    else:
        _check_real_model(choice)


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
    recording = recording_at(file)
    recording.read()
    if recording.latest is None:
        raise CourseError(
            f"The recording {recording.path} holds no replies. Record the lessons first."
        )
    calls = sum(map(len, recording.takes.values()))
    print(f"ok    Model: a recording of {recording.latest.model}, {calls:,} calls, free to replay")


def _check_real_model(choice: str) -> None:
    if isinstance(backend := chosen_backend(), Recorder):
        backend.check()
        print("ok    Recording: the file can be written")
    live = live_model(choice)  # Never the recorder, which might answer from its file.
    with Meter() as meter:
        used_tool = _calls_a_tool(MeteredModel(lambda: live))
    print(f"ok    Model: {live.where()} answers. {meter!r}")
    if used_tool:
        print("ok    Tools: it calls them")
    else:
        print(
            "weak  Tools: it accepts them, but did not call one when told to. Lessons will finish, "
            "with poor results; docs/models.md recommends better models."
        )
    print(f"ok    Cap: {live.account()}")


def _calls_a_tool(model: MeteredModel) -> bool:
    """One model call."""

    @tool
    def ready() -> str:
        """Say that you are ready."""
        return "ok"

    agent = Agent(name="doctor", model=model, tools=[ready], callback_handler=None)
    agent("Call the ready tool. Write nothing else.", limits={"turns": 1})
    return any("toolUse" in block for message in agent.messages for block in message["content"])
