"""What lesson 13 says of the SDK, on the lesson's own code."""

import boto3
import pytest
from moto import mock_aws

from helpers import kit
from helpers.models import stand_in
from tests.production.cells import APPROVAL, block_in_prose, definitions

lesson = definitions(APPROVAL)
YES, NO = ({"approved": approved, "notes": "Edited."} for approved in (True, False))
NOTHING = "Nothing is published."


def advance(job, answer=None, approver="you", model=None):
    return lesson.advance(lesson.open_graph(job, model or stand_in()), job, answer, approver)


@pytest.mark.parametrize("release", ["breaking", "security", "both"])
def test_a_risky_release_waits_and_asking_again_is_free(release):
    job = lesson.new_job(release)
    first = advance(job)
    with kit.Meter() as meter:
        again = advance(job)
    assert (first.status.name, first.failed_nodes) == ("INTERRUPTED", 0)
    assert again.interrupts[0].reason == first.interrupts[0].reason
    assert (meter.calls, lesson.published(job)) == ([], NOTHING)


@pytest.mark.parametrize(("first", "second"), [(YES, NO), (NO, YES)])
def test_the_first_decision_stands(first, second):
    job = lesson.new_job("both")
    assert advance(job, first).status.name == "COMPLETED"
    after_first = lesson.published(job)
    advance(job, second)
    assert lesson.published(job) == after_first
    assert ("[feed] Edited." in after_first) == first["approved"]


@pytest.mark.parametrize(
    ("answer", "approver"),
    [({**YES, "approved": "no"}, "you"), ({"approved": True}, "you"), ("yes", "you"), (YES, "")],
)
def test_a_malformed_answer_approves_nothing_and_can_be_sent_again(answer, approver):
    job = lesson.new_job("both")
    advance(job)
    with pytest.raises((ValueError, TypeError)):
        advance(job, answer, approver)
    assert lesson.published(job) == NOTHING
    assert advance(job, YES).status.name == "COMPLETED"


@pytest.mark.parametrize("button", ["Approve", "Reject"])
def test_the_widget_publishes_the_edited_notes_only_on_approval(button):
    job = lesson.new_job("both")
    panel = lesson.approval_panel(job)
    notes, *buttons = panel.children[0].children
    assert "stream large downloads" in notes.value
    notes.value = "<b>My words</b>"
    next(each for each in buttons if each.description == button).click()
    assert "COMPLETED" in panel.text.value
    assert ("[feed] &lt;b&gt;My words" in panel.text.value) == (button == "Approve")


def test_no_model_is_sent_the_invocation_state():
    job = lesson.replace(lesson.new_job("bugfix"), repository="only/in-the-state")
    with kit.Meter() as meter:
        advance(job)
    assert "only/in-the-state" in lesson.published(job)
    assert not any("only/in-the-state" in str(call.request) for call in meter.calls)


def test_a_publisher_that_skips_a_tool_fails_and_can_be_resumed():
    job = lesson.keyed(lesson.new_job("bugfix"))
    lazy = kit.scripted(lambda r: kit.ToolCall("add_to_feed") if r.tools else "Notes.", "Done.")
    with pytest.raises(kit.NoReply, match="without: announce"):
        advance(job, model=lazy)
    advance(job)
    assert lesson.sql(job, "SELECT channel FROM posts ORDER BY 1") == [("feed",), ("mail",)]


def test_the_key_stops_a_model_that_repeats_its_tool_calls():
    calls = (kit.ToolCall("add_to_feed"), kit.ToolCall("announce")) * 3
    model = kit.scripted(lambda r: kit.Reply("", calls) if r.tools else "Notes.", "Done.")
    plain, keyed = lesson.new_job("bugfix"), lesson.keyed(lesson.new_job("bugfix"))
    for job, times in ((plain, 3), (keyed, 1)):
        advance(job, model=model)
        assert lesson.published(job).count("[mail]") == times


def test_the_sdks_session_manager_runs_a_completed_session_again():
    job = lesson.new_job("bugfix")
    for _ in range(2):
        lesson.advance(lesson.open_plain_graph(job, stand_in()), job)
    assert lesson.published(job).count("[mail]") == 2


def test_cancel_node_counts_as_a_failure():
    job = lesson.new_job("bugfix")
    graph = lesson.open_graph(job, stand_in())
    graph.add_hook(lambda e: setattr(e, "cancel_node", "No."), lesson.hooks.BeforeNodeCallEvent)
    with pytest.raises(RuntimeError, match="No"):
        lesson.advance(graph, job)
    assert graph.state.status.name == "FAILED"


def test_the_lasting_cap_is_passed_by_less_than_one_call():
    with kit.Meter() as meter:
        lesson.keep_retrying(lesson.new_job("bugfix"), lesson.lasting_meter)
    assert meter.usd - meter.calls[-1].usd < lesson.CAP_USD <= meter.usd


def test_the_one_change_moves_the_sessions_to_s3(monkeypatch):
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setattr(lesson, "storage_for", lesson.storage_for)  # So that it is put back.
    exec(block_in_prose(APPROVAL), vars(lesson))
    job = lesson.new_job("both")
    with mock_aws(), kit.Meter() as meter:
        s3 = boto3.client("s3")
        s3.create_bucket(Bucket="my-release-sessions")
        statuses = [advance(job, answer).status.name for answer in (None, YES, YES)]
        [stored] = s3.list_objects_v2(Bucket="my-release-sessions")["Contents"]
    assert statuses == ["INTERRUPTED", "COMPLETED", "COMPLETED"]
    assert stored["Key"].startswith(f"{job.repository}/session/{job.version}/")
    assert len(meter.of("changelog")) == lesson.published(job).count("[mail]") == 1
    assert not (job.folder / "sessions").exists()
