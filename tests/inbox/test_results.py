"""A learner's own inbox, answered into a CSV file."""

import csv
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import kit
from helpers.errors import CourseError
from helpers.inbox import TEAM, answer_inbox, results, supervise
from helpers.inbox.desk import Attempt, Review, Route
from helpers.models import using
from helpers.models.switch import CourseModel
from tests.live.bedrock_server import BedrockServer

TASKS = ["Fix the crash.", "Edit this email, café.", "Water the roses.", "Fix the crash."]


class Desk:
    """Notes the tasks that it is run on, other than in rehearsal, and fails on some."""

    def __init__(self, failures=None, answer="Done."):
        self.failures, self.answer, self.paid = failures or {}, answer, []

    def __call__(self, task, team, model):
        if isinstance(model, CourseModel):
            self.paid.append(task)
            if task in self.failures:
                raise self.failures[task]
        return [Attempt(Route("coder", "code"), self.answer, Review(reason="Fine.", passed=True))]


def write_csv(path, rows, **options):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **options).writerows(rows)


def inbox_in(folder, tasks=TASKS):
    write_csv(folder / "my inbox.csv", [["task"], *([task] for task in tasks)])
    return folder / "my inbox.csv"


def results_of(path):
    return path.with_name("my inbox.results.stand-in.csv")


def saved(path):
    with results_of(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def path(tmp_path):
    return inbox_in(tmp_path)


def test_every_row_is_saved_with_its_choice_reason_answer_verdict_and_cost(tmp_path, capsys):
    path = inbox_in(tmp_path, TASKS * 19)
    with kit.Meter() as meter:
        shown = answer_inbox(path, supervise, TEAM)
    rows = saved(path)
    assert [row["task"] for row in rows] == shown["task"].tolist() == TASKS * 19
    assert [(row["choice"], row["verdict"], bool(row["answer"])) for row in rows[1:3]] == [
        ("writer", "passed", True),
        ("nobody", "", False),
    ]
    assert all(row["reason"] and row["version"] == "1" for row in rows)
    assert sum(float(row["usd"]) for row in rows) == pytest.approx(meter.usd)
    assert "76/76" in capsys.readouterr().err


def test_a_real_model_runs_only_after_an_estimate_and_consent(path, monkeypatch, capsys):
    answer_inbox(path, supervise, TEAM)  # The stand-in's results do not count as the model's.
    capsys.readouterr()
    with BedrockServer() as server:
        for name, value in (
            server.env | {"AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "b"}
        ).items():
            monkeypatch.setenv(name, value)
        with using(server.env["COURSE_MODEL"]):
            assert answer_inbox(path, supervise, TEAM) is None
            assert "To do: 4, for about $" in capsys.readouterr().out
            assert server.requests == []
            for _ in range(2):
                shown = answer_inbox(path, supervise, TEAM, spend=True)
                assert len(server.requests) == 3 + 3 + 1 + 3
    assert shown["tokens"].astype(int).sum() == sum(u["totalTokens"] for u in server.billed)


def test_a_failing_row_is_marked_and_a_rerun_pays_only_for_it(path, capsys):
    answer_inbox(path, Desk({TASKS[1]: OSError("no line")}), TEAM)
    assert [row["error"] for row in saved(path)] == ["", "no line", "", ""]
    assert "Failed: 1." in capsys.readouterr().out
    answer_inbox(path, again := Desk(), TEAM)
    assert again.paid == [TASKS[1]]
    assert [row["error"] for row in saved(path)] == [""] * 4


def test_a_row_that_runs_into_its_own_cap_shows_what_it_cost_and_stops_no_other(path):
    def capped(task, team, model):
        with kit.Meter(cap_usd=0.0001):
            return supervise(task, team, model)

    answer_inbox(path, capped, TEAM)
    assert ["spending cap" in row["error"] for row in saved(path)] == [True, True, False, True]
    assert all(float(row["usd"]) > 0 for row in saved(path))


def test_an_unreadable_choice_is_tried_again(path):
    answer_inbox(path, lambda task, team, _: supervise(task, team, kit.scripted("Hm.")), TEAM)
    answer_inbox(path, again := Desk(), TEAM)
    assert again.paid == TASKS


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), kit.Stopped("Stop")])
def test_a_stop_ends_the_run_and_keeps_what_was_paid_for(path, stop):
    with pytest.raises(type(stop)):
        answer_inbox(path, Desk({TASKS[2]: stop}), TEAM)
    answer_inbox(path, again := Desk(), TEAM)
    assert again.paid == TASKS[2:]


def test_a_run_of_failures_stops_the_run_but_does_not_block_the_next(tmp_path):
    tasks = [f"Task number {n}." for n in range(8)]
    path, desk = inbox_in(tmp_path, tasks), Desk(dict.fromkeys(tasks[:5], OSError("no key")))
    for _ in range(2):
        with pytest.raises(CourseError, match=r"5 failures in a row.*no key"):
            answer_inbox(path, desk, TEAM)
    assert [row["task"] for row in saved(path) if not row["error"]] == tasks[5:]
    assert len(saved(path)) == len(tasks)


def test_a_kill_at_any_byte_of_a_row_loses_only_that_row(tmp_path):
    path = inbox_in(tmp_path, TASKS[:2])
    answer = 'Two "lines",\nwith é.'
    answer_inbox(path, Desk(answer=answer), TEAM)
    whole, rows = results_of(path).read_bytes(), saved(path)
    for end in range(whole.index(b'"Edit this'), len(whole)):
        results_of(path).write_bytes(whole[:end])
        answer_inbox(path, again := Desk(answer=answer), TEAM)
        assert saved(path) == rows, whole[:end]
        assert TASKS[0] not in again.paid


def test_a_file_that_cannot_be_replaced_is_found_before_anything_is_spent(path, monkeypatch):
    answer_inbox(path, Desk({TASKS[1]: OSError("no line")}), TEAM)
    before = results_of(path).read_bytes()

    def refuse(*paths):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(CourseError, match="If a spreadsheet has it open"):
        answer_inbox(path, desk := Desk(), TEAM)
    assert (desk.paid, results_of(path).read_bytes()) == ([], before)


def test_results_that_were_made_private_stay_so(path):
    answer_inbox(path, Desk({TASKS[1]: OSError("no line")}), TEAM)
    results_of(path).chmod(0o600)
    mode = results_of(path).stat().st_mode
    answer_inbox(path, Desk(), TEAM)
    assert results_of(path).stat().st_mode == mode


def test_two_runs_at_once_do_not_both_pay(path):
    def starts_another(task, team, model):
        with pytest.raises(CourseError, match="Another run"):
            answer_inbox(path, second, TEAM)
        return Desk()(task, team, model)

    second = Desk()
    answer_inbox(path, starts_another, TEAM)
    assert (second.paid, [row["error"] for row in saved(path)]) == ([], [""] * 4)


def test_a_persons_notes_and_new_tasks_are_both_kept(path):
    answer_inbox(path, Desk(), TEAM)
    rows = [[*results.COLUMNS, "My note"], *([*row.values(), "seen"] for row in saved(path))]
    write_csv(results_of(path), [*rows, ["Total", *[""] * len(results.COLUMNS)]])
    inbox_in(path.parent, ["Plan it.", *TASKS])
    answer_inbox(path, again := Desk(), TEAM)
    assert again.paid == ["Plan it."]
    assert [row["My note"] for row in saved(path)] == ["seen"] * 4 + ["", ""]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.replace(",", ";").encode(), "no column 'task' between commas"),
        (lambda text: text.encode("cp1252"), "no longer UTF-8"),
        (lambda text: text.replace(",1\n", ",2\n").encode(), "is of version 2"),
        (lambda text: text.replace(",1\n", ",1,note\n").encode(), "no heading of its own"),
    ],
)
def test_results_that_cannot_be_read_are_left_as_they_are(path, change, cause):
    answer_inbox(path, Desk(), TEAM)
    changed = change(results_of(path).read_text(encoding="utf-8-sig"))
    results_of(path).write_bytes(changed)
    with pytest.raises(CourseError, match=cause):
        answer_inbox(path, desk := Desk(), TEAM)
    assert (desk.paid, results_of(path).read_bytes()) == ([], changed)


@pytest.mark.parametrize(
    "text", ["=1+1", "+44 20", "- a point", "@home", "007", "1/2", "TRUE", "May 5", "'quoted"]
)
def test_text_stays_text_in_a_spreadsheet(tmp_path, text):
    path = inbox_in(tmp_path, [text])
    for _ in range(2):
        answer_inbox(path, Desk(answer=text), TEAM)
    assert [(row["task"], row["answer"]) for row in saved(path)] == [(f"'{text}", f"'{text}")]


def test_a_very_long_answer_is_read_back(path):
    answer_inbox(path, Desk(answer="word " * 40_000), TEAM)
    assert answer_inbox(path, Desk(), TEAM)["answer"][0] == "word " * 40_000


_TEXT = st.text("aé=,;\"'\n", min_size=1, max_size=3).map(str.strip).filter(bool)


@settings(max_examples=30)
@given(st.lists(_TEXT, min_size=1, max_size=4), st.lists(st.sets(st.integers(0, 3)), max_size=2))
def test_whatever_fails_on_the_way_each_task_ends_with_one_result(tmp_path_factory, tasks, runs):
    path, answered = inbox_in(tmp_path_factory.mktemp("inbox"), tasks), []
    for failing in [*runs, set()]:
        desk = Desk({task: OSError("down") for n, task in enumerate(tasks) if n in failing})
        answer_inbox(path, desk, TEAM)
        answered += [task for task in desk.paid if task not in desk.failures]
        assert Counter(row["task"] for row in saved(path)) == Counter(map(results.as_text, tasks))
    assert Counter(answered) == Counter(tasks)
