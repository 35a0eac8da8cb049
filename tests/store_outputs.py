"""Run lessons on the stand-in and store their outputs: python -m tests.store_outputs [02 ...]"""

import sys

import nbformat

from tests.lessons import LESSONS, WIDGET_VIEW, code_cells, execute, read


def store_outputs(lesson):
    notebook = execute(read(lesson), env={"COURSE_MODEL": "stand-in"})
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
    for lesson in LESSONS:
        if lesson.name.startswith(tuple(sys.argv[1:]) or ""):
            store_outputs(lesson)
            print(lesson.name)
