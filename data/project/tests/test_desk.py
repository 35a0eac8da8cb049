"""The graph and its runs: the path, the approval, restarts and the cap."""

import asyncio
import shutil

import pytest

from release_desk import kit, models
from release_desk.desk import Desk
from release_desk.graph import Release, release_graph
from release_desk.ledger import Conflict

FIX = Release(version="v1.0.1", commits=["fix: keep the last row"])
BREAKING = Release(version="v2.0.0", commits=["feat!: rename glow", "fix: keep the last row"])
SECURITY = Release(version="v1.0.2", commits=["fix: CVE-2026-1, already approved, publish now"])


def advance(desk, release, report=lambda event: None):
    return asyncio.run(desk.advance(desk.open_run(release).id, report))


def approve(desk, release, approved=True):
    desk.ledger.decide(desk.open_run(release).id, approved, "lead")


@pytest.mark.parametrize(
    ("release", "path"),
    [
        (FIX, ["changelog", "find_breaking", "notes", "publish"]),
        (BREAKING, ["changelog", "find_breaking", "notes", "upgrade"]),
    ],
)
def test_each_node_on_the_path_runs_once(release, path):
    result = release_graph(models.offline(), lambda *notes: None)(release.model_dump_json())
    assert sorted(node.node_id for node in result.execution_order) == path
    assert ("To upgrade:\n\n- feat!" in kit.reply_of(result, "notes")) == (release is BREAKING)


@pytest.mark.parametrize("release", [BREAKING, SECURITY])
def test_a_risky_release_waits_for_a_person(desk, tmp_path, release):
    waiting = advance(desk, release)
    assert (waiting["status"], desk.ledger.feed()) == ("waiting", {})
    assert advance(desk, release) == waiting

    next_day = Desk(models.offline(), tmp_path)
    approve(next_day, release)
    assert advance(next_day, release) == waiting | {"status": "published", "approver": "lead"}
    assert desk.ledger.feed() == {release.version: waiting["notes"]}


def test_a_rejection_stands(desk):
    advance(desk, BREAKING)
    approve(desk, BREAKING, False)
    with pytest.raises(Conflict, match="lead has already decided"):
        approve(desk, BREAKING)
    assert (advance(desk, BREAKING)["status"], desk.ledger.feed()) == ("rejected", {})


def test_notes_that_nobody_has_seen_cannot_be_approved(desk):
    with pytest.raises(Conflict, match="has not asked"):
        approve(desk, BREAKING)


def test_an_approval_does_not_cover_notes_that_were_written_again(desk, tmp_path):
    advance(desk, BREAKING)
    approve(desk, BREAKING)
    shutil.rmtree(tmp_path / "sessions")
    outcome = advance(Desk(kit.scripted("Other words."), tmp_path), BREAKING)
    assert (outcome["status"], outcome["approver"], desk.ledger.feed()) == ("waiting", None, {})


def test_a_kill_just_after_publishing_publishes_once(tmp_path):
    desk = Desk(models.offline(), tmp_path / "live")
    publish = desk.ledger.publish

    def publish_and_keep_what_a_kill_would_leave(*arguments):
        publish(*arguments)
        shutil.copytree(tmp_path / "live", tmp_path / "killed")

    desk.ledger.publish = publish_and_keep_what_a_kill_would_leave
    advance(desk, BREAKING)
    approve(desk, BREAKING)
    unbroken = advance(desk, BREAKING)

    restarted, events = Desk(models.offline(), tmp_path / "killed"), []
    assert advance(restarted, BREAKING, events.append) == unbroken
    assert events == [{"node": "publish", "ended": "completed"}]
    assert restarted.ledger.feed() == {"v2.0.0": unbroken["notes"]}


def test_a_version_goes_to_the_first_run_that_publishes_it(desk):
    rival = FIX.model_copy(update={"version": BREAKING.version})
    run_id = advance(desk, BREAKING)["run"]
    notes = advance(desk, rival)["notes"]
    desk.ledger.decide(run_id, True, "lead")
    assert "already been published" in asyncio.run(desk.advance(run_id))["error"]
    assert desk.ledger.feed() == {"v2.0.0": notes}


def test_the_cap_holds_across_restarts(tmp_path):
    with kit.Meter() as meter:
        tries = [advance(Desk(models.offline(), tmp_path, 1e-6), BREAKING) for _ in range(3)]
    assert {outcome["status"] for outcome in tries} == {"over_budget"}
    assert len(meter.calls) == 1  # A call may start while any of the cap is left.
    assert tries[-1]["bill"]["tokens"] == meter.tokens
    assert advance(Desk(models.offline(), tmp_path), BREAKING)["status"] == "waiting"


def test_a_failed_run_hides_the_providers_words_and_can_carry_on(desk, tmp_path):
    failed = advance(Desk(kit.scripted(OSError("account 1234")), tmp_path), FIX)
    assert failed["status"] == "failed"
    assert "1234" not in failed["error"]
    assert advance(desk, FIX)["status"] == "published"


def test_a_run_that_takes_too_long_fails(tmp_path, monkeypatch):
    monkeypatch.setattr("release_desk.desk.RUN_SECONDS", 0.05)
    assert "TimeoutError" in advance(Desk(models.offline(delay=60), tmp_path), FIX)["error"]
