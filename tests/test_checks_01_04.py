"""Answers that look right and lose work are not passed."""

import pytest
from strands.hooks import BeforeToolCallEvent

from helpers.checks import lesson_04


def overwrites_the_models_draft(event: BeforeToolCallEvent):
    text = "\n".join(b["text"] for b in event.agent.messages[-1]["content"] if "text" in b)
    arguments = event.tool_use["input"]
    arguments["context"] = (arguments.get("context") or {}) | {"draft": text}


@pytest.mark.parametrize(
    ("check", "answer", "message"),
    [
        (lesson_04.carries_drafts, overwrites_the_models_draft, "overwrote"),
    ],
)
def test_a_wrong_answer_is_told_what_is_wrong(check, answer, message, capsys):
    check(answer)
    said = capsys.readouterr().out
    assert said.startswith("Not yet: ") and message in said
