"""`strands-patterns notes`, from the repository to what it prints."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from helpers.cli import main
from helpers.commands.notes import PATTERNS
from helpers.errors import CourseError
from helpers.models import stand_in
from helpers.models.switch import KERNEL
from helpers.releases import publishing, release_notes
from helpers.releases.git import read_release
from helpers.releases.markdown import BREAKING, NO_EVIDENCE, SECURITY, announced
from tests.live.bedrock_server import BedrockServer

SITE = "https://git.example.com"


@pytest.fixture(params=PATTERNS)
def run(request, notes, repo, monkeypatch):
    """The command in each pattern. Its flags must always agree with its Markdown."""

    def run(start="v1", end="HEAD"):
        found = notes(repo.path, start, end, "--pattern", request.param)
        for flag, heading in (("breaking", BREAKING), ("security", SECURITY)):
            assert found[flag] is bool(announced(found["markdown"], heading))
            assert found[flag] is (NO_EVIDENCE[heading] not in found["markdown"])
        assert all(each in found["markdown"] for each in found["advisories"])
        assert "A model's judgement" not in found["markdown"]
        return found

    return run


def test_a_change_reverted_within_the_range_is_not_announced(repo, run):
    sha = repo.commit("feat!: add teleporting")
    repo.commit("fix: close sockets")
    repo.revert(sha)
    found = run()
    assert "teleporting" not in found["markdown"]
    assert "lose sockets" in found["markdown"]
    assert not found["breaking"]
    assert list(found["left_out"].values()) == ["reverted", "reverted"]
    assert found["calls"] > 0 and found["tokens"] > 0 and found["usd"] > 0


def test_markers_and_prose_count_as_breaking(repo, run):
    messages = [
        "feat(api)!: new names",
        "fix: dates\n\nBREAKING CHANGE: pass a zone",
        "fix: times\r\n\r\nBREAKING-CHANGE: pass seconds\r\n",
        "Squashed (#3)\n\n* lint\n\n* fix: paths\n\nBREAKING CHANGE: pass a Path\n\n* tests",
        "Squashed (#4)\n\n* lint\n\n* feat!: new defaults",
        "Drop support for Python 3.8",
        "Tidy\n\nThis removes the `fetch_all()` method.",
    ]
    shas = [repo.commit(message) for message in messages]
    markdown = run()["markdown"]
    assert re.findall(r"(\w{7})\)", announced(markdown, BREAKING)) == [sha[:7] for sha in shas]
    assert "pass seconds" in announced(markdown, "Migration guide")


def test_mentions_and_bots_do_not_count(repo, run):
    repo.commit("fix: a non-breaking tweak\n\nNo BREAKING CHANGE here, and not a security issue.")
    quoted = "Bumps inkwell.\n\nBREAKING CHANGE: gone\n\nFixes CVE-2099-1 and #99"
    repo.commit(f"Bump inkwell from 1.0 to 2.0\n\n{quoted}", author="dependabot[bot]")
    found = run()
    assert (found["breaking"], found["security"], found["advisories"]) == (False, False, [])
    assert "#99" not in found["markdown"]


def test_an_advisory_on_a_merge_commit_is_found(repo, run):
    repo.merge("Merge pull request from GHSA-aaaa-bbbb-cccc", "Check lengths", "Check widths")
    found = run()
    assert (found["security"], found["advisories"]) == (True, ["GHSA-aaaa-bbbb-cccc"])


def test_text_stays_text_and_references_become_links(repo, run):
    repo.git("remote", "add", "origin", "https://user:dummy-token@git.example.com/own/project.git")
    repo.commit("Fix naïve 日本語 🎉 (#5)\r\n\r\nSee other/thing#12\r\n")
    repo.commit("Show <script> and [x](https://example.com/x) for @someone")
    markdown = run()["markdown"]
    assert "Fix naïve 日本語 🎉" in markdown
    assert "&lt;script&gt;" in markdown and "`@someone`" in markdown
    assert re.findall(r"(?<!\\)\[([^\]]+)\]\((.+?)\)", markdown) == [
        ("#5", f"{SITE}/own/project/issues/5"),
        ("other/thing#12", f"{SITE}/other/thing/issues/12"),
    ]
    assert "\r" not in markdown and "dummy-token" not in markdown


def test_tags_of_both_kinds_on_different_branches(repo, run):
    repo.git("switch", "-q", "-c", "stable")
    repo.commit("Fix the old branch")
    repo.git("tag", "v1.1")
    repo.git("switch", "-q", "main")
    repo.commit("Add the new thing (#5)")
    repo.git("tag", "-a", "v2", "-m", "Release")
    markdown = run("v1.1", "v2")["markdown"]
    assert "Add the new thing (#5, " in markdown  # No remote, so no link.
    assert "old branch" not in markdown


def test_a_range_with_nothing_for_users(repo, run):
    repo.commit("docs: fix a typo")
    assert "Listed above: 0 of 1" in run()["markdown"]


def test_markdown_goes_to_stdout_and_the_bill_to_stderr(repo, capsys):
    repo.commit("Add a thing")
    assert main(["notes", str(repo.path), "v1", "HEAD"]) == 0
    printed = capsys.readouterr()
    assert printed.out.startswith("# café project v1 to HEAD\n")
    assert printed.err.startswith("2 model calls") and "nothing spent" in printed.err


def test_a_long_run_shows_progress_and_prints_its_notes_even_if_stopped(repo, capsys, monkeypatch):
    def until_the_cap(model, changes, ask=publishing._ask_capstone):
        if changes[0].title == "Add two":
            raise CourseError("The cap is spent.")
        return ask(model, changes)

    monkeypatch.setattr(publishing, "MOST_ITEMS", 1)
    monkeypatch.setattr(publishing, "_ask_capstone", until_the_cap)
    repo.commit("Add one")
    repo.commit("Add two")
    assert main(["notes", str(repo.path), "v1", "HEAD"]) == 1
    printed = capsys.readouterr()
    assert all(each in printed.out for each in ("Add one", "Add two", "## Not judged"))
    assert "2/2" in printed.err and "The cap is spent." in printed.err


@pytest.mark.parametrize(
    ("folder", "start", "end", "cause"),
    [
        ("missing", "v1", "v2", "There is no repository at"),
        ("plain", "v1", "v2", "is not a git repository"),
        (
            "café project",
            "v1",
            "v22",
            "no such tag, branch or commit as 'v22' .* closest tags are v2",
        ),
        ("café project", "v2", "v1", "reversed"),
        ("café project", "v2", "main", "empty"),
        ("shallow", "v1", "v2", "no such tag.* shallow clone"),
        ("shallow with tags", "v1", "v2", "shallow clone, and its history stops between"),
    ],
)
def test_bad_input_names_its_cause(repo, tmp_path, capsys, monkeypatch, folder, start, end, cause):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    for number in range(3):
        repo.commit(f"Add thing {number}")
    repo.git("tag", "v2")
    (tmp_path / "plain").mkdir()
    if "shallow" in folder:
        repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), tmp_path / folder)
    if "tags" in folder:
        repo.git("-C", tmp_path / folder, "fetch", "-q", "--depth=1", "origin", "tag", "v1")
    assert main(["notes", str(tmp_path / folder), start, end]) == 1
    printed = capsys.readouterr()
    assert re.search(cause, printed.err) and not printed.out


def test_a_shallow_clone_that_holds_the_range_is_enough(repo, tmp_path, notes):
    repo.commit("Add one")
    repo.git("tag", "v2")
    repo.commit("Add two")
    repo.git("clone", "-q", "--depth=2", repo.path.as_uri(), tmp_path / "shallow")
    assert "Add two" in notes(tmp_path / "shallow", "v2")["markdown"]


@pytest.fixture
def bedrock(restore_environment, tmp_path, monkeypatch):
    """A paid model on loopback, and a temporary folder of this test's own."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with BedrockServer() as server:
        os.environ.update(server.env)
        yield server
    KERNEL.__init__()


def start_afresh(repo, capsys, *options):
    KERNEL.__init__()  # As in a new process.
    status = main(["notes", str(repo.path), "v1", "HEAD", "--json", *options])
    return status, json.loads(capsys.readouterr().out or "null")


def test_a_rerun_after_the_cap_pays_only_for_what_is_left(repo, bedrock, capsys, monkeypatch):
    monkeypatch.setattr(publishing, "MOST_ITEMS", 1)
    for number in range(6):
        repo.commit(f"Add thing {number}")
    _, whole = start_afresh(repo, capsys)
    assert len(bedrock.billed) == 12
    os.environ["COURSE_BUDGET_USD"] = str(whole["usd"] * 0.6)
    status, first = start_afresh(repo, capsys)
    assert status == 1 and "COURSE_BUDGET_USD" in first["stopped"]
    assert 12 < len(bedrock.billed) < 24
    release_notes(read_release(repo.path, "v1", "HEAD"), stand_in())  # This must not disturb it.
    status, second = start_afresh(repo, capsys)
    assert (status, second["markdown"], len(bedrock.billed)) == (0, whole["markdown"], 24)
    assert first["usd"] + second["usd"] == pytest.approx(whole["usd"])
    assert not list(Path(tempfile.gettempdir()).glob("strands-patterns-*/*"))


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_reply_cut_at_the_token_limit_is_never_published(repo, bedrock, capsys, pattern):
    step = (
        "Delete the old cache folder and the data files in it, "
        "but only after you have exported them"
    )
    repo.commit(f"feat: move the cache\n\nBREAKING CHANGE: {step}")
    os.environ["COURSE_MAX_TOKENS"] = "16"
    status, found = start_afresh(repo, capsys, "--pattern", pattern)
    assert status == 1 and "cut at the token limit" in found["stopped"]
    assert step in announced(found["markdown"], "Migration guide")
    os.environ["COURSE_MAX_TOKENS"] = "1000"
    status, found = start_afresh(repo, capsys, "--pattern", pattern)
    assert (status, found["stopped"]) == (0, None) and step in found["markdown"]


@pytest.mark.parametrize("pattern", PATTERNS[1:])
def test_an_all_agent_pipeline_carries_on_after_the_cap_too(
    repo, bedrock, capsys, monkeypatch, pattern
):
    monkeypatch.setattr(publishing, "MOST_ITEMS", 1)
    for number in range(2):
        repo.commit(f"Add thing {number}")
    _, whole = start_afresh(repo, capsys, "--pattern", pattern)
    calls = len(bedrock.billed)
    os.environ["COURSE_BUDGET_USD"] = str(whole["usd"] * 0.55)
    status, first = start_afresh(repo, capsys, "--pattern", pattern)
    assert status == 1 and "COURSE_BUDGET_USD" in first["stopped"]
    status, second = start_afresh(repo, capsys, "--pattern", pattern)
    assert (status, second["markdown"], len(bedrock.billed)) == (0, whole["markdown"], 2 * calls)


def test_a_pipeline_that_goes_astray_leaves_the_rules_notes_and_asks_afresh(repo, bedrock, capsys):
    repo.commit("feat!: add a lid")
    rule, bedrock.rule = bedrock.rule, lambda request: "I like trains."
    status, found = start_afresh(repo, capsys, "--pattern", "graph")
    assert status == 1 and found["stopped"] and found["breaking"]
    bedrock.rule = rule
    assert start_afresh(repo, capsys, "--pattern", "graph")[0] == 0


def test_git_is_read_without_the_sdk():
    """So that the command can read it while the SDK loads."""
    code = "import sys, helpers.releases.git; sys.exit('strands' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "message", ["Merge branch 'stable'", "Merge pull request #9 from acme/stable\n\nCatch up"]
)
def test_an_entry_that_was_written_while_merging_a_branch_is_read(repo, notes, message):
    repo.commit("Start a changelog", {"CHANGELOG.md": "# Changelog\n"})
    repo.git("tag", "v2")
    repo.git("switch", "-q", "-c", "stable")
    repo.commit("Add a whistle")
    fix = repo.commit("Compare the padding in constant time")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "stable")
    entry = "# Changelog\n\n- Constant time padding comparison (CVE-2099-0001)\n"
    merge = repo.commit(message, {"CHANGELOG.md": entry})
    found = notes(repo.path, "v2")
    assert found["advisories"] == ["CVE-2099-0001"] and fix[:7] in found["markdown"]
    assert found["left_out"] == {merge[:7]: "merge"}
