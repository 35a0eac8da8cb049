"""Answers that look right, and that the checks have to tell apart."""

import pytest
from strands import Agent

from helpers.checks import lesson_09, lesson_12
from helpers.horcrux.bill import usd
from helpers.releases import examine
from helpers.releases.digests import titles_of
from helpers.releases.identifiers import Known


def keeps_only_the_news(agent):
    agent.messages = [message for message in agent.messages if message["role"] == "user"]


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
        (lesson_09.bounded, keeps_only_the_news, "half of a turn"),
        (lesson_12.next_version, bumps_minor_if(lambda s: {*s} != {"Fixes"}), "neither fix"),
        (lesson_12.next_version, bumps_minor_if(lambda s: s[0] == "Features"), "any feature"),
        (lesson_12.headline, headline_of(1, lambda reply, bad: "A release."), "not told about"),
        (lesson_12.headline, headline_of(99, lambda r, bad: r.replace(bad, "")), "trust none"),
    ],
)
def test_a_wrong_answer_is_told_why(check, answer, complaint, capsys):
    check(answer)
    assert complaint in capsys.readouterr().out


def test_charges_may_be_priced_from_a_generator(capsys):
    lesson_09.waste(lambda charges: usd(c for c in charges if c.rejected) / usd(charges))
    assert "Correct." in capsys.readouterr().out
