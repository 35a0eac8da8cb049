"""The check of lesson 15's brief finds each fault that the brief names."""

import asyncio

import pytest

from helpers.checks import project as check
from helpers.paths import NOTEBOOKS

SOLUTION = (NOTEBOOKS / "solutions" / "refund_desk.py").read_text(encoding="utf-8")
PAY = 'bank(key, ticket["amount"])'
FAULTS = {
    "empty": (SOLUTION, "", "has no function `handle`"),
    "typo": ("import json", "import json(", "SyntaxError"),
    "raises": ('ticket["text"]', 'ticket["txt"]', "stopped at line"),
    "no branch": ('"policy", condition=is_refund', '"policy"', "a question: the model calls"),
    "OR join": ("kit.join_branches(builder)", "", "'reply', 'reply'"),
    "no history": ('builder.add_edge("history", "reply")', "", "a question: the model calls"),
    "threshold": ("> THRESHOLD", ">= THRESHOLD", "a refund of exactly 100"),
    "no approval": ("THRESHOLD = 100", "THRESHOLD = 1000", "a refund above 100"),
    "no means yes": ("is not True", "is None", "a rejection"),
    "one key": (PAY, 'bank("refund", ticket["amount"])', "another ticket"),
    "new key": (PAY, 'bank(__import__("uuid").uuid4().hex, ticket["amount"])', "killed just"),
    "no cap": ("cap_usd=max(0.0, cap_usd - spent)", "", "a cap smaller"),
    "forgets bill": ("cap_usd - spent", "cap_usd", "the same cap after a restart"),
}


@pytest.mark.parametrize(("right", "wrong", "verdict"), FAULTS.values(), ids=FAULTS)
def test_a_faulty_desk_is_told_its_fault(tmp_path, capsys, right, wrong, verdict):
    assert right in SOLUTION
    (tmp_path / "desk.py").write_text(SOLUTION.replace(right, wrong), encoding="utf-8")
    check.refund_desk(tmp_path / "desk.py")
    said = capsys.readouterr().out
    assert said.startswith("Not yet: ") and verdict in said, said


def test_an_async_desk_saved_by_notepad_passes_in_a_running_loop(tmp_path, capsys):
    async def in_jupyter():
        check.refund_desk(file)

    run = '__import__("asyncio").run(graph.invoke_async(ticket["text"]))'
    source = SOLUTION.replace('graph(ticket["text"])', run)
    assert source != SOLUTION
    file = tmp_path / "mon bureau é.py"
    file.write_text(source, encoding="utf-8-sig", newline="\r\n")
    asyncio.run(in_jupyter())
    assert capsys.readouterr().out == "Correct.\n"


def test_a_digest_of_the_parts_run_together_is_not_enough(capsys):
    check.session_ids(lambda customer, task: (customer + task).encode().hex()[-128:])
    assert "share a session" in capsys.readouterr().out
