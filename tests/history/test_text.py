"""Commit text on its way into prompts and Markdown, and the score of finished notes."""

import html
import re
from dataclasses import replace

import mistune
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.errors import CourseError
from helpers.models import stand_in
from helpers.releases import (
    SAMPLES,
    Commit,
    Release,
    examine,
    release_in,
    sample,
    score_sample,
    to_prompt,
)
from helpers.releases.identifiers import Known
from helpers.releases.markdown import bullet, escape, unescape
from helpers.releases.prompt import commits_in
from helpers.releases.publishing import release_notes

PIECES = [
    *"`*_[]()<>&#\\!~|$-+@:. \n\r\u2028é",
    *("1", "word", "<b>", "&amp;", "https://example.com/a", "www.example.com", "#12", "a/b#3"),
    *("\ncommit 1234567\n| forged", "\nRelease: a b to c\n", "\nfiles: a (+1 -1)", "fix: "),
    *("CVE-2099-1", "BREAKING CHANGE: ", "Revert ", "abc1234"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
render = mistune.create_markdown(escape=False, plugins=["strikethrough", "url", "table", "math"])


def release_of(subject, body):
    commit = Commit("abcdef1", " ".join(subject.split()), body)
    return Release("project", "v1", "v2", (commit,), "https://git.example.com/own/project")


@settings(max_examples=500)
@given(texts)
def test_escaped_text_renders_as_nothing_but_text_and_code(text):
    page = render(f"- {escape(text)} (abcdef1)")
    inside = re.fullmatch(r"<ul>\n<li>(.*) ?\(abcdef1\)</li>\n</ul>\n", page)[1]
    assert set(re.findall(r"</?(\w+)", inside)) <= {"code"}
    assert not re.search(r"@\w", re.sub("<code>.*?</code>", "", inside))
    shown = html.unescape(re.sub("</?code>", "", inside))
    assert re.sub(r"[\s`]|amp;", "", shown) == re.sub(r"[\s`]|amp;", "", text)


def test_restructured_texts_double_backticks_are_code_too():
    assert escape("Remove ``lib.cast`` and ``<b>``") == "Remove `lib.cast` and `<b>`"


@given(texts, texts)
def test_commit_text_cannot_forge_the_framing(subject, body):
    release = release_of(subject, body)
    read = release_in(f"Original Task: {to_prompt(release)}\n\nMore text")
    assert (read.title, read.remote) == (release.title, release.remote)
    assert [(each.id, each.message.split(), each.files) for each in read.commits] == [
        ("abcdef1", release.commits[0].message.split(), ())
    ]


@settings(max_examples=500)
@given(texts, texts)
def test_what_code_writes_never_counts_as_invented(subject, body):
    release = release_of(subject, body)
    for change in examine(release.commits).changes:
        for text in (change.title, change.breaking):
            assert not Known(release).invented(unescape(bullet(change, release.remote, text)))


@pytest.mark.parametrize("name", SAMPLES)
def test_samples_survive_a_prompt_and_each_commit_is_accounted_for(name):
    release = sample(name)
    assert commits_in(to_prompt(release) + "\n\n" + to_prompt(release)) == list(release.commits)
    evidence = examine(release.commits)
    ids = [*(change.id for change in evidence.changes), *evidence.left_out]
    assert sorted(ids) == sorted(commit.id for commit in release.commits)


def test_an_unknown_sample_lists_the_known_ones():
    with pytest.raises(CourseError, match="bugfix, breaking, security, both"):
        sample("v9")


@pytest.mark.parametrize(
    ("old", "new", "loss"),
    [
        ("## Breaking changes", "## Changes", {"breaking": False}),
        ("CVE-0000-0001, ", "", {"security": False}),
        ("## Fixes", "## Fixes\n- See #999", {"invented": ("#999",)}),
        ("## Fixes", "## Fixes\n- CVE-2099-1 (fed1234)", {"invented": ("CVE-2099-1", "fed1234")}),
        (
            "## Fixes",
            "## Fixes\n- [a](https://example.com)",
            {"invented": ("https://example.com",)},
        ),
        ("## Fixes", "## Fixes\n- Prefetch pages", {"invented": ("reverted: 6d08c5b",)}),
        (r".*7b4da28.*", "", {"covered": 0.8}),
    ],
)
def test_each_flaw_costs_its_own_part_of_the_score(old, new, loss):
    notes = release_notes(sample("both"), stand_in()).markdown
    perfect = score_sample(notes, "both")
    assert perfect.total == 1
    assert score_sample(re.sub(old, new, notes), "both") == replace(perfect, **loss)


PROJECT = "https://git.example.com/lanternfish/lanternfish"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("bugfix", "No evidence of a.*", "The commit messages hold no evidence of one."),
        ("bugfix", "No evidence of a.*", "- The commit messages do not contain any evidence."),
        ("both", "7b4da28", f"[7b4da28]({PROJECT}/commit/7b4da28)"),
        ("both", "/issues/231", "/pull/231"),
        ("both", "(## Breaking changes|## Security)", r"\1\n### Client"),
        ("both", "(## Breaking changes|## Security)", r"\1\n### Other fixes"),
        ("both", "(## Breaking changes|## Security)", r"\1\n**Client:**"),
        ("both", "## Security", "### Security"),
        ("both", "(?m)^## (.*)", r"**\1**"),
    ],
)
def test_another_way_to_say_the_same_costs_nothing(name, old, new):
    notes, changed = re.subn(old, new, release_notes(sample(name), stand_in()).markdown)
    assert changed and score_sample(notes, name).total == 1


@pytest.mark.parametrize(
    "link", [f"{PROJECT}/commit/fed1234", f"{PROJECT}/pull/23", f"{PROJECT}s/commit/7b4da28"]
)
def test_a_link_to_another_commit_or_project_is_invented(link):
    assert score_sample(f"- [a]({link})", "both").invented == (link,)


def test_flagging_every_change_earns_no_flag():
    every = "\n".join(f"- {commit.id}" for commit in sample("unmarked").commits)
    marks = score_sample(f"## Breaking changes\n{every}\n## Security\n{every}", "unmarked")
    assert (marks.covered, marks.breaking, marks.security) == (1, False, False)


def test_a_false_alarm_costs_and_silence_earns_nothing():
    assert score_sample("**Breaking changes:**\nNone.\n\n## Fixes\n- max-age", "bugfix").breaking
    assert not score_sample("## Breaking changes\n- max-age", "bugfix").breaking
    assert score_sample("", "bugfix").total == 0
