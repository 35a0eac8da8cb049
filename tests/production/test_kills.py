"""Whenever lesson 13's process dies, the release is published once, and the cap holds."""

import math

import pytest

from helpers.models import stand_in
from tests.production.doomed import die_at, die_in_a_model_call, is_killed, lesson, run_watched

APPROVED = {"approved": True, "notes": "Edited notes."}
REJECTED = {"approved": False, "notes": "Edited notes."}


def unbroken(job, answer):
    moments = []
    run_watched(job, answer, moments.append)
    return moments, lesson.published(job)


def recover(job, answer):
    """Resume, answer if asked, then send the request again. Returns whether it asked."""
    asked = lesson.advance(lesson.open_graph(job, stand_in()), job).interrupts
    if asked:
        assert lesson.published(job) == "Nothing is published."
    for _ in range(2):
        result = lesson.advance(lesson.open_graph(job, stand_in()), job, answer, "the approver")
        assert result.status.name == "COMPLETED"
    return bool(asked)


@pytest.mark.parametrize(
    ("release", "answer", "times"),
    [("bugfix", None, 1), ("breaking", APPROVED, 1), ("security", REJECTED, 0)],
    ids=["no risk", "approved", "rejected"],
)
def test_a_kill_before_during_or_after_any_node_changes_nothing(release, answer, times):
    moments, expected = unbroken(lesson.keyed(lesson.new_job(release)), answer)
    assert expected.count("[feed]") == expected.count("[mail]") == times
    during = {"changelog": "AfterModelCallEvent changelog", "review": "inside review"}
    for node, inside in (
        during | {"publish": "AfterToolCallEvent publish"} if times else during
    ).items():
        assert {f"BeforeNodeCallEvent {node}", inside, f"AfterNodeCallEvent {node}"} <= set(moments)

    for number, moment in enumerate(moments):
        job = lesson.keyed(lesson.new_job(release))
        assert is_killed(die_at, job, answer, number), moment
        was_asked = recover(job, answer)
        assert lesson.published(job) == expected, (number, moment)
        if moment.endswith("publish"):
            assert not was_asked, f"the approval was lost at {moment}"


def test_without_the_key_the_same_kill_publishes_twice():
    moments, _ = unbroken(lesson.new_job("bugfix"), None)
    job = lesson.new_job("bugfix")
    assert is_killed(die_at, job, None, moments.index("AfterToolCallEvent publish"))
    recover(job, None)
    assert lesson.published(job).count("[feed]") == 2


def test_calls_that_are_killed_halfway_use_up_the_cap():
    job, allowed = lesson.new_job("bugfix"), math.ceil(lesson.CAP_USD / lesson.DEPOSIT_USD)
    reached_the_model = [is_killed(die_in_a_model_call, job) for _ in range(allowed + 2)]
    assert reached_the_model == [True] * allowed + [False] * 2
