"""Plausible wrong answers to the exercises of lessons 04 to 06 are told what is wrong."""

import pytest
from strands.hooks import BeforeNodeCallEvent, BeforeToolCallEvent

from helpers.checks import exercise, expect
from helpers.checks import swarms as checks
from helpers.models import is_live, using
from helpers.releases import changelog, task_for


def overwrites_the_models_draft(event: BeforeToolCallEvent):
    text = "\n".join(b["text"] for b in event.agent.messages[-1]["content"] if "text" in b)
    arguments = event.tool_use["input"]
    arguments["context"] = (arguments.get("context") or {}) | {"draft": text}


def assumes_a_context(event: BeforeToolCallEvent):
    event.tool_use["input"]["context"]["draft"] = "A draft."


def detector(window, unique):
    return {
        "repetitive_handoff_detection_window": window,
        "repetitive_handoff_min_unique_agents": unique,
    }


def stop_on_repeated(key):
    def install(swarm):
        seen = set()

        def before(event: BeforeNodeCallEvent):
            event.cancel_node = key(event, swarm) in seen
            seen.add(key(event, swarm))

        swarm.add_hook(before)

    return install


def changelog_alone(release, model):
    return str(changelog(model)(task_for(release)))


@pytest.mark.parametrize(
    ("check", "answer", "message"),
    [
        (checks.notes_or_error, lambda result: None, "a good run"),
        (
            checks.notes_or_error,
            lambda result: str(result.results.get("editor")),
            "no RuntimeError",
        ),
        (checks.carries_drafts, overwrites_the_models_draft, "overwrote"),
        (checks.carries_drafts, assumes_a_context, "looked for 'context'"),
        (checks.repeats, stop_on_repeated(lambda e, s: {}["sender"]), "looked for 'sender'"),
        (checks.detection, {"window": 11}, "'window'"),
        (checks.scenarios, {"invoices": None}, "choose one of"),
        (checks.fallback, lambda graph, task, model: graph(task), "return the editor's notes"),
        (checks.beats_the_contest, lambda release, model: None, "lose marks"),
        (checks.detection, detector(11, 3), "cycle of three"),
        (checks.detection, detector(11, 5), "four specialists"),
        (checks.detection, {"max_handoffs": 12}, "four specialists"),
        (checks.repeats, stop_on_repeated(lambda e, s: e.node_id), "something new"),
        (checks.repeats, stop_on_repeated(lambda e, s: s.state.handoff_message), "different"),
        (checks.scenarios, {"invoices": "workflow", "refunds": "Workflow"}, "too tight"),
        (checks.fallback, lambda graph, task, model: "Notes.", "run the graph"),
        (checks.beats_the_contest, changelog_alone, "a migration guide"),
    ],
)
def test_wrong_answer(check, answer, message, capsys):
    check(answer)
    verdict = capsys.readouterr().out
    assert verdict.startswith("Not yet: ")
    assert message in verdict


def test_a_check_reports_rather_than_raises_and_never_runs_live(capsys):
    @exercise
    def check(answer):
        expect(not is_live() and answer() == 2, "It should be 2.")

    with using("ollama:any"):
        for answer in (lambda: 1, lambda: 1 / 0, lambda: 2):
            check(answer)
    wrong, broken, right = capsys.readouterr().out.splitlines()
    assert (wrong, right) == ("Not yet: It should be 2.", "Correct.")
    assert broken.startswith("Not yet: ") and "division by zero" in broken
