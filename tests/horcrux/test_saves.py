import json
from dataclasses import replace
from pathlib import Path

import boto3
import pytest
from hypothesis import given
from hypothesis import strategies as st
from moto import mock_aws

from helpers.errors import CourseError
from helpers.horcrux import NAIVE, PUBLISHED, RUNGS, Match, Move, Player
from helpers.horcrux.saves import resume, save
from helpers.horcrux.stores import CloudWatch, DynamoDB, Folder, report
from helpers.kit import Meter
from helpers.models import stand_in

FIXTURES = Folder(Path(__file__).parent / "saved")


@pytest.fixture
def aws():
    with mock_aws():
        yield lambda service: boto3.client(service, region_name="us-east-1")


@pytest.fixture(params=["folder", "dynamodb"])
def store(request, tmp_path):
    if request.param == "folder":
        return Folder(tmp_path / "parties de café")
    client = request.getfixturevalue("aws")("dynamodb")
    client.create_table(
        TableName="games",
        KeySchema=[{"AttributeName": "name", "KeyType": "HASH"}],
        AttributeDefinitions=[{"AttributeName": "name", "AttributeType": "S"}],
        BillingMode="PAY_PER_REQUEST",
    )
    return DynamoDB(client, "games")


@given(rung=st.sampled_from(list(RUNGS)), seed=st.integers(), turns=st.integers(0, 50))
def test_a_saved_game_resumes_to_the_same_ending(tmp_path_factory, rung, seed, turns):
    folder = Folder(tmp_path_factory.mktemp("games"))
    match = Match(RUNGS[rung], seed, player=Player(recall=5, garble=0.2))
    match.audience_search("Burrow")
    match.step(Move("fortify", "Azkaban"))
    save(match.play(turns), "game", folder)
    resumed = resume("game", folder).play()
    assert (resumed.game.events, resumed.outcome()) == (match.play().game.events, match.outcome())


def test_resuming_on_agents_pays_only_for_new_turns(store):
    match = Match(NAIVE, 4).play(turns=47)
    paid = len(match.charges)
    save(match, "late game", store)
    with Meter() as meter:
        resumed = resume("late game", store, model=stand_in()).play()
    assert resumed.outcome() == match.play().outcome()
    assert len(meter.calls) == len(match.charges) - paid


def test_a_save_is_replaced_only_when_asked(store):
    save(Match(NAIVE, 1), "game", store)
    with pytest.raises(CourseError, match="already saved"):
        save(Match(NAIVE, 2), "game", store)
    assert resume("game", store).game.seed == 1
    save(Match(NAIVE, 2), "game", store, overwrite=True)
    assert resume("game", store).game.seed == 2


def test_a_missing_game_is_named(store):
    with pytest.raises(CourseError, match="saved game 'nothing'"):
        resume("nothing", store)


def test_the_default_is_a_local_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    match = Match(PUBLISHED, 0).play()
    save(match, "game")
    report(match.outcome(), "published")
    report(resume("game").outcome(), "published")
    first, second = Path("horcrux_games/metrics.jsonl").read_text(encoding="utf-8").splitlines()
    assert first == second
    assert json.loads(first)["calls"] == len(match.charges)


def test_version_1_still_opens():
    match = resume("version 1", FIXTURES)
    assert (match.game.turn, len(match.charges)) == (4, 6)
    assert match.play().game.over


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_save_opens_after_an_editor_has_had_it(tmp_path, encoding):
    text = json.dumps(json.loads(FIXTURES.get("version 1")), indent=2)
    (tmp_path / "edited.json").write_text(text, encoding=encoding, newline="\r\n")
    assert resume("edited", Folder(tmp_path)).outcome() == resume("version 1", FIXTURES).outcome()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2"),
        ({"seed": "four"}, "seed"),
        ({"rung": "typo"}, "'typo'"),
        ({"moves": [["Harry", "search", "Paris"]]}, "no such move"),
        ({"moves": [["Ron", "search", "Burrow"]]}, "moves.0.0"),
    ],
)
def test_a_bad_save_names_the_cause(tmp_path, change, message):
    saved = json.loads(FIXTURES.get("version 1")) | change
    (tmp_path / "bad.json").write_text(json.dumps(saved), encoding="utf-8")
    with pytest.raises(CourseError, match=message):
        resume("bad", Folder(tmp_path))


def test_a_save_cut_short_is_called_damaged(tmp_path):
    (tmp_path / "cut.json").write_bytes(FIXTURES.get("version 1")[:200])
    with pytest.raises(CourseError, match="damaged"):
        resume("cut", Folder(tmp_path))


def test_a_name_is_not_a_path(tmp_path):
    with pytest.raises(CourseError, match="letters, digits"):
        save(Match(NAIVE, 0), "../game", Folder(tmp_path))


def test_a_design_of_your_own_has_to_be_given_again(tmp_path):
    save(Match(replace(PUBLISHED, heuristics=None), 0), "mine", Folder(tmp_path))
    with pytest.raises(CourseError, match="design="):
        resume("mine", Folder(tmp_path))


def test_no_table_is_created(aws):
    with pytest.raises(CourseError, match=r"'games'.*ResourceNotFound"):
        save(Match(NAIVE, 0), "game", DynamoDB(aws("dynamodb"), "games"))
    assert aws("dynamodb").list_tables()["TableNames"] == []


def test_metrics_reach_cloudwatch(aws):
    report(Match(PUBLISHED, 0).play().outcome(), "published", CloudWatch(aws("cloudwatch")))
    metrics = aws("cloudwatch").list_metrics(Namespace="HorcruxHunt")["Metrics"]
    assert {m["MetricName"] for m in metrics} == {"won", "turns", "calls", "rejected", "usd"}
    assert metrics[0]["Dimensions"] == [{"Name": "rung", "Value": "published"}]
