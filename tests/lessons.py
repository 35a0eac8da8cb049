"""Run the lessons in fresh kernels, for the tests and the maintainers' commands."""

import os
import re

import nbformat
from nbclient import NotebookClient

from helpers.paths import NOTEBOOKS

LESSONS = sorted(NOTEBOOKS.glob("[0-9]*.ipynb"))
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def read(lesson):
    return nbformat.read(lesson, as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", ())]


def solutions(lesson):
    """The Python blocks of the lesson's solutions page, one for each exercise, in order."""
    page = (NOTEBOOKS / "solutions" / f"{lesson.stem}.md").read_text(encoding="utf-8")
    return re.findall(r"^```python\n(.*?)^```$", page, re.DOTALL | re.MULTILINE)


def printed(cell):
    return "".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in cell.outputs)


def execute(notebook, env=None, timeout=300, folder=NOTEBOOKS):
    """Run every cell, with `env` added to the kernel's environment. A cell's error is raised."""
    client = NotebookClient(
        notebook,
        timeout=timeout,
        kernel_name="python3",
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
    )
    return client.execute(cwd=str(folder), env={**os.environ, **(env or {})})
