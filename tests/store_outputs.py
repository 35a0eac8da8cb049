"""Run lessons and store their outputs: python -m tests.store_outputs [02 ...]

With --record MODEL, that model is first asked for whatever data/recordings lacks.
"""

import argparse

import nbformat

from helpers.paths import RECORDINGS
from tests.lessons import LESSONS, WIDGET_VIEW, code_cells, execute, read

RECORDING = {
    "COURSE_MODEL": "recorded",
    "COURSE_MAX_TOKENS": "1024",  # At temperature 0, a small model can repeat itself for ever.
    "COURSE_CONTEXT_TOKENS": "16384",
    "COURSE_BUDGET_TOKENS": "100000000",
    "COURSE_TIMEOUT_SECONDS": "7200",  # Parallel agents queue for a CPU.
}


def record(lesson, model):
    RECORDINGS.mkdir(exist_ok=True)
    execute(read(lesson), env=RECORDING | {"COURSE_RECORD_FROM": model}, timeout=None)


def store_outputs(lesson):
    notebook = execute(read(lesson), env={"COURSE_MODEL": "recorded", "COURSE_RECORD_FROM": ""})
    for cell in code_cells(notebook):
        for output in cell.outputs:
            # Without its kernel a stored widget is an error message, so keep only its still.
            output.get("data", {}).pop(WIDGET_VIEW, None)
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    nbformat.write(notebook, lesson)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numbers", nargs="*", default=[""], help="default: every lesson")
    parser.add_argument("--record", metavar="MODEL", help="such as openai:SmolLM3-3B")
    args = parser.parse_args()
    for lesson in LESSONS:
        if lesson.name.startswith(tuple(args.numbers)):
            if args.record:
                record(lesson, args.record)
            store_outputs(lesson)
            print(lesson.name)
