import json
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import boto3
import pytest
from hypothesis import given
from hypothesis import strategies as st
from moto import mock_aws

from helpers.errors import CourseError
from helpers.horcrux import NAIVE, PUBLISHED, RUNGS, Match, Move, Player
from helpers.horcrux.saves import resume, save
from helpers.horcrux.stores import CloudWatch, DynamoDB, Folder, NameTaken, report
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
    match = Match(RUNGS[rung], seed, player=Player(recall=5, garble=0.2, paragraph=40))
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


def save_each_name(folder, seed, start_together):
    """The names that this rival was told it had saved."""
    saved = []
    for name in map(str, range(40)):
        start_together.wait(60)
        with suppress(NameTaken):
            save(Match(NAIVE, seed), name, folder)
            saved.append(name)
    return saved


@pytest.mark.parametrize("rivals", ["threads", "processes"])
def test_of_two_saves_at_once_one_is_kept_and_the_other_is_told(tmp_path, rivals):
    folder, spawn = Folder(tmp_path), get_context("spawn")
    with ExitStack() as stack:
        if rivals == "threads":
            barrier, pool = threading.Barrier(2), ThreadPoolExecutor(2)
        else:
            barrier = stack.enter_context(spawn.Manager()).Barrier(2)
            pool = ProcessPoolExecutor(2, spawn)
        saved = list(
            stack.enter_context(pool).map(save_each_name, [folder] * 2, [0, 1], [barrier] * 2)
        )
    assert len(saved[0]) + len(saved[1]) == len(list(tmp_path.iterdir())) == 40
    assert all(resume(name, folder).game.seed == seed for seed in (0, 1) for name in saved[seed])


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


def test_version_1_keeps_all_that_it_held_when_it_is_saved_again(tmp_path):
    old, match = json.loads(FIXTURES.get("version 1")), resume("version 1", FIXTURES)
    sonnet = sum(3 * charge[2] + 15 * charge[3] for charge in old["charges"]) / 1e6
    assert match.outcome().usd == pytest.approx(sonnet)
    save(match, "again", Folder(tmp_path))
    new = json.loads(Folder(tmp_path).get("again"))
    assert {key: new[key] for key in old} == old | {"version": 2}
    assert resume("again", Folder(tmp_path)).outcome() == match.outcome()


@pytest.mark.parametrize("ending", ["\n", "\r\n", ""])
def test_version_1_metrics_stay_whole_when_more_are_added(tmp_path, ending):
    old = {
        "version": 1,
        "rung": "best",
        "won": 1,
        "turns": 9,
        "calls": 4,
        "rejected": 0,
        "usd": 0.1,
    }
    file = tmp_path / "metrics.jsonl"
    file.write_bytes((json.dumps(old) + ending).encode())
    report(Match(PUBLISHED, 0).play().outcome(), "published", Folder(tmp_path))
    first, second = map(json.loads, file.read_bytes().splitlines())
    assert first == old
    assert second.keys() == {*old, "basis"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_save_opens_after_an_editor_has_had_it(tmp_path, encoding):
    text = json.dumps(json.loads(FIXTURES.get("version 1")), indent=2)
    (tmp_path / "edited.json").write_text(text, encoding=encoding, newline="\r\n")
    assert resume("edited", Folder(tmp_path)).outcome() == resume("version 1", FIXTURES).outcome()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "version 3"),
        ({"version": 2}, "dollars needs an entry"),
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
