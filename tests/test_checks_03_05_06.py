"""Plausible wrong answers to the exercises of lessons 05 and 06 are told what is wrong."""

import pytest
from strands.hooks import BeforeNodeCallEvent

from helpers.checks import lesson_05, lesson_06
from helpers.releases.graph import changelog
from helpers.releases.prompt import task_for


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
        (lesson_05.detection, detector(11, 3), "cycle of three"),
        (lesson_05.detection, detector(11, 5), "four specialists"),
        (lesson_05.detection, {"max_handoffs": 12}, "four specialists"),
        (lesson_05.repeats, stop_on_repeated(lambda e, s: e.node_id), "something new"),
        (lesson_05.repeats, stop_on_repeated(lambda e, s: s.state.handoff_message), "different"),
        (lesson_06.scenarios, {"invoices": "workflow", "refunds": "Workflow"}, "too tight"),
        (lesson_06.fallback, lambda graph, task, model: "Notes.", "run the graph"),
        (lesson_06.beats_the_contest, changelog_alone, "a migration guide"),
    ],
)
def test_wrong_answer(check, answer, message, capsys):
    check(answer)
    verdict = capsys.readouterr().out
    assert verdict.startswith("Not yet: ")
    assert message in verdict
