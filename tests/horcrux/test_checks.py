"""Answers that look right, and that the checks have to tell apart."""

import re

import pytest
from strands import Agent
from strands.agent.conversation_manager import SlidingWindowConversationManager
from strands.middleware import InvokeModelStage

from helpers.checks import horcrux as check
from helpers.kit import Meter, scripted
from helpers.models import rules

CHECKS = ["forecast", "bounded", "waste", "forgiving", "decoy_rule", "high_stakes", "decoy_update"]


def sent_only(choose):
    def new_harry(model):
        harry = Agent(model=model, context_manager=False, callback_handler=None)
        harry.add_middleware(
            InvokeModelStage.Input, lambda c: c.replace(messages=choose(c.messages))
        )
        return harry

    return new_harry


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (sent_only(lambda messages: messages[::2]), "half of a turn"),
        (sent_only(lambda messages: messages[-20:]), "began with a reply"),
        (sent_only(lambda messages: messages[-3:]), "no longer sent turn 35"),
        (lambda model: Agent(model=scripted("Hm."), callback_handler=None), "give him the model"),
        (sent_only(lambda messages: messages[-21:]), "Correct."),
    ],
)
def test_a_window_is_judged_by_what_harry_is_sent(answer, verdict, capsys):
    check.bounded(answer)
    assert verdict in capsys.readouterr().out


@pytest.mark.filterwarnings("ignore:The conversation_manager parameter")
def test_a_right_window_passes_whatever_the_stand_in_was_taught(capsys, monkeypatch):
    monkeypatch.setattr(rules, "_learners_rules", rules.Rules())
    rules.skill("Harry")(lambda request: "Words. " * 1000)
    window = {"conversation_manager": SlidingWindowConversationManager(20)}
    with Meter() as cell:
        check.bounded(lambda m: Agent(m, system_prompt="Harry", callback_handler=None, **window))
    assert capsys.readouterr().out == "Correct.\n"
    assert not cell.calls


@pytest.mark.parametrize("name", CHECKS)
@pytest.mark.parametrize("answer", [None, lambda *_: None, lambda *_: "text", lambda *_: {}["key"]])
def test_no_check_shows_a_raw_exception(name, answer, capsys):
    getattr(check, name)(answer)
    verdict = capsys.readouterr().out
    assert verdict.startswith("Not yet: ")
    assert not re.search(r"Error|Traceback", verdict)
