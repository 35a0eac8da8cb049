"""Answers that look right, and that the checks have to tell apart."""

import pytest

from helpers.checks import lesson_09
from helpers.horcrux.bill import usd


def keeps_only_the_news(agent):
    agent.messages = [message for message in agent.messages if message["role"] == "user"]


@pytest.mark.parametrize(
    ("check", "answer", "complaint"),
    [
        (lesson_09.bounded, keeps_only_the_news, "half of a turn"),
    ],
)
def test_a_wrong_answer_is_told_why(check, answer, complaint, capsys):
    check(answer)
    assert complaint in capsys.readouterr().out


def test_charges_may_be_priced_from_a_generator(capsys):
    lesson_09.waste(lambda charges: usd(c for c in charges if c.rejected) / usd(charges))
    assert "Correct." in capsys.readouterr().out
