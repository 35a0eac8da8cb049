import csv
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.errors import CourseError
from helpers.inbox import HELD_OUT, TEAM, TUNING, Task, read_inbox
from helpers.inbox.tasks import MAX_MEGABYTES, NOBODY

TASKS = [Task("Fix it, café; now", ("coder",)), Task("Plan a post", ("planner", "writer"))]
CLEAN = 'task,label\n"Fix it, café; now",coder\nPlan a post,planner or writer\n'


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "my inbox.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return save


def test_the_two_inboxes_share_no_task_and_each_has_every_kind_of_task():
    tuning, held_out = read_inbox(TUNING), read_inbox(HELD_OUT)
    assert len(tuning) == len(held_out) == len({task.text for task in tuning + held_out}) / 2 == 100
    for tasks in (tuning, held_out):
        kinds = Counter(task.labels[0] if len(task.labels) == 1 else "either" for task in tasks)
        assert min(kinds[kind] for kind in [*TEAM, NOBODY, "either"]) >= 5


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("é", "e\N{COMBINING ACUTE ACCENT}").replace(" ", "\N{NO-BREAK SPACE}"),
        "Tasks\n\n" + CLEAN,
        "Tasks,,\nExported,1 May,\n,,\n" + CLEAN + ",,\n\n",
        "```csv\n" + CLEAN + "```\n",
        CLEAN.replace("Plan a", "task,label\nPlan a"),
        'sep=;\nTask;Label\n"Fix it, café; now";Coder\nPlan a post;Planner OR Writer\n',
        "label\tid\t TASK \ncoder.\t1\tFix it, café; now \nplanner or writer\t2\tPlan a post",
        ',Tasks, Labels\n, "Fix it, café; now", coder\n,Plan a post, planner or writer\n',
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved, text):
    assert read_inbox(saved(text)) == TASKS


def test_labels_are_optional(saved):
    assert read_inbox(saved("task,label\nOne,\nTwo\n")) == [Task("One"), Task("Two")]


def test_a_single_column_keeps_its_commas(saved):
    tasks = read_inbox(saved('task\nHi, fix it; now\n"Quoted, over\ntwo lines"\n'))
    assert tasks == [Task("Hi, fix it; now"), Task("Quoted, over\ntwo lines")]


def test_autocorrected_quotes_are_text_and_are_straightened(saved):
    assert read_inbox(saved("task,label\n“It’s down”,coder\n"))[0].text == '"It\'s down"'


def test_labels_may_name_the_learners_own_specialists(saved):
    path = saved("task,label\nBonjour,translator\n")
    assert read_inbox(path, ["Translator"]) == [Task("Bonjour", ("translator",))]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_until_it_is_named(saved, encoding):
    path = saved(CLEAN, encoding)
    with pytest.raises(CourseError, match=f"CSV UTF-8.*{encoding}"):
        read_inbox(path)
    assert read_inbox(path, encoding=encoding) == TASKS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no column headed 'task'"),
        ("key,type,summary\nA-1,Task,Fix it\nA-2,Bug,Crash\n", "no column headed 'task'"),
        ("task,label\n", "no tasks"),
        ("task,task\na,b\n", "line 1 has the same heading twice"),
        ("task,label\nHi, fix it,coder\n", "line 2 has more cells"),
        ('task,label\n"two\nlines",coder\n,coder\n', "line 4 has no task"),
        ("task,label\nFix it,codr\n", "line 2 has the label 'codr'"),
        ('task,label\nOne,coder\n"Two,coder\nThree,coder\n', "line 3 has a stray or unclosed"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(saved, text, cause):
    with pytest.raises(CourseError, match=cause):
        read_inbox(saved(text))


def test_a_missing_or_oversized_file_is_refused(tmp_path):
    path = tmp_path / "inbox.csv"
    with pytest.raises(CourseError, match="Cannot read"):
        read_inbox(path)
    with path.open("wb") as file:
        file.truncate(MAX_MEGABYTES * 1_000_000 + 1)
    with pytest.raises(CourseError, match=f"{MAX_MEGABYTES} MB"):
        read_inbox(path)


@given(
    st.lists(st.text('ab é,;|\t"\n', min_size=1).map(str.strip).filter(bool), min_size=1),
    st.sampled_from(",;\t|"),
    st.booleans(),
)
def test_whatever_a_csv_writer_saves_is_read_back(tmp_path_factory, texts, delimiter, labelled):
    path = tmp_path_factory.mktemp("inbox") / "inbox.csv"
    rows = [["task", "label"], *([text, "coder"] for text in texts)]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(row[: 1 + labelled] for row in rows)
    assert [task.text for task in read_inbox(path)] == texts
