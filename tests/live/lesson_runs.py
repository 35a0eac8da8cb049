"""Run a lesson as a learner who has gone live would, and read its bills."""

import re

from tests.lessons import code_cells, execute, printed, read

_BILL = re.compile(r"([\d,]+) model calls?, ([\d,]+) tokens[^(]*\((\w+:\S+): ([^)]*)\)")


def run_live(lesson, env, timeout=300):
    """Run every cell, with the live samples turned on, and return the code cells."""
    notebook = read(lesson)
    for cell in code_cells(notebook):
        cell.source = cell.source.replace("spend=False", "spend=True")
    return code_cells(execute(notebook, env=env, timeout=timeout))


def notes(cells, start):
    """What the per-cell hook showed, of the notes that begin with `start`."""
    texts = [o.get("data", {}).get("text/plain", "") for cell in cells for o in cell.outputs]
    return [text for text in texts if text.startswith(start)]


def failures(cells):
    return notes(cells, "A model call in this cell failed.")


def real_calls(cells, replayed=(False,)):
    """The (calls, tokens) on the cells' bills that were not the stand-in's or the course's own."""
    bills = _BILL.findall("\n".join(notes(cells, "This cell:")))
    counts = [
        [int(number.replace(",", "")) for number in bill[:2]]
        for bill in bills
        if ("replayed" in bill[3]) in replayed and "recorded replies" not in bill[3]
    ]
    return sum(calls for calls, _ in counts), sum(tokens for _, tokens in counts)


def assert_replays(lesson, recorded, file):
    """With no server and no keys, the same calls get the same replies and nothing is spent."""
    no_keys = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": "", "COURSE_BUDGET_USD": "0"}
    replayed = run_live(lesson, {"COURSE_MODEL": f"replay:{file}", **no_keys})
    assert len(failures(replayed)) == len(failures(recorded)), failures(replayed)
    assert real_calls(replayed) == (0, 0)
    for before, after in zip(recorded, replayed, strict=True):
        assert f"{file.name} does not have this request" not in printed(after)
        if "doctor()" not in before.source:  # Its call is never recorded.
            assert real_calls([after], (True,)) == real_calls([before], (True, False)), after.source
    return replayed
