"""What every lesson promises. nbval checks the stored outputs; this checks the rest."""

import copy
import re

import pytest
from nbformat.v4 import new_code_cell

from helpers.paths import NOTEBOOKS
from tests.lessons import (
    LESSONS,
    WIDGET_VIEW,
    code_cells,
    execute,
    printed,
    read,
    solutions,
    tagged,
)

pytestmark = pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem, scope="module")


@pytest.fixture(scope="module")
def worked(lesson, tmp_path_factory):
    """The lesson as a keen learner leaves it: cells run twice, exercises solved, widgets moved."""
    notebook = read(lesson)
    answers = iter(solutions(lesson))
    cells = [new_code_cell("from tests import in_kernel; in_kernel.watch_network()")]
    for cell in code_cells(notebook):
        cells += [cell, new_code_cell(cell.source, metadata=copy.deepcopy(cell.metadata))]
        if "exercise" in cell.metadata.get("tags", ()):
            cells.append(new_code_cell(next(answers), metadata={"tags": ["solution"]}))
    fire = "print(len(in_kernel.fire_widgets()), 'moves')"
    cells.append(new_code_cell(fire, metadata={"tags": ["moves"]}))
    cells.append(new_code_cell("in_kernel.connections", metadata={"tags": ["connections"]}))
    notebook.cells = cells
    folder = tmp_path_factory.mktemp("café lessons")
    return execute(notebook, env={"PYTHONPATH": str(NOTEBOOKS.parent)}, folder=folder)


def test_each_starter_fails_its_check(lesson, worked):
    for cell in tagged(worked, "exercise"):
        assert "Not yet: " in printed(cell), cell.source
        assert "Correct." not in printed(cell), cell.source


def test_each_solution_passes_its_check(lesson, worked):
    for cell in tagged(worked, "solution"):
        assert "Correct." in printed(cell), printed(cell)
        assert "Not yet: " not in printed(cell), printed(cell)


def test_widgets_answer_their_controls(lesson, worked):
    outputs = [output for cell in worked.cells for output in cell.outputs]
    shows_a_widget = any(WIDGET_VIEW in output.get("data", {}) for output in outputs)
    moves = re.search(r"(\d+) moves", printed(tagged(worked, "moves")[0]))
    assert int(moves[1]) > 0 or not shows_a_widget


def test_default_mode_opens_no_connection(lesson, worked):
    assert printed(tagged(worked, "connections")[0]) == "[]"


def test_each_exercise_has_a_hint_and_a_solution(lesson):
    notebook = read(lesson)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    exercises = len(tagged(notebook, "exercise"))
    assert 2 <= exercises <= 3
    assert prose.count("<summary>Hint</summary>") == exercises == len(solutions(lesson))
    assert f"solutions/{lesson.stem}.md" in prose


def test_no_stored_cell_misses_its_recording(lesson):
    for cell in code_cells(read(lesson)):
        if "unrecorded" not in cell.metadata.get("tags", ()):
            assert "The recording has no reply" not in printed(cell), cell.source


def test_lesson_is_portable(lesson):
    for cell in code_cells(read(lesson)):
        assert not re.search(r"^\s*[!%]", cell.source, re.MULTILINE), "a shell escape or magic"
        assert "NBVAL_" not in cell.source
        assert not any(tag.startswith("nbval") for tag in cell.metadata.get("tags", ()))
        assert not any(WIDGET_VIEW in output.get("data", {}) for output in cell.outputs)
