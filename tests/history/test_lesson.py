"""Lesson 12: its checks, and what it shares with the `notes` command."""

import re

import pytest
from strands import Agent

from helpers.checks import notes
from helpers.paths import NOTEBOOKS
from helpers.releases import Known, capstone, examine, titles_of
from tests.lessons import code_cells, printed, read
from tests.taught import assert_taught

LESSON = "12_your_own_repo"


def bumps_minor_if(is_minor):
    def next_version(version, evidence):
        major, minor, patch = map(int, version.split("."))
        if evidence.breaking:
            return f"{major + 1}.0.0"
        sections = [change.section for change in evidence.changes]
        return f"{major}.{minor + 1}.0" if is_minor(sections) else f"{major}.{minor}.{patch + 1}"

    return next_version


def headline_of(most_changes, mend):
    def headline(release, model):
        changes = examine(release.commits).changes[:most_changes]
        reply = str(Agent(model=model, callback_handler=None)(titles_of(changes))).strip()
        invented = Known(release).invented(reply)
        return mend(reply, invented[0]) if invented else reply

    return headline


@pytest.mark.parametrize(
    ("check", "answer", "complaint"),
    [
        (notes.next_version, bumps_minor_if(lambda s: {*s} != {"Fixes"}), "neither fix"),
        (notes.next_version, bumps_minor_if(lambda s: s[0] == "Features"), "any feature"),
        (notes.headline, headline_of(1, lambda reply, bad: "A release."), "not told about"),
        (notes.headline, headline_of(99, lambda r, bad: r.replace(bad, "")), "trust none"),
        (notes.next_version, lambda version, evidence: None, "not None"),
    ],
)
def test_a_wrong_answer_is_told_why(check, answer, complaint, capsys):
    check(answer)
    assert complaint in capsys.readouterr().out


def test_the_lesson_teaches_the_code_that_the_command_runs():
    names = "Judgement", "role", "is_supported", "supported", "check_replies", "build_capstone"
    assert_taught(LESSON, *(getattr(capstone, name) for name in names))
    cells, prompts = code_cells(read(NOTEBOOKS / f"{LESSON}.ipynb")), {}
    exec(next(cell.source for cell in cells if cell.source.startswith("WRITER")), prompts)
    assert all(prompts[name] == getattr(capstone, name) for name in ("WRITER", "JUDGE", "GUIDE"))


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        (
            "findings(history)",
            r"b1e0a03 +Other changes, security\s+b1e0a04 +Other changes, breaking",
        ),
        ("judge(unflagged", r"breaking=\[\], security=\[\]"),
        ('("writer", "guide")', r"b1e0a04 modernise.*guide:\n95a7e4c: Upgrade to Python.*\{\}"),
        ("fooled = ", r"\(True, True, False\)"),
    ],
)
def test_the_stored_outputs_show_what_the_prose_concludes(code, shown):
    cells = code_cells(read(NOTEBOOKS / f"{LESSON}.ipynb"))
    assert re.search(shown, printed(next(c for c in cells if code in c.source)), re.DOTALL)
