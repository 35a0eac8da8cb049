"""Checks for lesson 04, Swarm."""

from collections.abc import Callable

from strands.hooks import BeforeToolCallEvent, HookCallback
from strands.multiagent import SwarmResult

from helpers.checks import exercise, expect
from helpers.kit import Answer, Reply, ToolCall, scripted
from helpers.models import stand_in
from helpers.releases import SAMPLES, sample, score_sample
from helpers.releases.prompt import task_for
from helpers.releases.stand_in import HANDOFF
from helpers.releases.swarm import LIMITS, build_swarm, swarm_of, team


def _to(name: str, **more: object) -> ToolCall:
    return ToolCall(HANDOFF, {"agent_name": name, "message": "Over to you.", **more})


@exercise
def notes_or_error(notes_of: Callable[[SwarmResult], str]) -> None:
    def notes(**replies: Answer | Exception) -> str | None:
        swarm = build_swarm(stand_in())
        for name, reply in replies.items():
            swarm.nodes[name].executor.model = scripted(reply)
        result = swarm(task_for(sample("bugfix")), limits=LIMITS)
        try:
            return str(notes_of(result))
        except RuntimeError:
            return None

    expect(score_sample(notes() or "", "bugfix").total == 1, "a good run does not give its notes.")
    endings: dict[str, dict[str, Answer | Exception]] = {
        "the writer handed off to no one": {"changelog_writer": "Looks fine to me."},
        "the editor's model was down": {"editor": ConnectionError("the model is down")},
        "the editor handed off to api_docs, who ended the run": {
            "editor": _to("api_docs"),
            "api_docs": "Nothing to add.",
        },
        "a limit stopped the run just after the editor's turn": {"editor": _to("changelog_writer")},
    }
    for ending, replies in endings.items():
        expect(notes(**replies) is None, f"{ending}, and you raised no RuntimeError.")


@exercise
def carries_drafts(hook: HookCallback[BeforeToolCallEvent]) -> None:
    def run(name: str, *writer: Answer) -> tuple[str, str]:
        """The notes, and the prompt that the editor wrote them from."""
        agents = team(stand_in())
        for agent in agents:
            agent.hooks.add_callback(BeforeToolCallEvent, hook)
        if writer:
            agents[0].model = scripted(*writer)
        result = swarm_of(agents)(task_for(sample(name)), limits=LIMITS)
        errors = [str(node) for node in result.results.values() if node.status.name == "FAILED"]
        expect(not errors, f"the swarm failed: {' '.join(errors)}")
        expect("editor" in result.results, f"on the release {name} the editor never ran.")
        return str(result.results["editor"]), str(agents[-1].messages[0]["content"])

    for name in SAMPLES:
        notes, _ = run(name)
        expect(score_sample(notes, name).total == 1, f"on the release {name} a draft was lost.")
    _, sent = run("bugfix", Reply("A draft.", (_to("editor", context={"tone": "terse"}),)), "Done.")
    expect("terse" in sent, "the context that the model gave itself was lost.")
    expect("A draft." in sent, "the draft is lost when the model gives a context of its own.")
    _, sent = run("bugfix", _to("editor", context={"draft": "Its own draft."}), "Done.")
    expect("Its own draft." in sent, "you overwrote what the model had put under 'draft'.")
