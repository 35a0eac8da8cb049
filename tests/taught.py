"""Hold a definition in `helpers` to the same code as the cell that teaches it."""

import ast
import inspect
import re
import textwrap

from helpers.paths import NOTEBOOKS
from tests.lessons import code_cells, read

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
SUBJECT = re.compile(r"(?<![\w.])(kit|models|display|releases|inbox|horcrux)\.(?=\w)")


def without_docstrings(definition):
    for node in ast.walk(definition):
        if isinstance(node, DEFINITIONS) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Pass()]
    return SUBJECT.sub("", ast.unparse(definition))


def assert_taught(lesson, *helpers):
    """Each function or class must equal the lesson's last definition of that name."""
    cells = code_cells(read(NOTEBOOKS / f"{lesson}.ipynb"))
    taught = {
        node.name: node
        for cell in cells
        if "exercise" not in cell.metadata.get("tags", ())
        for node in ast.parse(cell.source).body
        if isinstance(node, DEFINITIONS)
    }
    for helper in helpers:
        kept = ast.parse(textwrap.dedent(inspect.getsource(helper))).body[0]
        assert without_docstrings(taught[kept.name]) == without_docstrings(kept)
