"""The code of lessons 13 and 14, as the reader sees it, without running their experiments."""

import ast
import re
import sys
from functools import cache
from types import ModuleType

from helpers.paths import NOTEBOOKS
from tests.lessons import code_cells, read
from tests.taught import DEFINITIONS

APPROVAL = NOTEBOOKS / "13_approval_and_restarts.ipynb"
TESTING = NOTEBOOKS / "14_test_and_trace.ipynb"


def _defines(statement):
    if isinstance(statement, ast.Assign):
        return ast.unparse(statement.targets[0]).isupper()
    return isinstance(statement, (ast.Import, ast.ImportFrom, *DEFINITIONS))


@cache
def definitions(lesson):
    """A module of the lesson's imports, constants, functions and classes."""
    module = sys.modules[f"lesson_{lesson.stem}"] = ModuleType(f"lesson_{lesson.stem}")
    module.results = {}  # Lesson 14 has a test for each of these.
    for cell in code_cells(read(lesson)):
        body = list(filter(_defines, ast.parse(cell.source).body))
        exec(compile(ast.Module(body, []), lesson.name, "exec"), vars(module))
    return module


def block_in_prose(lesson):
    """The lesson's one Python block that is shown and not run."""
    prose = "\n".join(cell.source for cell in read(lesson).cells if cell.cell_type == "markdown")
    [block] = re.findall(r"^```python\n(.*?)^```$", prose, re.DOTALL | re.MULTILINE)
    return block
