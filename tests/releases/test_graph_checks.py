"""Plausible wrong answers to the exercises of lessons 01 to 03 are told what is wrong."""

import pytest
from strands import Agent
from strands.session import SnapshotSessionManager
from strands.storage import InMemoryStorage

from helpers import kit, releases
from helpers.checks import graphs as check


def announce(waits_for):
    return {"task_id": "announce", "description": "Announce it.", "dependencies": waits_for}


def retries(resume, storage=None):
    def run(wire, prompt, attempts):
        kept = storage or InMemoryStorage()
        for attempt in range(1, attempts + 1):
            try:
                return resume(wire(), "notes", kept)(prompt)
            except ConnectionError:
                if attempt == attempts:
                    raise

    return run


def plain_session(builder, session_id, storage):
    return builder.set_session_manager(SnapshotSessionManager(session_id, storage=storage)).build()


def alert(source, condition):
    def add(builder):
        builder.add_node(kit.CodeNode(lambda state: "Told."), "alert")
        builder.add_edge(source, "alert", condition)

    return add


def has_advisory(state):
    return releases.examine(releases.release_in(kit.task_of(state)).commits).security


def asks_a_model(state):
    Agent(kit.scripted("No."), callback_handler=None)("Is it breaking?")
    return {"breaking": False, "reason": ""}


def waits_for_both(state):
    return {"migration_guide", "advisory"} <= state.results.keys()


def forgets_that_a_check_may_be_late(state):
    said = {name: kit.reply_of(state, name) for name in state.results}
    return said.get("security_check") == "no" or "advisory" in said


@pytest.mark.parametrize(
    ("check", "answer", "message"),
    [
        (check.fifth_task, announce(["format_notes"]), "makes the run longer"),
        (check.fifth_task, announce(["summarize"]), "not for 'summarize'"),
        (check.fifth_task, announce("summarise"), "is a list"),
        (check.fifth_task, None, "a dictionary"),
        (check.refuses_cycles, lambda tasks: tasks[0]["after"], "looked for 'after'"),
        (check.pays_once, retries(plain_session), "finished, but says FAILED"),
        (check.pays_once, retries(kit.resumable, InMemoryStorage()), "belongs to another task"),
        (check.pays_once, lambda wire, prompt, attempts: None, "the caller got no error"),
        (check.alerts_when_needed, lambda builder: None, "no node called alert"),
        (check.alerts_when_needed, alert("editer", None), "'editer' not found"),
        (check.alerts_when_needed, alert("breaking_check", has_advisory), "wait for the notes"),
        (check.alerts_when_needed, alert("editor", lambda state: False), "needs it once"),
        (check.verdict_is_free, lambda state: True, "gave no Verdict"),
        (check.verdict_is_free, asks_a_model, "still costs a model call"),
        (check.two_branches, waits_for_both, "ran 0 times"),
        (check.two_branches, forgets_that_a_check_may_be_late, "the editor"),
        (check.two_branches, lambda state: state.results["advisory"], "looked for 'advisory'"),
        (check.two_branches, lambda state: kit.reply_of(state, "advisory"), "advisory never ran"),
        (check.runs, lambda edges, node: 1, "unequal arms"),
        (check.runs, lambda edges, node: 1 / 0, "division by zero"),
    ],
)
def test_a_wrong_answer_is_told_what_is_wrong(check, answer, message, capsys):
    check(answer)
    verdict = capsys.readouterr().out
    assert verdict.startswith("Not yet: ")
    assert message in verdict
    assert "Error" not in verdict
